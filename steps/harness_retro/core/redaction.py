"""Replaces what looks like a secret. Everything that leaves a transcript passes here before it is cut."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from harness_retro.core import secret_formats

REDACTED = "<redacted>"
# Deeper than any tool's input, and well short of what the JSON writer refuses.
_MAX_DEPTH = 64

# A name that says its value is secret. `max_tokens` and `--token-file` do not.
_NAME = r"""
    (?: token(?!s|iz|is) | secret | pass(?:word|wd|phrase) | credentials? | пароль | токен | секрет
      | (?:api|access|private|secret|auth|signing|encryption|license|account|master|client|app)[_\ -]?key
      | (?<=[_.-])(?:pass|pwd|pat|auth)(?![a-z]) | (?<![a-z])(?:pwd|auth)(?![\w-])
      | (?-i:(?<=_)KEY|\bPASS(?==)) )
    (?! [\w-]{0,30}? [_-]? (?:file|path|dir|url|uri|name|type|count|limit|length|stdin|env|id|usage|ttl|mode)s?\b )
    [\w-]{0,30}+
"""
_VALUE = r"""
    (?: \\"(?P<escaped>[^\n]{1,4096}?)\\"
      | "(?P<double>(?:[^"\\\n]|\\.){1,4096}+)"
      | '(?P<single>[^'\n]{1,4096}+)'
      | ["'`]? (?P<secret>[^\s"'`\\](?:[^\s"'`&;,\\]|[&;,](?![\s&;"']|[\w.-]{1,40}=|$)|\\(?![nrt"\s]))*+) )
"""
_FLAGS = re.IGNORECASE | re.VERBOSE

_ALWAYS_SECRET = (
    re.compile(r"://[^\s/:@]{0,256}+:(?!\d+/)(?P<secret>[^\s\"'<>]{1,512})@(?=[\w\[])"),
    re.compile(r"://(?P<secret>[\w%.~-]{16,512}+)@(?=[\w\[])"),
    re.compile(r"\b(?:set-)?cookie[\"']?: *[\"']?(?P<secret>[^\s=\"']{1,200}+=[^\n\"']++)", re.IGNORECASE),
    re.compile(r"[?&](?:key|sig|signature|x-amz-signature|code)=(?P<secret>[\w%+/=.~-]{12,})", re.IGNORECASE),
)
_SECRET_BY_CONTEXT = (
    re.compile(
        rf"""authorization \\?["']? \]? [ \t]*+ [:=] [ \t]*+
             (?: \\?["']? (?:bearer|basic|token|digest|negotiate|apikey|oauth|bot)[ ]++ )?+ {_VALUE}""",
        _FLAGS,
    ),
    re.compile(rf"(?<![\w-]) --?[\w-]{{0,30}}? {_NAME} (?:[ \t]|\\\n)++ (?![-|&;<>=:]) {_VALUE}", _FLAGS),
    re.compile(rf"""{_NAME} \\?["'`]? \]? [ \t]*+ (?::=|=>|=(?!=)|:(?!:)) [ \t]*+ {_VALUE}""", _FLAGS),
    re.compile(r"""(?<!\S)(?:-u|--user)[ =]?["']?[^\s:"']{0,100}+:(?!\d+\b(?!\S))(?P<secret>[^\s"']+)"""),
    re.compile(rf"(?: \b(?:mysql\w*|mariadb)\b [^\n|;&]{{0,200}}? [ ]-p(?![ ]) ) {_VALUE}", re.VERBOSE),
    re.compile(rf"(?: \b(?:sshpass|login)\b [^\n|;&]{{0,200}}? (?<=[ ])-p[ ]* ) {_VALUE}", re.VERBOSE),
    re.compile(rf"(?: \bredis-cli\b [^\n|;&]{{0,200}}? [ ]-a[ ]+ ) {_VALUE}", re.VERBOSE),
    # In a sentence, only a value that mixes letters and digits: "the token is 3fa8…", not "the token is stale".
    re.compile(
        r"""(?: bearer | token | secret | pass(?:word|phrase) | api[_\ -]?key | access_key | пароль | токен | ключ )
            (?:[ ]+(?:is|was|[—–-]))? [ ]+ ["'`]?
            (?=[\w+/=.!@#%^*~-]{0,200}\d) (?=[\d+/=_.-]{0,200}[a-z]) (?P<secret>[\w+/=.!@#$%^*~-]{6,}[\w=!])""",
        _FLAGS,
    ),
)
# What stands where a secret could, but only refers to one: a variable, code, a keyword or a path.
_REFERENCE = re.compile(
    r"""<redacted> | <[\w\ -]+> | \$[A-Za-z_]+\w*[)}\]]* | \$[({].* | \$env:\w+ | %\w+% | \{\{.* | \{[\w.]*\}? | \[\]?
      | (?:true|false|null|none|nil|undefined|str|string|int|bool|bytes|await|new|\*+|\.{3}|…)[)}\].]*
      | [a-z_][a-z_.]*(?:\(\)?|\[|\([a-z_.]+\)?|\[[a-z_.]+\]?)[)}\]]* | (?:self|this|process\.env|os\.environ)\.[\w.]+
      | (?-i:(?:~|\.{1,2})/[\w./-]+ | /[a-z]+/[\w./-]+ | /Users/[\w./-]+ | [A-Za-z]:\\.+
           | [\w./-]+\.[a-z]{2,4}:\d+\S*)""",
    _FLAGS,
)
_SOURCE_FILE = re.compile(r"[a-z_][\w./-]*\.(?:py|go|rs|[jt]sx?|md|json|ya?ml|toml|txt|sh)")
_SECRET_KEY = re.compile(rf"(?: {_NAME} | authorization | cookie )$", _FLAGS)
_LONG_WORD = re.compile(r"(?<![\w+/=-])[\w+/-]{32,}+={0,2}", re.ASCII)
_RANDOM_RUN = re.compile(r"[A-Za-z0-9]{32,}")


class Redactor:
    """The one redaction function, with the owner's own patterns added to the built-in ones."""

    def __init__(self, own_patterns: Iterable[str] = ()) -> None:
        self._patterns = (*map(re.compile, own_patterns), *secret_formats.PATTERNS, *_ALWAYS_SECRET)

    def __call__(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(_replace, text)
        for pattern in _SECRET_BY_CONTEXT:
            text = pattern.sub(_replace_unless_reference, text)
        return _LONG_WORD.sub(_replace_if_random, text)

    def value(self, value: Any, depth: int = 0) -> Any:
        """A JSON value with every string redacted, and every value whose key names a secret."""
        if isinstance(value, str):
            return self(value)
        if depth > _MAX_DEPTH:
            return REDACTED
        if isinstance(value, list):
            return [self.value(item, depth + 1) for item in value]
        if isinstance(value, dict):
            return {
                self(key): REDACTED if _is_named_secret(key, item) else self.value(item, depth + 1)
                for key, item in value.items()
            }
        return value


def _is_named_secret(key: str, value: Any) -> bool:
    is_literal = type(value) in (str, int) and value != "" and not _is_reference(str(value))
    return is_literal and _SECRET_KEY.search(key) is not None


def _is_reference(value: str) -> bool:
    return len(value) < 500 and bool(_REFERENCE.fullmatch(value) or _SOURCE_FILE.fullmatch(value))


def _secret_span(found: re.Match[str]) -> tuple[int, int]:
    groups = found.groupdict()
    name = next((name for name in ("secret", "escaped", "double", "single") if groups.get(name)), 0)
    return found.span(name)


def _replace(found: re.Match[str]) -> str:
    start, end = _secret_span(found)
    if start == end:
        return found[0]
    return found.string[found.start() : start] + REDACTED + found.string[end : found.end()]


def _replace_unless_reference(found: re.Match[str]) -> str:
    start, end = _secret_span(found)
    return found[0] if _is_reference(found.string[start:end]) else _replace(found)


def _replace_if_random(found: re.Match[str]) -> str:
    """A key of no known make. Hashes have one letter case; names and paths change case seldom."""
    word = found[0]
    if len(word) == 40 and not word.startswith("/") and not set(word) & set("_-") and _is_random(word):
        return REDACTED  # the shape of an AWS secret key, slashes and all
    return _RANDOM_RUN.sub(lambda run: REDACTED if _is_random(run[0]) else run[0], word)


def _is_random(word: str) -> bool:
    kinds = ["A" if c.isupper() else "a" if c.islower() else "0" for c in word[:200] if c.isalnum()]
    changes = sum(left != right for left, right in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= 0.42 * len(kinds)
