"""Secrets that are told by what stands around them: a flag, an assignment, a header, a URL or a sentence."""

import re

from msgspec import Struct

_FLAGS = re.IGNORECASE | re.VERBOSE

# A name that says its value is secret. `max_tokens`, `tokenizer` and `--token-file` do not.
_NAME = r"""
    (?: token(?!s) | secrets? | pass(?:word|wd|phrase) | credentials? | пароль | токен | секрет
      | (?:api|access|private|secret|auth|signing|encryption|license|account|master|client|app)[_\ -]?key
      | (?<=[_.])(?:pass|pwd?|pat) | (?<=--)pass | (?<![a-z])auth(?![\w-]) | (?<![a-z])(?:pwd|pass)(?==|["']:)
      | (?-i:(?<=_)KEYS?) )
    (?! [\w-]{0,30}? (?:[_-]|(?-i:(?=[A-Z][a-z])))
        (?:file|path|dir|url|uri|name|type|count|limit|length|stdin|usage|summary|ttl|mode)s?\b )
    (?> (?:[_\d-]|(?-i:(?<=[a-z])[A-Z])) [\w-]{0,30}+ )?+ (?!\w)
"""
_NAME_HINTS: tuple[str, ...] = (
    "token",
    "secret",
    "pass",
    "credential",
    "key",
    "pwd",
    "_pw",
    ".pw",
    "_pat",
    ".pat",
    "auth",
)
_NAME_HINTS += ("парол", "токен", "секрет")
# The most characters that a name has before its hint: those of `encryption_` in `encryption_key`.
_NAME_REACH = 11
_VALUE = r"""
    (?> \\?["']? (?i:bearer|basic|token)[ ]++ | [|>][-+]?[ ]*+\n[ \t]*+ | (?:[\[(]|[brfu]{1,2})(?=["']) )?+
    (?: \\"(?P<escaped>[^\n]{1,4096}?)\\"
      | "(?P<double>(?>[^"\\\n]|\\.){1,4096}+)"
      | '(?P<single>[^'\n]{1,4096}+)'
      | ["'`«“]? (?P<secret>[^\s"'`\\;|),](?>[^\s"'`&;,\\]|[&;,](?![\s&;"']|[\w.-]{1,40}=|$)|\\(?![nrt"\s]))*+) )
"""
# The groups that may hold the secret.
GROUPS = ("secret", "escaped", "double", "single")


class Context(Struct, frozen=True):
    """A pattern that is tried only near its hints, because finding those is far quicker than searching with it."""

    # Literal texts in lower case. Every match holds one, at most `reach` characters after its start.
    hints: tuple[str, ...]
    source: str
    reach: int = 0
    flags: re.RegexFlag = _FLAGS

    def compiled(self) -> re.Pattern[str]:
        """The pattern, allowed to begin up to `reach` characters after the place where it is tried."""
        return re.compile(rf"(?s:.){{0,{self.reach}}}? (?:{self.source})", self.flags)


def _named(source: str) -> Context:
    return Context(_NAME_HINTS, source, _NAME_REACH)


def _mixed(length: int) -> str:
    """A value with both letters and digits. For contexts so weak that the value itself must look like a secret."""
    part = r"[\w+/=.!@\#$%^*~-]"
    return rf"""["'`«“]? (?={part}{{{length - 1},200}}[\w=!]) (?=[\d+/=_.-]{{0,200}}[a-z])
                (?P<secret>{part}{{0,200}}? \d (?:{part}*[\w=!])?)"""


def _option(programs: str, option: str, value: str = _VALUE) -> Context:
    """An option that takes a secret only in the given programs."""
    pattern = rf"(?:(?<![\w/.-])|(?<=bin/)) (?:{programs}) (?=[ ]) (?:[^\n|;&]|(?<=\\)\n){{0,400}}? [ ]{option} {value}"
    names = programs.split("|")
    hints = tuple(name for name in names if not any(name != other and name.startswith(other) for other in names))
    return Context(hints, pattern, flags=re.VERBOSE)


