"""Judges a value by its own look: whether it only refers to a secret, and whether it could be nothing but one."""

import re
from itertools import pairwise

from harness_retro.redaction.names import is_a_settings_name, may_name_plain_words, mentions_a_password
from harness_retro.redaction.prose import is_common_word

_PLACEHOLDER = r"""
      <[\w\ -]+>[.,:;!?)}\]*`]* | <[a-z]+ | [*•]+ | %[a-z] | \{\{.* | \{[\w.]*\}? | \[\]?
    | [<{]?[\w-]{0,8}(?:\.{3}|…)[\w-]{0,3}[>}]* | (?i: x{3,} | bearer\)? | (?:your|ваш)[_\ -][^\d]+ )
    | (?i: [(\[](?:hidden|redacted|masked|none|empty|unset|optional|required)[)\]]? )"""
_VARIABLE = r"""
      \\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+)[)}\]]* | \$\(.* | %\w+%
    | \$\{\w+(?:\}|:?-\}|:?\?.*)?[)}\]]* | \$\{\{.* | [$\#]\{[A-Za-z_]+[.(\[].*
    | (?:self|this|process\.env|os\.environ|import\.meta|env|var|secrets|config|settings)\.[\w.]+[!)}\]]*"""
_EXPRESSION = r"""
      (?i:true|false|null|none|nil|undefined|str|string|int|bool|boolean|bytes|await|new)[)}\].]*
    | [A-Za-z_][A-Za-z_.:?!]*(?:\(\)?|\[|\([A-Za-z_.]+\)?|\[[A-Za-z_.]+\]?)[)}\]]*
    | [A-Za-z_]+(?:\.[A-Za-z_]+)*\([\w.]{0,20}\)\.[a-z].* | [a-z_]+(?:\.[A-Za-z_]+)+\(.*
    | [{\[]+[A-Za-z_.]+(?:[(\[].*|[\]})]*)"""
_PATH = r"""
      (?:~|\.{1,2}|/[a-z]+|/Users|src)/[\w./-]* | [A-Za-z]:[\\/].+ | (?:[a-z_.-]+/)+
    | [A-Za-z_][\w./-]*\.(?:py|go|rs|[jt]sx?|md|json|ya?ml|toml|txt|sh|pem)(?::\d+)*"""
_HOOKS_MARKER = "BLOCKED[:.!]?"
_REFERENCE = "|".join((_PLACEHOLDER, _VARIABLE, _EXPRESSION, _PATH, _HOOKS_MARKER))
# A sign, a small number or a switch.
_TRIFLE = r"\W{1,2}|\d{1,3}(?:\+|-\d{1,3})?[)}\].]*|(?i:yes|no|on|off|n/a)|id=[\w-]{1,20}"
# Words of the trade that hold digits.
_TERM = r"""
    (?: base|sha|md|aes|rsa|ecdsa|ed|[hre]s|hmac|crc|utf|u?int|u|i|float|oauth|x|tls|ssl|http|ipv|pkcs|pbkdf|argon
      | chacha|uuidv?|v|rfc|iso|ec|s|p|auth|fido|python|node|win|arm|amd|gpt|ext|sqlite|web )
      \d{1,5} (?:url|id|d|sum|gcm|cbc)?
    | (?:id|input|field|step|phase|option|line|column|arg|param)\d
    | k[38]s | i18n | e2e | 2fa | 1password
    | \d{1,6} (?:[smhdkx]|ms|hrs?|[kmg]b|px|min|sec|bits?|bytes?|chars?|days?|hours?|st|nd|rd|th)"""
# These three could be a password too, so they are let through only where nothing says for sure that it is one.
_ADDRESS = r"""
      \w+://.* | [\w.+-]+@[\w-]+(?:\.[a-z]+)+ | [a-z-]+:\d{2,5} | @[a-z-]+/.*
    | [~.]*(?:/[a-z_.-]+){2,}.* | [a-z_.@-]+(?:/[a-z_.-]+)+/\S*
    | [\w./-]+\.(?:[a-z]{1,3}|json|html|ya?ml|toml|java|lock|conf|swift|local)(?:[:/][\w./:-]*)?"""
_TICKET_OR_NUMBER = r"""
    [A-Z]{2,10}-\d{1,5} | (?:(?:[\w-]+/)?[a-z]+(?:-[a-z]+)+)?\#\d+ | [\d.:,+T-]+Z?%? | \$[\d.,]+\w?"""
_CODE = r"""
      --?[a-z][a-z-]*(?:=.*)? | [A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*|_\d\d?)+(?:=.*)? | \$[A-Z_]+[/:].* | \[.*
    | [A-Za-z_][\w.]*(?:[(\[](?!.*[)\]]\w).*|::.*) | .*(?:\$\{|\$\(|\.\{\d|<redacted>).* | [@&*!$\#]+[A-Za-z_./-]+"""
