"""Secrets that a program is given as an argument or on its standard input."""

import re
from collections.abc import Iterable

from harness_retro.redaction.context import ODD_WORD, THEN_VALUE, VALUE, Context
from harness_retro.redaction.judges import Judge, Span, any_value, secret_like_items, secret_like_value

_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n){0,400}?"
_NO_OPTION = r"(?![-<>&/])"
_NEXT = rf"{_NO_OPTION} {THEN_VALUE}"
_LAST = rf"{_NO_OPTION} (?={VALUE} [ ]*+(?:$|[\n|;&>)`]))"
_WORD = r"""[^\s|;&-][^\s|;&]{0,100}+[ ]++"""


def _in(programs: str, arguments: str, judge: Judge = any_value, gate: tuple[str, ...] = ()) -> Context:
    """Arguments that hold a secret only in the given programs."""
    names = programs.split()
    pattern = rf"(?:(?<![\w/.-])|(?<=bin/)) (?:{'|'.join(names)}) (?=[ ]) {_ARGUMENTS} [ ] {arguments}"
    return Context(tuple(f"{name} " for name in names), pattern, judge, flags=re.VERBOSE, gate=gate)


def _after_the_user(sign: str) -> str:
    return rf"""["']?[^\s{sign}"']{{0,100}}+{sign}(?P<secret>[^\s"']++)"""


_CURL_USER = r"(?:-[A-Za-z]{0,5}[uU]|--(?:proxy-)?user)[ =]?"
_AS_AN_ARGUMENT = (
    _in("curl", rf"""{_CURL_USER} ["']?(?P<secret>[^\s:"']{{16,}}+)(?=:(?![^\s"']))"""),
    _in("curl", _CURL_USER + _after_the_user(":")),
    _in("curl", r"""-b[ ]["']?[\w.-]{1,60}=(?P<secret>[^\s"']++)"""),
    _in("http https xh", r"(?:-a|--auth)[ =]" + _after_the_user(":"), gate=(" -a ", " -a=", " --auth")),
    _in("smbclient rpcclient smbget", r"(?:-U|--user)[ =]?" + _after_the_user("%")),
    _in("lftp", "-u[ ]" + _after_the_user(",")),
    _in("sqlplus expdp impdp rman", r"""["']?\w{1,60}/(?P<secret>[^\s"']{1,200}(?=@)|[^\s"']++)"""),
    _in("mysql mysqldump mysqladmin mysqlsh mariadb mariadb-dump 7z 7za 7zz rar unrar", rf"-h?p(?![ ]) {THEN_VALUE}"),
    _in("sshpass", rf"-p[ ]* {THEN_VALUE}"),
    _in("login mongo mongosh mongodump mongorestore mongoimport mongoexport", rf"-p[ ]+ {_NEXT}"),
    _in("twine cqlsh cypher-shell useradd usermod unlock-keychain", rf"-p[ ]+ {_NEXT}"),
    _in("login", rf"-t[ ]+ {_NEXT}"),
    _in("sqlcmd bcp osql isql zip unzip ipmitool mosquitto_pub mosquitto_sub", rf"-P[ ]* {_NEXT}"),
    Context(("security import ",), rf"security[ ]import[ ]{_ARGUMENTS} [ ]-P[ ] {_NEXT}"),
    _in("redis-cli valkey-cli", rf"(?:-a|(?i:auth)(?:[ ]\w{{1,40}}(?=[ ][^\s|;&]))?)[ ]+ {_NEXT}"),
    _in(
        "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami add-generic-password smbpasswd",
        rf"-w[ ]+ {_NEXT}",
    ),
    _in("ssh-keygen", rf"-[NP][ ]+ {_NEXT}"),
    _in("openssl", rf"""(?:-[kK][ ]|-hmac[ ]|["']?pass:) {_NEXT}"""),
    _in("openssl", rf"passwd[ ](?:-\w{{1,6}}[ ])* (?:-salt[ ]{_WORD})? {_LAST}"),
    _in(
        "htpasswd mosquitto_passwd", rf"-[A-Za-z]{{0,4}}b[A-Za-z]{{0,4}} (?:[ ][^\s|;&]{{1,100}}+){{1,6}}? [ ] {_LAST}"
    ),
    _in("rabbitmqctl", rf"(?:add_user|change_password|authenticate_user)[ ]{_WORD} {_NEXT}"),
    _in("mysqladmin nmcli", rf"password[ ] {_NEXT}"),
    _in("secret", rf"(?:-b[ =]?|--(?:body|value)[ =]) {THEN_VALUE}"),
    _in("secretsmanager", rf"--secret-string[ =] {THEN_VALUE}"),
    _in("put-parameter", rf"--value[ =] {ODD_WORD}", secret_like_value),
    _in("vault bao", rf"(?:login|unseal)[ ] {ODD_WORD}", secret_like_value),
    Context(("net user ", " /user:"), rf"(?:\bnet[ ]user[ ]|[ ]/user:){_WORD} (?!/) {ODD_WORD}", secret_like_value),
    _in("wpa_passphrase", rf"{_WORD} {_LAST}"),
    _in("pulumi", rf"--secret[ ]{_WORD} {_NEXT}"),
    _in("signtool", rf"/p[ ] {THEN_VALUE}"),
    _in("cmdkey", rf"/pass: {THEN_VALUE}"),
    _in("plink pscp putty", rf"-pw[ ] {_NEXT}"),
    _in("snmpwalk snmpget", rf"-[AXc][ ] {_NEXT}"),
    _in("mc", rf"alias[ ]set[ ]{_WORD}{_WORD}{_WORD} {_NEXT}"),
    _in("rclone", rf"obscure[ ] {_NEXT}"),
    # In any program, once a user has been named.
    Context(
        (" -u ", " --user", " /u:", " /user:"),
        rf"""[ ](?:-u[ ]|--user(?:name)?[ =]|/u(?:ser)?:)[^\s]{{1,100}}+ [ ](?:-p[ ]|/p:) {ODD_WORD}""",
        secret_like_value,
    ),
    Context(("convertto-securestring ",), rf"convertto-securestring[ ](?:-(?:string|asplaintext|force)[ ])* {_NEXT}"),
    # Every `name=value` that goes into a store of secrets.
    Context(
        ("secrets set ", "secret generic ", "kv put ", "kv patch ", "vault write "),
        r"""(?:secrets[ ]set|secret[ ]generic|kv[ ](?:put|patch)|vault[ ]write)
            (?P<secret>[ ](?#to)(?>[^\n]|(?<=\\)\n){1,2000}+)""",
        secret_like_items,
    ),
)


