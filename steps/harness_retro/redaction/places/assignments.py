"""Secrets that are given to a name: in a flag, a variable, a configuration file, markup or code."""

from harness_retro.redaction.context import ODD_WORD, THEN_VALUE, Context
from harness_retro.redaction.judges import key_like_value, named_value, secret_like_items, secret_like_value
from harness_retro.redaction.names import NAME, NAME_HINTS, NAME_REACH

_NAME = rf"(?P<name>{NAME})"
_QUOTE = r"""(?:\\*+["']|&quot;)"""
# `: &'static str`, `[32]`, Go's ` string` and C#'s ` { get; set; }`.
_TYPE = r"""(?: \??:[ ](?:&(?:'static[ ])?)? \w[\w\[\]<>?]{0,30}+ (?:[ ]?\|[ ]?\w{1,12})? (?=[ ]=[ ])
    | \[\d{0,4}\] | [ ]string | [ ]\{[ ]get;(?:[ ](?:set|init);)?[ ]\} )"""
_ASSIGNED = rf"""
    {_QUOTE}? \]? \** {_TYPE}? [ \t]*+ (?: (?:[:?]|\|\||\?\?)= | => | <-(?=[ ]["']) | =(?!=) | :(?!:)\**+ ) [ \t]*+
    (?!\(["']) (?: \r?\n[ \t]++(?=(?:"[^"\n]{{1,4096}}+"|'[^'\n]{{1,4096}}+')(?!:)) )?"""
# A name and a value that are two fields of one record, as in Kubernetes, .NET, Hadoop and property lists.
_IN_THE_NEXT_FIELD = r"""
      ["']? ,? \s{1,80}+ ["']?(?:parameter)?value["']? [ ]?[:=][ ]?
    | ,parametervalue= | ",[ ]?"type":[ ]?"\w{1,20}",[ ]?"value":[ ]?"""
_IN_AN_ELEMENT = r"""
    (?: "? (?:[ ][\w:-]{1,30}="[\w:./\#-]{0,200}"){0,9} > | </(?:name|key)>\s{0,80}+<(?:value|string)> )
    (?#to) \s{0,80}+ (?:<!\[CDATA\[)? (?P<secret>[^<\s][^<\n]{0,4096}?) (?:\]\]>)? \s{0,80}+ </"""
# The value is an argument, a default or the other side of a comparison, and follows in quotes.
_BEFORE_A_STRING = r"""
    (?: ["']?[\])]{0,2} (?: ,[ ]* (?:default[ ]?=[ ]?)? | [ ](?:or|to|\|\||\?\?|\?:|[=!]==?)[ ] )
      | ["'\]]{0,3}\)?\.(?:fill|type|send_?keys|equals|unwrap_or)\( | \( | ["']?[ \t]++ | ["'],[ ]with:[ ]
      | [ ]:?=[ ](?:new[ ])?[\w:.]{0,30}(?:from|secret\w{0,6}|string|byte|encode|crypt|hash|md5)\(
      | [ ]:?=[ ]\[\]byte\( | [ ]by[ ]lazy[ ]\{[ ] ) (?=["'])"""
# No sign stands between the two: `ENV API_TOKEN x`, `setx API_TOKEN x`, `config set github.token x`.
_BEFORE_A_WORD = r"""[ \t]++ (?:[0-9][ ])? | :[ \r]*+\n[ \t]++(?=[^\s:]{1,4096}+[ \r]*+(?:\n|$))
    | [,;](?=[^\s,;]{1,4096}+\r?(?:\n|$)) | %3[dD]"""
_LOGIN = r"(?:user(?:name)?|login|логин|юзер)"

