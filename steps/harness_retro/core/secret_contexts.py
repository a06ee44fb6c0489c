"""Secrets that are told by what stands before them: a flag, an assignment, a header, a URL or a sentence."""

import re
from dataclasses import dataclass

_FLAGS = re.IGNORECASE | re.VERBOSE

# A name that says its value is secret. `max_tokens`, `tokenizer` and `--token-file` do not.
_NAME = r"""
    (?: token(?!s) | secrets? | pass(?:word|wd|phrase) | credentials? | пароль | токен | секрет
      | (?:api|access|private|secret|auth|signing|encryption|license|account|master|client|app)[_\ -]?key
      | (?<=[_.])(?:pass|pwd|pat) | (?<=--)pass | (?<![a-z])auth(?![\w-]) | (?<![a-z])(?:pwd|pass)(?==)
      | (?-i:(?<=_)KEY) )
    (?! [\w-]{0,30}? (?:[_-]|(?-i:(?=[A-Z][a-z])))
        (?:file|path|dir|url|uri|name|type|count|limit|length|stdin|usage|summary|ttl|mode)s?\b )
    (?: (?:[_\d-]|(?-i:(?<=[a-z])[A-Z])) [\w-]{0,30}+ )?+ (?!\w)
"""
_NAME_HINTS = (
    "token",
    "secret",
    "pass",
    "credential",
    "key",
    "pwd",
    "_pat",
    ".pat",
    "auth",
    "парол",
    "токен",
    "секрет",
)
_VALUE = r"""
    (?: \\"(?P<escaped>[^\n]{1,4096}?)\\"
      | "(?P<double>(?:[^"\\\n]|\\.){1,4096}+)"
      | '(?P<single>[^'\n]{1,4096}+)'
      | ["'`]? (?P<secret>[^\s"'`\\](?:[^\s"'`&;,\\]|[&;,](?![\s&;"']|[\w.-]{1,40}=|$)|\\(?![nrt"\s]))*+) )
"""
# The groups that may hold the secret.
GROUPS = ("secret", "escaped", "double", "single")


@dataclass(frozen=True)
class Context:
    # The pattern is tried only on text that holds one of these, in lower case.
    hints: tuple[str, ...]
    pattern: re.Pattern[str]


CONTEXTS = (
    Context(("@",), re.compile(r"://[^\s/:@]{0,256}+:(?!\d+/)(?P<secret>[^\s\"'<>]{1,512})@(?=[\w\[])")),
    Context(("@",), re.compile(r"://(?P<secret>[\w%.~-]{16,512}+)@(?=[\w\[])")),
    Context(("cookie",), re.compile(r"""cookie["']?[: ] *["']?(?P<secret>[^\s="']{1,200}+=[^\n"']++)""", re.I)),
    Context(("?", "&"), re.compile(r"[?&](?:key|sig|(?:x-\w+-)?signature|code)=(?P<secret>[\w%+/=.~-]{12,})", re.I)),
    Context(
        ("authorization",),
        re.compile(
            rf"""authorization \\?["']? \]? [ \t]*+ [:=] [ \t]*+
                 (?: \\?["']? (?:bearer|basic|token|digest|negotiate|apikey|oauth|bot)[ ]++ )?+ {_VALUE}""",
            _FLAGS,
        ),
    ),
    Context(
        _NAME_HINTS,
        re.compile(
            rf"""-(?<![\w-]-) [\w-]{{0,30}}? {_NAME} (?: (?:[ \t]|\\\n)++ | ["'],[ ]* )
                 (?!["']?-|[|&;<>=:]) {_VALUE}""",
            _FLAGS,
        ),
    ),
    Context(
        _NAME_HINTS,
        re.compile(rf"""{_NAME} \\?["']? \]? \** [ \t]*+ (?::=|=>|=(?!=)|:(?!:)\**+) [ \t]*+ {_VALUE}""", _FLAGS),
    ),
    Context(
        ("curl", "http", "wget"),
        re.compile(r"""(?<!\S)(?:-u|--user)[ =]?["']?[^\s:"']{0,100}+:(?![\\/])(?P<secret>[^\s"']+)"""),
    ),
    Context(("mysql", "mariadb"), re.compile(rf"(?:mysql|mariadb) [^\n|;&]{{0,200}}? [ ]-p(?![ ]) {_VALUE}", re.X)),
    Context(("sshpass", "login"), re.compile(rf"\b(?:sshpass|login)\b [^\n|;&]{{0,200}}? [ ]-p[ ]* {_VALUE}", re.X)),
    Context(("redis-cli",), re.compile(rf"redis-cli [^\n|;&]{{0,200}}? [ ]-a[ ]+ {_VALUE}", re.X)),
    # In a sentence, only a value that mixes letters and digits: "the token is 3fa8…", not "the token is stale".
    Context(
        (*_NAME_HINTS, "bearer", "ключ"),
        re.compile(
            r"""(?: bearer | token | secret | pass(?:word|phrase) | api[_\ -]?key | access_key
                  | пароль | токен | ключ )
                (?:[ ]+(?:is|was|[—–-]):?)? [ ]+ ["'`]? (?=[\w+/=.!@#$%^*~-]{0,200}\d) (?=[\d+/=_.-]{0,200}[a-z])
                (?P<secret>[\w+/=.!@#$%^*~-]{6,}[\w=!])""",
            _FLAGS,
        ),
    ),
)

_SECRET_KEY = re.compile(rf"(?: {_NAME} | authorization | cookie )$", _FLAGS)
_REFERENCE = re.compile(
    r"""<[\w\ -]+> | \*+ | \.{3} | … | %[a-z] | \{\{.* | \{[\w.]*\}? | \[\]?                           # placeholders
      | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|env:\w+)[)}\]]* | \$\(.* | \$\{\w+\}?[)}\]]* | \$\{\{.* | %\w+%  # variables
      | (?i:true|false|null|none|nil|undefined|str|string|int|bool|bytes|await|new)[)}\].]*            # keywords
      | [A-Za-z_][A-Za-z_.]*(?:\(\)?|\[|\([A-Za-z_.]+\)?|\[[A-Za-z_.]+\]?)[)}\]]*                      # calls
      | (?:self|this|process\.env|os\.environ)\.[\w.]+
      | (?:~|\.{1,2}|/[a-z]+|/Users)/[\w./-]+ | [A-Za-z]:[\\/].+                                       # paths
      | [a-z_][\w./-]*\.(?:py|go|rs|[jt]sx?|md|json|ya?ml|toml|txt|sh|pem)(?::\d+)*""",
    re.VERBOSE,
)


def is_reference(value: str) -> bool:
    """Whether the value only refers to a secret, as `$TOKEN` and `get_token()` do."""
    return len(value) < 500 and _REFERENCE.fullmatch(value) is not None


def names_a_secret(key: str) -> bool:
    return _SECRET_KEY.search(key) is not None
