"""Checkboxes, in the forms that people type and editors save."""

import re

from msgspec import Struct

# `\s` takes in the no-break spaces, but not those of no width.
_SPACES = r"[\s\u200b\u2060\ufeff]*+"
# A mark is one character, a few signs, or a word in front of a finding's number. An editor may escape the brackets.
_MARK = r"[^\s\[\]\\]\ufe0f?|[^\w\s\[\]\\]{2,3}|\w{2,12}(?=\s*\\?\]\s*RT-\d)"
_BOX = re.compile(
    rf"(?P<indent>\s*+)(?:[-*+•–—]|\d{{1,9}}[.)]){_SPACES}"
    # `[a](url)` and `[a][name]` are links, unless the second brackets begin a link of their own.
    rf"(?:\\?[\[［]{_SPACES}(?P<mark>{_MARK})?{_SPACES}\\?[\]］](?!\(|\[[^\[\]]*\](?!\())|(?P<sign>[☐☑☒])\ufe0f?)"
    rf"{_SPACES}(?P<text>\S.*)",
    re.IGNORECASE,
)
# The second is Cyrillic. Any other mark leaves an item open: `[-]` is "dropped" in one editor and "begun" in another.
_TICKS = {"x", "х", "×", "✓", "✔", "✅", "✗", "✘", "☑", "☒", "done", "готово"}


class Box(Struct, frozen=True):
    indent: int
    # What stands between the brackets; a space if nothing does.
    mark: str
    text: str

    @property
    def is_ticked(self) -> bool:
        return self.mark.lower().rstrip("\ufe0f") in _TICKS


def box_in(line: str) -> Box | None:
    if not (found := _BOX.match(line)):
        return None
    mark = found["mark"] or found["sign"] or " "
    return Box(len(found["indent"]), mark.replace("☐", " "), found["text"].strip())