_IN_URLS = (
    Context(("://",), r"""://[^\s/:]{0,256}+:(?!\d+/)(?P<secret>[^\s"'<>]{1,512})@(?=[\w\[])"""),
    Context(("://",), r"://(?P<secret>[\w%.~-]{16,512}+)@(?=[\w\[])"),
    Context(("@tcp(",), r"""\w:(?P<secret>[^\s"':]{1,256}?)@tcp\(""", reach=258),
    Context(
        ("key", "sig=", "signature=", "code="),
        r"[?&](?:key|sig|(?:x-\w{1,20}-)?signature|code)=(?P<secret>[\w%+/=.~-]{12,})",
        reach=24,
    ),
)
_AUTHORIZATION = r"""authorization \\?["']? \]? [ \t]*+ [:=,] [ \t]*+"""
_IN_HEADERS = (
    Context(("cookie",), r"""cookie["']?[:\ ][ ]*["']?(?P<secret>[^\s="']{1,200}+=[^\n"']++)"""),
    # An unknown scheme is redacted together with its value, because it may be the secret itself.
    Context(
        ("auth",),
        rf"""{_AUTHORIZATION} ["']? (?!(?:bearer|basic|token)[ ])
             (?P<secret>[a-z][a-z-]{{1,20}}[ ](?![-$<]|https?:)[^\s"']{{8,}}+)""",
    ),
    Context(("auth",), rf"{_AUTHORIZATION} (?<!,)(?<!,[ ]) {_VALUE}"),
)
_BY_NAME = (
    Context(
        _NAME_HINTS,
        rf"""(?:^|[^\w-]) - [\w-]{{0,30}}? {_NAME} (?: (?>[ \t]|\\\n)++ | ["'],[ ]* )
             (?!["']?-|[|&;<>=:]) {_VALUE}""",
        reach=32 + _NAME_REACH,
    ),
    Context(("логин", "login"), r"(?:логин|login)[ ]?/[ ]?(?:пароль|password):?[ ]+\S+[ ]/[ ](?P<secret>\S+)"),
    Context(("auth",), rf"""auth[ ]?=[ ]?\w{{0,20}}\(["'][^"'\n]{{0,100}}["'],[ ]* {_VALUE}"""),
    _named(
        rf"""{_NAME} \\?["']? \]? \** (?: :[ ]\w[\w\[\]&|\ ]{{0,30}}?(?=[ ]=[ ]) )? [ \t]*+
             (?: [:?]= | => | =(?!=) | :(?!:)\**+ ) [ \t]*+ (?!\(["']) {_VALUE}""",
    ),
    _named(rf"""{_NAME} ["']? ,? \s{{1,80}}+ ["']?value["']? [ ]?[:=][ ]? {_VALUE}"""),
    _named(rf"{_NAME} > (?P<secret>[^<\n]{{1,4096}}+) </"),
    _named(rf"""{_NAME} ["'],[ ]* (?=["']) {_mixed(6)}"""),
    Context(("key", "token"), rf"""(?:keys?|tokens) \\?["']? (?:[ ]?[:=][ ]?|[ ]is[ ]|[ ]) {_mixed(16)}"""),
)
_IN_COMMANDS = (
    _option("curl", r"(?:-[A-Za-z]{0,5}u|--user)[ =]?", r"""["']?(?P<secret>[^\s:"']{16,}+)(?=:(?![^\s"']))"""),
    _option("curl", r"(?:-[A-Za-z]{0,5}u|--user)[ =]?", r"""["']?[^\s:"']{0,100}+:(?P<secret>[^\s"']++)"""),
    _option("mysql|mysqldump|mysqladmin|mariadb", r"-p(?![ ])"),
    _option("sshpass", r"-p[ ]*"),
    _option("login|mongo|mongosh|mongodump|mongorestore", r"-p[ ]+"),
    _option("login", r"-t[ ]+"),
    _option("sqlcmd", r"-P[ ]*"),
    _option("redis-cli", r"-a[ ]+"),
    _option("secret", r"(?:-b|--body|--value)[ =]"),
    Context(
        ("echo ", "printf "),
        rf"""\b(?:echo|printf)[ ](?:-n[ ])? {_VALUE}
             (?=[ ]*\|[^\n|]{{0,200}}?(?:--password-stdin|--with-token|sudo[ ]-S|secret[ ]set))""",
    ),
    Context(("identified by", "pass"), rf"(?:identified[ ]by|password)[ ](?=') {_VALUE}"),
)
_SECRET_WORD = (
    r"(?: bearer | token | secret | pass(?:word|phrase) | api[_\ -]?key | access_key | (?:парол|токен|ключ)\w{0,2} )"
)
_SECRET_WORD_HINTS = ("bearer", "token", "secret", "pass", "key", "парол", "токен", "ключ")
# "The token is 3fa8…", but neither "the token is stale" nor "the token fix is commit 3fa8…".
_IN_SENTENCES = (
    Context(_SECRET_WORD_HINTS, rf"{_SECRET_WORD} (?:[ ]+(?:is|was|[—–-]))? :? \s{{1,8}}+ {_mixed(7)}", reach=7),
    Context(
        _SECRET_WORD_HINTS,
        rf"""{_SECRET_WORD} [ ](?:for|of|to|для|от|к) (?:[ ](?!commit|коммит)[\w.-]{{1,30}}){{1,3}}
             (?:[ ](?:is|[—–-]):?|:) \s{{1,8}}+ {_mixed(7)}""",
        reach=7,
    ),
)
CONTEXTS = (*_IN_URLS, *_IN_HEADERS, *_BY_NAME, *_IN_COMMANDS, *_IN_SENTENCES)

