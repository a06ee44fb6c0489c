"""One file that every session loads has grown so long that it costs money and its rules get lost in it."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from harness_retro.findings import context
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.grouping import subject_of_file
from harness_retro.findings.rule import Observed, Rule
from harness_retro.findings.rules import start_context
from harness_retro.harness.contents import Document
from harness_retro.measures import catalogue

_LATEST_SESSIONS, _SECTIONS_SHOWN = 5, 3


def find(observed: Observed) -> Iterator[Proposal]:
    most = observed.settings.get("findings.long_instructions.characters", int)
    starts, contexts = observed.details.starts, observed.details.start_contexts
    sessions = sorted(contexts, key=starts.__getitem__, reverse=True)
    for document in observed.guidance.at_start:
        characters = context.size_of(document.lines)
        if sessions and characters > most and not _is_blamed_for_growth(document, observed):
            latest, dated = sessions[:_LATEST_SESSIONS], list(zip(document.lines, document.dates, strict=True))
            # Each session paid only for the lines that were there by then.
            then = {it: context.size_of([text for text, date in dated if (date or "") <= starts[it]]) for it in latest}
            now = round(median(map(contexts.__getitem__, latest)))
            sections = _longest_sections(document)
            values: Values = {
                "file": Code(document.place.file),
                "tokens": context.tokens_of(characters),
                "lines": len(document.lines),
                "now": now,
                "sections": Phrase("sections") if sections else Text(""),
                "parts": context.listed(context.parts_of(observed, "", latest, latest), now),
            }
            cases = [Case(it, starts[it], values={"tokens": contexts[it]}) for it in latest]
            cost = Cost(dollars=sum(context.dollars_of(context.tokens_of(then[it]), [it], observed) for it in latest))
            yield Proposal(
                cases, subject_of_file(document.place.file), values, cost=cost, lines=sections or [Line(document.place)]
            )


def _is_blamed_for_growth(document: Document, observed: Observed) -> bool:
    """`start-context` then says already that this file should be trimmed."""
    if subject_of_file(document.place.file) in observed.subjects_of("long-instructions"):
        return False
    return any(line.place.file == document.place.file for it in start_context.find(observed) for line in it.lines)


def _longest_sections(document: Document) -> list[Line]:
    headings = [number for number, text in enumerate(document.lines) if text.startswith("## ")]
    sizes = {
        start: context.size_of(document.lines[start:end]) for start, end in pairwise([*headings, len(document.lines)])
    }
    whole = context.size_of(document.lines)
    long = sorted((start for start in sizes if 10 * sizes[start] >= whole), key=lambda start: -sizes[start])
    return [Line(document.place_of(start + 1), document.lines[start]) for start in long[:_SECTIONS_SHOWN]]


RULE = Rule(
    find=find,
    watches=catalogue.median_start_context.path,
    is_standing=True,
    phrases={
        "title": "{file} is too long: every session starts with about {tokens:token} of it",
        "counts": "It has {lines:line}. The last {sessions:session} started with a median of {now:token} in all.",
        "example": "{when}: {tokens:token}",
        "note": "In tokens, at four characters each, that is made of: {parts}.{sections}",
        "sections": " The file's longest sections are below.",
        "change": (
            "Move what only some tasks need into files of `.claude/rules/` with `paths`, or into skills. Both are "
            "loaded only when they are needed."
        ),
        "action": "Split {file}",
    },
)