_NO_SECRET = "|".join((_ADDRESS, _TICKET_OR_NUMBER, _CODE))
# A piece of code, a numbered issue, a short commit hash or a UUID.
_CODE_OR_ID = r"[(){}\[\]<>\\,;]|=[^=]|[a-z]#\d+$|(?:^|@)[\da-f]{7,19}$|^[\da-f]{8}-[\da-f-]{27}$"


def is_reference(value: str) -> bool:
    """Whether the value only refers to a secret, as `$TOKEN` and `get_token()` do."""
    return len(value) < 500 and re.fullmatch(_REFERENCE, value, re.VERBOSE) is not None


def is_term(value: str) -> bool:
    """Whether it is made of words, one of them technical: `base64-encoded`, `256-bit`, `OAuth2`."""
    parts = re.split(r"[-_./:+→]", value) if len(value) < 80 else []
    terms = [part for part in parts if re.fullmatch(_TERM, part, re.VERBOSE | re.IGNORECASE)]
    others = [part for part in parts if part not in terms]
    is_measure = len(parts) > 1 and parts[0].isdigit() and len(parts[0]) < 5 and parts[1].isalpha()
    return bool(terms or is_measure) and all(_is_word(it) or (it.isdigit() and len(it) < 5) for it in others)


def looks_secret(value: str, is_password: bool = False) -> bool:
    """For places that only suggest a secret. It has to mix letters with digits or signs, and be no known term."""
    if len(value) < 6 or is_reference(value) or is_term(value):
        return False
    if value.isdigit():
        return is_password
    if len(value) < 500 and re.fullmatch(_NO_SECRET, value, re.VERBOSE) and not _is_jumbled(value):
        return False
    if not any(map(str.isalpha, value)):
        return False
    if re.search(r"\d|\w[!@#$%^&*]+\w|\w[@#$%^&]$|[a-z][A-Z][a-z]+!$", value) or _is_jumbled(value):
        return True
    return is_password and _is_a_chain_of_nouns(value)


def looks_like_a_key(value: str) -> bool:
    """For places where most values are harmless. It has to be long, and more than words and numbers."""
    parts = re.split(r"[-_./:]", value)
    return len(value) >= 16 and looks_secret(value) and not all(_is_word(it) or len(it) < 4 for it in parts)


def stands_out(value: str, is_password: bool) -> bool:
    """For a word that is merely near a secret's name. No name in code and no id looks like it."""
    if len(value) < 8 or not looks_secret(value, is_password) or re.search(_CODE_OR_ID, value):
        return False
    if _is_jumbled(value) or len(re.findall(r"\d[A-Za-z]", value)) > 2:
        return is_password or (len(value) >= 16 and "_" not in value[:8])
    return is_password and re.search(r"[^\W_][!@#$%^&*]|^(?:\w+:)?[^\W\d_]{4,}\d{2,}$", value) is not None


def is_harmless_under(name: str, value: str) -> bool:
    """Whether a value is no secret although its name says so: `SORT_KEY=created_at`, `token = reply.token`."""
    if is_reference(value) or re.fullmatch(_TRIFLE, value):
        return True
    if is_a_settings_name(name):
        last_word = value.rpartition(" ")[2]
        return not (looks_secret(last_word) if mentions_a_password(name) else looks_like_a_key(last_word))
    words, own_words = _words(value), _words(name)
    if not (words and own_words) or len(value) > 100 or re.search(r"[\d@#%^&*+=]", value):
        return False
    kind = own_words[-1]
    if kind in words and value[0].isupper() and " " in value:
        # A label or a message, such as "Password is too short".
        return True
    if words[-1] == kind:
        # A variable that is passed on. But `my-secret-password` may well be the password.
        return not may_name_plain_words(name) or words in ([kind], own_words) or "." in value or value[-1] == ")"
    if kind in ("key", "keys") and not re.search("api|secret|access|private|sign|crypt|master", name.lower()):
        is_a_name = "-" not in value or not {*words}.isdisjoint(own_words)
        return is_a_name and max(map(len, words)) < 15 and not _is_jumbled(value)
    return kind == "auth" and _is_word(value)


def _is_a_chain_of_nouns(value: str) -> bool:
    """`purple-horse-battery`, but not `end-to-end-encrypted`."""
    words = value.split("-")
    return len(words) > 2 and all(re.fullmatch("[a-z]{4,}(?<!ed)", it) and not is_common_word(it) for it in words)


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[А-Яа-яёЁ]+", name[:200])]


def _is_word(part: str) -> bool:
    return part.isalpha() and len(part) < 30 and not _is_jumbled(part)


def _is_jumbled(value: str) -> bool:
    """Whether the case changes more often than in a name such as `getUserById`, or as often but with few vowels."""
    cases = [letter.isupper() for letter in value[:200] if letter.isalpha()]
    changes = sum(left != right for left, right in pairwise(cases))
    if len(cases) < 8 or changes < 0.3 * len(cases):
        return False
    return sum(cases) >= 0.3 * len(cases) or len(re.findall("(?i)[aeiouyа-я]", value[:200])) < 0.2 * len(cases)