_SECRET_KEY = rf"(?: {_NAME} | ^pass | authorization | cookie )$"
_REFERENCE = r"""
        <[\w\ -]+> | \*+ | \.{3} | … | %[a-z] | \{\{.* | \{[\w.]*\}? | \[\]?                           # placeholders
      | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|env:\w+)[)}\]]* | \$\(.* | \$\{\w+\}?[)}\]]* | \$\{\{.* | %\w+%  # variables
      | (?i:true|false|null|none|nil|undefined|str|string|int|bool|bytes|await|new)[)}\].]*            # keywords
      | BLOCKED[:.!]?                                                                                  # a hook's marker
      | [A-Za-z_][A-Za-z_.]*(?:\(\)?|\[|\([A-Za-z_.]+\)?|\[[A-Za-z_.]+\]?)[)}\]]*                      # calls
      | (?:self|this|process\.env|os\.environ)\.[\w.]+
      | (?:~|\.{1,2}|/[a-z]+|/Users|src)/[\w./-]* | [A-Za-z]:[\\/].+ | (?:[a-z_.-]+/)+                 # paths
      | [a-z_][\w./-]*\.(?:py|go|rs|[jt]sx?|md|json|ya?ml|toml|txt|sh|pem)(?::\d+)*"""


def is_reference(value: str) -> bool:
    """Whether the value only refers to a secret, as `$TOKEN` and `get_token()` do."""
    return len(value) < 500 and re.fullmatch(_REFERENCE, value, re.VERBOSE) is not None


def is_after_a_string(text: str, start: int) -> bool:
    """Whether the quote before `start` closes an earlier string, as in `grep 'secret=' src/ 'lib/'`."""
    quote = text[start - 1]
    if quote not in "\"'" or text[start] not in " \t;|)":
        return False
    earlier, found, inside = text[max(0, start - 200) : start - 1].rpartition("\n")[2].rpartition(quote)
    return bool(found) and earlier[-1:] in " \t(=[" and inside[:1] not in " \t,;"


def names_a_secret(key: str) -> bool:
    has_hint = any(map(key.lower().__contains__, (*_NAME_HINTS, "cookie")))
    return has_hint and re.search(_SECRET_KEY, key, _FLAGS) is not None
