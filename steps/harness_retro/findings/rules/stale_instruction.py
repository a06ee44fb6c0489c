"""An instruction names a path, a task, a skill or an agent that no longer exists. One finding for each file."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from harness_retro.findings import calls, patching
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Codes, Day, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.grouping import subject_of_file
from harness_retro.findings.rule import Observed, Rule
from harness_retro.harness.contents import DeadReference, Document
from harness_retro.patches.edits import Edit
from harness_retro.transcripts.causes import missing_name

_SHOWN = 4


def find(observed: Observed) -> Iterator[Proposal]:
    by_file = defaultdict[str, dict[str, DeadReference]](dict)
    for it in observed.harness.dead_references:
        by_file[it.place.file].setdefault(_written(it), it)
    for document in observed.guidance.documents:
        if (dead := by_file.get(document.place.file)) and (
            proposal := _proposal(document, list(dead.values()), observed)
        ):
            yield proposal


def _written(reference: DeadReference) -> str:
    return f"{reference.runner} {reference.name}".strip()


def _proposal(document: Document, dead: list[DeadReference], observed: Observed) -> Proposal | None:
    """None for a file that no session has read since it went stale. But disuse must not pass for a cure."""
    subject = subject_of_file(document.place.file)
    since = min(max(it.gone or "", it.place.since or "") for it in dead)
    failed = [
        calls.case_of(mishap, cause.line)
        for mishap, cause in reversed(observed.failures)
        if mishap.at > since and (name := missing_name(cause))
        if any(name.rstrip("/").endswith(it.name.rstrip("/")) for it in dead)
    ]
    misled = _readers(document, observed) & {it.id for it in observed.sessions if (it.at or "") > since}
    if not (failed or misled or document.loading == "at-start" or subject in observed.subjects_of("stale-instruction")):
        return None
    text = "\n".join(document.lines)
    # What the file names already has not taken the place of anything.
    successors = [it for it in dead if it.instead and not re.search(rf"{re.escape(it.instead)}(?![\w./-])", text)]
    moved, gone = next(iter(successors), None), max(it.gone or "" for it in dead)
    values: Values = {
        "file": Code(document.place.file),
        "names": Codes(list(map(_written, dead[:_SHOWN]))),
        "day": Day(gone) if gone else Text(""),
        "removed": Phrase("removed") if gone else Text(""),
        "old": Code(moved.name if moved else ""),
        "new": Code(moved.instead if moved else ""),
        "hint": Phrase("hint") if moved else Text(""),
    }
    lines = [
        Line(it.place, document.lines[it.place.line - 1]) for it in {it.place: it for it in dead[:_SHOWN]}.values()
    ]
    cases = [*(replace(it, count=0) for it in failed), Case(count=len(dead))]
    cost = Cost(failed_calls=len(failed), sessions=len(misled))
    return Proposal(cases, subject, values, cost=cost, lines=lines, edits=_edits(document, successors, observed))


def _edits(document: Document, moved: list[DeadReference], observed: Observed) -> list[Edit]:
    """For every line that names one of them. A line with two gets only the first, and the other at the next run."""
    successors = {it.name: it.instead for it in moved}
    dead = (it for it in observed.harness.dead_references if it.place.file == document.place.file)
    by_line = {it.place: it.name for it in reversed(list(dead)) if it.name in successors}
    lines = ((observed.guidance.line_at(place), name) for place, name in reversed(by_line.items()))
    return [edit for line, name in lines for edit in patching.replacing(line, name, successors[name])]


def _readers(document: Document, observed: Observed) -> set[str]:
    """The sessions that are known to have been given the document."""
    if document.loading == "at-start":
        return {it.id for it in observed.sessions}
    if document.kind == "agent":
        return {it.session for it in observed.highlights.launches if it.type == document.name}
    if document.kind == "instructions":
        loads = (it for it in observed.highlights.loads if it.kind == "instructions")
        return {it.session for it in loads if it.names.replace("\\", "/").endswith(f"/{document.place.file}")}
    return {it.id for it in observed.sessions if document.name in it.skills}


RULE = Rule(
    find=find,
    is_standing=True,
    per=None,
    phrases={
        "title": "{file} is out of date: it names {names}",
        "counts": "The agent is sent to what the repository does not have.{removed}",
        "removed": " It was removed on {day}.",
        "example": "{when}, {call}",
        "change": "Correct or delete these lines.{hint}",
        "hint": " {old} seems to be {new} now.",
        "action": "Bring {file} up to date",
    },
)
