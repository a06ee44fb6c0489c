"""A context is a pattern for what stands around a secret, with a judge of the value that it finds there."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from harness_retro.core.text import places
from harness_retro.redaction.judges import Judge, Span, any_value, value_span

FLAGS = re.IGNORECASE | re.VERBOSE

# A string in any language's quotes, or a word. What only leads up to it is passed over: a scheme, YAML's marks for a
# block, an anchor or a tag, the letters before a string, a shell's `${NAME:-`.
VALUE = r"""
    (?> \\*["'`]? (?i:bearer|basic|token)[ ]++ | [|>][-+]?[ \r]*+\n[ \t]*+ | (?:&[a-z_]+|!![a-z]+)[ ]++
      | \$\{\w+:-(?!\}) | (?:\[|\(\s{0,40}+|[brfuLN@]{1,2}|r\#)(?=["']) | (?:""(?=")|''(?='))  )?+
    (?: (?:\\++"|&quot;)(?P<escaped>[^\n]{1,4096}?)(?:\\{1,15}+"|&quot;)
      | "(?P<double>(?>[^"\\\n]|\\.){1,4096}+)"
      | '(?P<single>[^'\n]{1,4096}+)'
      | ["'`«“]? (?P<secret>[^\s"'`\\;|),](?>[^\s"'`&;,\\]|[&;,](?![\s&;"']|[\w.-]{1,40}=|$)|\\(?![nrt"\s]))*+) )
"""
# For the end of a pattern. The sieve leaves out lookaheads, and is much smaller without a copy of VALUE in each.
THEN_VALUE = rf"(?={VALUE})"
_IN_WORD = r"""[^\s"'`«»“”<>|]"""
# A word with a digit, a sign, close capitals or two hyphens in it. The sieve can then clear prose and most code.
ODD_WORD = rf"""
    (?>\\?["'`«“(]|\*\*){{0,2}}+
    (?P<secret> (?:(?!\\[n"]){_IN_WORD}){{0,100}}?
                (?: [0-9] | [a-zа-я](?:[!@#$%^&]|\*[a-z]) | (?-i:[A-Z][a-z]{{1,2}}[A-Z]|[a-z][A-Z][A-Z])
                  | -[a-z]{{2,12}}- ) (?#to)
                (?>(?!\\[n"]){_IN_WORD}){{0,4096}}+ )
"""


class Context(Struct, frozen=True):
    """A pattern that is tried only near its hints, because finding those is far quicker than searching with it."""

    # Literal texts in lower case. Every match holds one, at most `reach` characters after its start.
    hints: tuple[str, ...]
    source: str
    judge: Judge = any_value
    reach: int = 0
    flags: re.RegexFlag = FLAGS
    # Rarer texts of which every match holds one too, wherever in it. For a context whose hints are in most texts.
    gate: tuple[str, ...] = ()

    def compiled(self) -> re.Pattern[str]:
        """The pattern, allowed to begin up to `reach` characters after the place where it is tried."""
        return _compiled(self.source, self.reach, self.flags)

    def hinted_places(self, lowered: str) -> list[int]:
        return sorted([place for hint in self.hints if hint in lowered for place in places(hint, lowered)])

    def secrets(self, text: str, lowered: str) -> Iterator[Span]:
        """In order, and none overlaps another."""
        if not (hinted := self.hinted_places(lowered)):
            return
        pattern, position = self.compiled(), 0
        for place in hinted:
            while position <= place:
                position = max(position, place - self.reach)
                if not (found := pattern.match(text, position)):
                    # Every start within reach has failed, and need not be tried again for the next hint.
                    position += self.reach + 1
                    break
                start, end = value_span(found)
                if _is_after_a_string(text, start):
                    # What looked like a quoted value is the rest of a command, which may hold a real one.
                    position = max(start, position + 1)
                    continue
                position = max(found.end(), end)
                for span in self.judge(found):
                    position = max(position, span[1])
                    yield span


@cache
def _compiled(source: str, reach: int, flags: re.RegexFlag) -> re.Pattern[str]:
    return re.compile(rf"(?s:.){{0,{reach}}}? (?:{source})", flags)


def _is_after_a_string(text: str, start: int) -> bool:
    """Whether the quote before `start` closes an earlier string, as in `grep 'secret=' src/ 'lib/'`."""
    quote = text[start - 1]
    if quote not in "\"'" or text[start] not in " \t;|)":
        return False
    earlier, found, inside = text[max(0, start - 200) : start - 1].rpartition("\n")[2].rpartition(quote)
    return bool(found) and earlier[-1:] in " \t(=[" and inside[:1] not in " \t,;"
