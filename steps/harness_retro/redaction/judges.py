"""Each judge takes the match of a context's pattern and tells where in it the secrets lie, if anywhere."""

import re
from collections.abc import Callable, Iterable, Iterator

from harness_retro.redaction.names import NAME_HINTS, may_name_plain_words, mentions_a_password
from harness_retro.redaction.prose import end_of_passphrase, end_of_prose, is_common_word, key_at
from harness_retro.redaction.values import (
    is_harmless_under,
    is_reference,
    is_term,
    looks_like_a_key,
    looks_secret,
    stands_out,
)

Span = tuple[int, int]
Judge = Callable[[re.Match[str]], Iterable[Span]]

# The groups that may hold the secret.
_GROUPS = ("secret", "escaped", "double", "single")
# A quoted string, or a word that is assigned or stands alone on its line.
_ITEM = r"""(?x) "([^"\n]{1,4096}+)" | '([^'\n]{1,4096}+)'
                 | (?: (?<![\w-])(?:--from-literal=)?\w[\w.-]{0,80}+(?:=|:[ ])
                     | \n[ \t]*+(?=\S++[ \r]*+(?:\n|$)) ) ([^\s"']++)"""
_NAMES_AN_ID = (
    r"(?i)\b(?:commits?|sha\d*|hash|id|digest|branch|user(?:name)?|class|коммит\w*|хеш"
    r"|(?:succeeded|failed) for|logged in as)\W+$"
)


def value_span(found: re.Match[str]) -> Span:
    groups = found.groupdict()
    return found.span(next((name for name in _GROUPS if groups.get(name)), 0))


def any_value(found: re.Match[str]) -> Iterator[Span]:
    """The context leaves no doubt, so the value is a secret unless it is a reference or a sentence goes on there."""
    yield from _past_prose(found.string, *value_span(found), after_a_password=True)


def named_value(found: re.Match[str]) -> Iterator[Span]:
    """As `any_value`, but the group `name` and the code around the value may show that it is harmless."""
    text, (start, end) = found.string, value_span(found)
    first, last = found.span("name")
    name, value = re.split(r"[^\w.-]", text[max(0, first - 30) : first])[-1] + text[first:last], text[start:end]
    is_password = mentions_a_password(name)
    if is_harmless_under(name, value) or (not is_password and (is_term(value) or _is_listed_choice(value))):
        return
    may_be_words = may_name_plain_words(name)
    # Only in a query or a form, where no space comes before the value, does `&name=` begin another one.
    if text[start - 1] == " " and (rest := re.compile(r"""&\w[^\s"'`]*""").match(text, end)):
        end = rest.end()
    if is_password and (last := end_of_passphrase(text, start)) > end:
        yield start, last
    elif not _is_code(text, start, end, may_be_words):
        yield from _past_prose(text, start, end, may_be_words)


def secret_like_value(found: re.Match[str]) -> Iterator[Span]:
    """The context only suggests a secret, so the value has to look like one."""
    text, (start, end) = found.string, _without_punctuation(found)
    is_password = mentions_a_password(text[found.start() : start] + text[end : found.end()])
    if looks_secret(text[start:end], is_password):
        yield start, end


def key_like_value(found: re.Match[str]) -> Iterator[Span]:
    """Most values in this context are harmless, so it has to look like a machine's key."""
    start, end = _without_punctuation(found)
    if looks_like_a_key(found.string[start:end]):
        yield start, end


def secret_like_items(found: re.Match[str]) -> Iterator[Span]:
    """The value is a list of arguments or of lines, and each item that looks like a secret is one."""
    for item in re.compile(_ITEM).finditer(found.string, *value_span(found)):
        value = item[item.lastindex or 0]
        if " " not in value and looks_secret(value):
            yield item.span(item.lastindex or 0)


def outstanding_words(found: re.Match[str]) -> Iterator[Span]:
    """The value is the text near a secret's name, and each word that could be nothing else is a secret."""
    text, (start, end) = found.string, value_span(found)
    is_password = re.search("token|secret|key$|токен|ключ|секрет", found["name"], re.IGNORECASE) is None
    for word in re.compile(r"""[^\s"'`«»“”|]{8,}""").finditer(text, start, end):
        first = word.end() - len(word[0].lstrip("(*"))
        value = text[first : word.end()].rstrip(".,;:?)*")
        if stands_out(value, is_password) and not re.search(_NAMES_AN_ID, text[max(0, first - 20) : first]):
            yield first, first + len(value)


def _without_punctuation(found: re.Match[str]) -> Span:
    text, (start, end) = found.string, value_span(found)
    if text[start - 1 : start] in ("'", '"', "`") and text[end : end + 1] == text[start - 1]:
        return start, end
    return start, start + len(text[start:end].rstrip(".,;:?)]}*\\"))


def _is_listed_choice(value: str) -> bool:
    """As in `credentials: "include"`."""
    return len(value) < 15 and is_common_word(value)


def _is_code(text: str, start: int, end: int, may_be_words: bool) -> bool:
    """Whether an unquoted value is a variable or a type: `token: Lexeme,` and `secret = options.seed;`."""
    value = text[start:end]
    if text[start - 1] not in " =" or len(value) > 100:
        return False
    if call := re.fullmatch(r"([A-Za-z_][\w.]*)[(\[](?!.*[)\]]\w)[\w.:=+()\[\]-]*", value):
        is_a_name = "." in call[1] or not looks_secret(call[1].rstrip("0123456789"))
        return is_a_name and not (may_be_words and call[1].istitle())
    if text[start - 1] != " " or looks_secret(value.rstrip("!")) or re.search(r"\d", value):
        return False
    if not may_be_words and re.fullmatch(r"[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+", value):
        return True
    if re.fullmatch(r"&?[A-Za-z_]+(?:<[\w<>&\[\]]+|\[\]|\?)|&str\)?|(?:number|any|unknown|object)\)?", value):
        return True
    if not re.fullmatch(r"[A-Za-z_$@][A-Za-z_.?!$]*[)}]*:?", value):
        return False
    if may_be_words and re.fullmatch(r"[A-Za-z][a-z]+\W*", value):
        return False
    is_assigned_a_member = text[start - 2] == "=" and "." in value[:-1]
    goes_on_as_code = re.match(r"[,;][ ]*(?:\r?\n|$)|[ ](?:[}={]|\|\||\?\?)", text[end : end + 4])
    return is_assigned_a_member or value.rstrip(":")[-1] in ")}" or goes_on_as_code is not None


def _past_prose(text: str, start: int, end: int, after_a_password: bool) -> Iterator[Span]:
    """Where the secret really lies. `token: it should` has none, and in `token: it is 3fa8…` it is further on."""
    if (after_prose := end_of_prose(text, start, after_a_password)) < end:
        if not is_reference(text[start:end]):
            yield start, end
    elif (key := key_at(text, after_prose)) and looks_secret(key["key"]):
        # A word such as API_KEY2 must stay, or the secret after it would lose its context.
        is_a_name = any(hint in key["key"].lower() for hint in NAME_HINTS) and text.startswith((":", " "), key.end())
        yield (start, end) if is_a_name else key.span("key")