BY_NAME = (
    Context(
        NAME_HINTS,
        rf"""(?:^|[^\w-]) - [\w-]{{0,30}}? {_NAME} (?: (?>[ \t]|\\\n)++ | ["'],[ ]* )
             (?!["']?-|[|&;<>=:]) {THEN_VALUE}""",
        named_value,
        reach=32 + NAME_REACH,
    ),
    Context(("логин", "login"), r"(?:логин|login)[ ]?/[ ]?(?:пароль|password):?[ ]+\S+[ ]/[ ](?P<secret>\S+)"),
    Context(("auth",), rf"""auth[ ]?[=:][ ]?\w{{0,20}}[(\[]["'][^"'\n]{{0,100}}["'],[ ]* {THEN_VALUE}"""),
    # Before the assignments, so that in `password = String::from("x")` the string is taken and not the call.
    Context(NAME_HINTS, rf"{NAME} (?:{_BEFORE_A_STRING}|{_BEFORE_A_WORD}) {ODD_WORD}", secret_like_value, NAME_REACH),
    Context(NAME_HINTS, rf"{_NAME} (?:{_ASSIGNED}|{_IN_THE_NEXT_FIELD}) {THEN_VALUE}", named_value, NAME_REACH),
    Context(NAME_HINTS, rf"{_NAME} {_IN_AN_ELEMENT}", named_value, NAME_REACH),
    # A variable of Terraform's.
    Context(
        ('variable "',),
        rf"""variable[ ]" (?#to) [\w-]{{0,40}}? {_NAME} "[ ]\{{ (?:[^{{}}\n]{{0,200}}+\n){{0,4}}?
             [ ]*+ default[ ]*+=[ ]*+ {THEN_VALUE}""",
        named_value,
    ),
    Context(
        ("value:",),
        rf"""value:[ ] {ODD_WORD} ["']? \r?(?#from)\n[ ]*+ name:[ ]["']? (?=[\w.-]{{0,40}}? {NAME})""",
        secret_like_value,
        gate=NAME_HINTS,
    ),
    # "Pass" is too common a word to be trusted, unless a user's name comes just before.
    Context(
        ("pass", "pw", "пасс"),
        rf"""{_LOGIN} [ ]?[:=][ ]? [^\s,;]{{1,60}}+ [ ]?[,;/|]? (?#from) \s{{1,20}}+ (?:pass|pwd?|пасс) [ ]?[:=][ ]?
             {THEN_VALUE}""",
        reach=95,
    ),
    Context(
        ("pass", "pw", "psk"),
        rf"""(?<![^\W_]) (?:(?-i:[Pp]ass)|pwd?|psk) [ ]?(?::?=|:)[ ]? {ODD_WORD}""",
        secret_like_value,
    ),
    # A line of .netrc.
    Context(("login",), rf"login[ ][^\s]{{1,100}}+ \s{{1,20}}+ password[ ] (?![^\n]{{0,200}}?[ ]\w) {THEN_VALUE}"),
    Context(
        ("key", "token"),
        rf"""(?:keys?|tokens) \\?["']? (?:[ ]?[:=][ ]?|[ ]is[ ]|[ ]) (?=[^\s]{{16}}) {ODD_WORD}""",
        key_like_value,
    ),
)

_STRING = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|[\w.$]{1,60}+)"""
IN_CODE = (
    # Calls that take a password or a key after a user's name, an address or a payload.
    Context(
        (
            "login(",
            "auth(",
            "authenticate(",
            "credential",
            "connection(",
            "connect(",
            "signin(",
            "jwt.",
            "pdo(",
            "wifi.",
        ),
        rf"""(?: login|auth|authenticate|credentials?|connection|connect|signin|pdo|wifi\.begin
                | jwt\.(?:sign|verify|[de][en]code) )
             \( {_STRING} (?=,) (?#to) (?P<secret> (?:,[ ]?{_STRING}){{1,3}} )""",
        secret_like_items,
    ),
    Context(
        ("auth(", "stripe(", "hmac", "hashpw(", "bcrypt."),
        rf"""(?:auth|stripe|hmac(?:\.new)?|hashpw|bcrypt\.hash\w{{0,4}})\( (?:["']sha\d+["'],[ ])?
             b?(?=["']) {ODD_WORD}""",
        secret_like_value,
    ),
    Context(
        ("identified ", "pass"),
        rf"""(?: identified[ ](?:with[ ]\w{{1,40}}[ ])?by | password(?:[ ]for[ ][^\s]{{1,100}}[ ]=)? )[ ](?=')
             {THEN_VALUE}""",
    ),
    # `user, password = "me", "x"`.
    Context(
        (", password ", ", passwd ", ", token "),
        rf""",[ ](?:password|passwd|token)[ ]:?=[ ] (?#to) {_STRING} (?P<secret>,[ ]{_STRING})""",
        secret_like_items,
    ),
    Context(("identified ",), rf"identified[ ]by[ ] {ODD_WORD}", secret_like_value),
    # The rows of an INSERT that names a secret column.
    Context(
        NAME_HINTS,
        rf"""{NAME} [\w`",\ ]{{0,200}}+ (?#from) \) \s{{0,20}}+ values \s{{0,20}}+
             (?#to) (?P<secret>\([^;]{{1,2000}}+)""",
        secret_like_items,
        NAME_REACH,
    ),
    # Everything under `data` in a Kubernetes Secret.
    Context(
        ("kind: secret",),
        r"""kind:[ ]secret\r?\n (?#to) (?:(?!---)[^\n]{0,200}+\n){0,20}? (?:string)?data:\r?
            (?P<secret>(?>\n[ ][^\n]{1,8192}+){1,100}+)""",
        secret_like_items,
    ),
)
