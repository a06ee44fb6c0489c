"""For the rules: finds what the harness already says about something."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from harness_retro.findings.finding import Line
from harness_retro.harness.contents import Document, Harness, HookifyRule, Place
from harness_retro.language.terms import Vocabulary

_LOADINGS = ("at-start", "on-path", "on-call", "never")
# A line with more terms has any few by chance, and two that stand further apart have nothing to do with each other.
_TERMS_OF_ONE_THOUGHT, _FARTHEST_APART = 30, 6
_AN_ORDER = re.compile(r"\b(?:always|never|must|do not|don't|before|after|only|всегда|никогда|нельзя|перед)\b", re.I)
_A_PROHIBITION = r"\b(?:never|do not|don't|must not|avoid|instead of|forbidden|никогда|нельзя|не)\b"


class Guidance:
    def __init__(self, harness: Harness, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        # What the agent is surest to have read comes first.
        self.documents = sorted(harness.documents, key=lambda it: (_LOADINGS.index(it.loading), it.scope != "project"))
        self._files: list[Document | HookifyRule] = [*self.documents, *harness.hookify_rules]

    @cached_property
    def main_file(self) -> str:
        """Where a new instruction belongs: the longest of the project's that every session loads."""
        own = [it for it in self.at_start if it.scope == "project"]
        at_the_top = [it for it in own if it.place.file in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")]
        return max(at_the_top, key=lambda it: len(it.lines)).place.file if at_the_top else "CLAUDE.md"

    @cached_property
    def at_start(self) -> list[Document]:
        return [it for it in self.documents if it.loading == "at-start"]

    def line_at(self, place: Place) -> Line:
        lines = next((it.lines for it in self._files if it.place.file == place.file), [])
        return Line(place, lines[place.line - 1].strip() if 0 < place.line <= len(lines) else "")

    def forbids(self, command: str) -> Line | None:
        """A line of the instructions that has a prohibition and then the command."""
        pattern = re.compile(rf"(?i:{_A_PROHIBITION}).{{0,40}}(?<![\w-]){re.escape(command)}(?![\w-])")
        return next(self.lines_matching(pattern, [it for it in self.documents if it.kind == "instructions"]), None)

    def named(self, skill: str) -> Document | None:
        """The file of a skill or a command."""
        return next((it for it in self.documents if it.name == skill and it.kind in ("skill", "command")), None)

    def lines_matching(self, pattern: re.Pattern[str], documents: Collection[Document]) -> Iterator[Line]:
        for document in documents:
            for number, text in enumerate(document.lines, 1):
                if pattern.search(text):
                    yield Line(document.place_of(number), text.strip())

    def line_about(self, terms: Collection[str], further: Collection[str] = ()) -> Line | None:
        """The line of the instructions that has all of `terms` and most of `further`. An order beats a mere mention.

        One term alone says little, so the line must then have one of the further ones too, if there are any. It must
        have half of all the terms in any case.
        """
        others, best = set(further) - set(terms), list[tuple[tuple[int, bool], Line]]()
        for document, number, own in self._instructions:
            if not own.issuperset(terms) or len(own) > _TERMS_OF_ONE_THOUGHT:
                continue
            shared = len(terms) + len(own & others)
            if 2 * shared >= len(terms) + len(others) and (shared > 1 or not others):
                text = document.lines[number - 1].strip()
                places = list(map(self._vocabulary.terms(text).index, terms))
                if len(places) == 2 and abs(places[0] - places[1]) > _FARTHEST_APART:
                    continue
                best.append(((len(own & others), bool(_AN_ORDER.search(text))), Line(document.place_of(number), text)))
        return max(best, key=lambda it: it[0])[1] if best else None

    def taken_up(self, terms: Collection[str], after: str) -> str | None:
        """The first moment after this one at which a line with all the terms came into a file that is loaded."""
        dated = (zip(it.dates, it.lines, strict=True) for it in self.documents if it.loading != "never")
        later = sorted((date, text) for lines in dated for date, text in lines if date and date > after)
        return next((date for date, text in later if set(terms).issubset(self._vocabulary.terms(text))), None)

    def is_loaded(self, line: Line) -> bool:
        return any(it.place.file == line.place.file and it.loading != "never" for it in self.documents)

    def command_for(self, terms: Collection[str], further: Collection[str], routine: Collection[str]) -> str:
        """A skill or a command whose name says no more than the terms do, or whose description says nearly all."""
        wanted = {*terms, *further}
        for document in self.documents:
            if document.kind in ("skill", "command") and document.loading != "never":
                whole_name = set(self._vocabulary.terms(document.name))
                name = whole_name.difference(routine)
                described = whole_name.union(self._vocabulary.terms(document.description.partition(". ")[0]))
                is_named = name <= wanted and not name.isdisjoint(terms)
                # Many a description has the routine steps, so for those the name must have one too.
                may_be = bool(whole_name & wanted) or not set(terms).issubset(routine)
                is_described = may_be and len(wanted) > 2 and 3 * len(described & wanted) > 2 * len(wanted)
                if (is_named or is_described) and described.issuperset(set(terms).difference(routine) or terms):
                    return document.name
        return ""

    @cached_property
    def _instructions(self) -> list[tuple[Document, int, set[str]]]:
        """Each line with its terms. A CLAUDE.md in a subfolder is about that folder, or is no instruction at all."""
        return [
            (document, number, set(self._vocabulary.terms(text)))
            for document in self.documents
            if document.kind == "instructions" and (document.loading != "on-path" or "rules/" in document.place.file)
            for number, text in _prose(document.lines)
        ]


def _prose(lines: list[str]) -> Iterator[tuple[int, str]]:
    """With their numbers. A block of code shows how a thing is done, and asks for nothing."""
    is_code = False
    for number, text in enumerate(lines, 1):
        is_code ^= text.lstrip().startswith("```")
        if text.strip() and not is_code:
            yield number, text
