"""The names that mark a value as secret, as parts of patterns."""

import re

# A name that says its value is secret. `max_tokens`, `tokenizer` and `--token-file` do not.
NAME = r"""
    (?: token(?!s) | secrets? | (?<!no)pass(?:word|wd|phrase|code) | credentials? | пароль | токен | секрет
      | (?:api|access|private|secret|auth|signing|encryption|license|account|master|client|app)[_\ -]?key
      | [_.](?:pass|pwd?|pat) | (?<=--)pass | (?<![a-z])auth(?![\w-]) | (?<![a-z])(?:pwd|pass|psk)(?==|["']:)
      | (?:store|key|require|ssh|db|admin|root)pass | (?:bind|root)pw
      | (?-i:_KEYS? | (?<=[a-z])P(?:ass|wd)(?!\w)) )
    (?! [\w-]{0,30}? (?:[_-]|(?-i:(?=[A-Z][a-z])))
        (?:file|path|dir|url|uri|name|type|count|limit|length|stdin|usage|summary|ttl|mode|fd)s?\b )
    (?> (?:[_\d-]|(?-i:(?<=[a-z])[A-Z])) [\w-]{0,30}+ )?+ (?!\w)
"""
NAME_HINTS = (
    *("token", "secret", "pass", "credential", "key", "pwd", "psk", "_pw", ".pw", "dpw", "tpw", "_pat", ".pat", "auth"),
    *("парол", "токен", "секрет"),
)
# The most characters that a name has before its hint: those of `encryption_` in `encryption_key`.
NAME_REACH = 11

# `SORT_KEY` and `TOKEN_EXPIRY`: the value is a setting, unless it looks like a key all the same.
_SETTING = r"""
    (?: (?<![a-z]) (?: sort|primary|foreign|partition|cache|storage|idempotency|hash|range|row|index|unique|group|lookup
        |routing|object|query|state|config|settings?|prefs?|theme|context|meta|metadata|field|id|name|project|issue
        |shortcut|hot|i18n|translation|redis|s3|lock|data|attr|event|message )_keys?
      | (?:max|min|num|next_?page|eos|bos|pad|unk|sep|cancell?ation)_?token
      | (?<=[a-z_-]) (?: label|placeholder|hint|title|text|error|message|prompt|field|input|header|prefix|pattern|regex
        |policy|provider|expiry|expires(?:_?(?:in|at))?|expiration|timeout|lifetime|budget|cost|size|index|env|var
        |enabled|required|endpoint|source|store|status|strategy|method|algorithm|format|route|page|hasher|backend
        |issuer|audience|scope|version|ref|seconds|threshold )s? ) $"""


def is_a_settings_name(name: str) -> bool:
    return re.search(_SETTING, name, re.IGNORECASE | re.VERBOSE) is not None


def mentions_a_password(text: str) -> bool:
    return re.search(r"pass|pw|psk|\bpin\b|парол|пасс", text, re.IGNORECASE) is not None


def may_name_plain_words(name: str) -> bool:
    """People make up passwords and secrets, while tokens and keys come from machines."""
    return mentions_a_password(name) or name.lower().endswith("secret")