def _written_secret(found: re.Match[str]) -> Iterable[Span]:
    """Not an assignment, of which only the value is secret, nor a line that is encoded with its line end."""
    is_a_line = found[0].endswith("base64") and found[0].startswith("echo") and " -n " not in found[0]
    return () if is_a_line or re.match(r"[A-Z_]+=", found["secret"]) else secret_like_value(found)


_READS_A_SECRET = r"""(?: --password-stdin | --with-token | --passphrase-fd | sudo[ ](?:-\w[ ])?-[a-z]?(?-i:S)
    | secrets?[ ](?:set|put|create|import|versions[ ]add)
    | passwd | cryptsetup | kinit | pass[ ]insert | keyring[ ]set )"""
_MAY_READ_A_SECRET = rf"(?: {_READS_A_SECRET} | env[ ]add | login | -stdin | vault | secret-tool | ssh-add | su[ ] )"
_PRINTED = r"""\b(?:echo|printf|yes)[ ] (?:-[ne]{1,2}[ ]|["']?%s(?:\\n)?["']?[ ])?"""
_PIPED_TO = r"""[ ]*+(?:\\\n[ ]*+)? (?#from) \|(?![ ]*+(?:\||grep|rg|jq|sed|awk)) [^\n|;&]{0,200}?"""
_READERS = (
    *("--password-stdin", "--with-token", "--passphrase-fd", "sudo ", "secret", "passwd", "cryptsetup", "kinit"),
    *("pass insert", "keyring set"),
)
_ON_STDIN = (
    Context(("echo ", "printf ", "yes "), rf"{_PRINTED} {VALUE} {_PIPED_TO} {_READS_A_SECRET}", gate=_READERS),
    Context(
        ("echo ", "printf ", "yes "),
        rf"""{_PRINTED} {ODD_WORD} ["']? {_PIPED_TO} {_MAY_READ_A_SECRET}""",
        secret_like_value,
        gate=(*_READERS, "env add", "login", "-stdin", "vault", "ssh-add", "su "),
    ),
    # Into a file that is named after a secret, or encoded for a Kubernetes Secret, which must have no line end.
    Context(
        ("echo ", "printf "),
        rf"""{_PRINTED} {ODD_WORD} ["']? (?#from) [ ]?
             (?: >>?[ ]?[\w./~-]{{0,100}}?(?:pass|token|secret|key) | \|[ ]?base64(?![ ]-+[dD]) )""",
        _written_secret,
    ),
    Context(
        ("<<",),
        rf"""<<-?[ ]?["']?\w{{1,20}}["']? {_PIPED_TO} {_READS_A_SECRET} (?#to) [^\n]{{0,200}}+ \n
             (?=[^\s]{{1,4096}}+\n) {THEN_VALUE}""",
        gate=_READERS,
    ),
    # A here-string, or the first line of a here-document.
    Context(
        _READERS,
        rf"""{_READS_A_SECRET} [^\n|;&<]{{0,200}}+
             (?: <<<[ ]*+ | <<-?[ ]?["']?\w{{1,20}}["']?\n\s{{0,20}}+(?=[^\s]{{1,4096}}+\n) ) {THEN_VALUE}""",
    ),
)
IN_COMMANDS = (*_AS_AN_ARGUMENT, *_ON_STDIN)
