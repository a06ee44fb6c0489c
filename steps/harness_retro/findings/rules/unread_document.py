"""The instructions order the agent to read a file before it works, and sessions edit without having opened it."""

import posixpath
import re
from collections.abc import Iterator

from harness_retro.checks.counts import Written
from harness_retro.findings import patching
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Line, Proposal, Values
from harness_retro.findings.grouping import EDITING_TOOLS, subject_of_file
from harness_retro.findings.rule import Observed, Rule
from harness_retro.patches.edits import Edit
from harness_retro.transcripts.events import SessionCalls

_ORDER = re.compile(
    r"\b(?:always|must|first|всегда|сначала)\W{1,4}(?:read|(?:про)?чита\w+)\W{1,6}([\w./-]+\.md)\b", re.IGNORECASE
)
# Writing prose is seldom the work that such an order is about.
_PROSE = (".md", ".mdx", ".txt")


def find(observed: Observed) -> Iterator[Proposal]:
    loaded = {it.place.file.lstrip("./") for it in observed.guidance.at_start}
    for path, line in _orders(observed).items():
        if (name := path.lstrip("./")) not in loaded:
            yield from _proposal(path, name, line, observed)


def _orders(observed: Observed) -> dict[str, Line]:
    """By the path of the file to read."""
    lines = observed.guidance.lines_matching(_ORDER, observed.guidance.at_start)
    return {found[1]: it for it in lines if (found := _ORDER.search(it.text))}


def _proposal(path: str, name: str, line: Line, observed: Observed) -> Iterator[Proposal]:
    editing = [it for it in observed.read_calls() if (it.at or "") > (line.place.since or "") and _edits_code(it)]
    unread = [it for it in reversed(editing) if not any(file.endswith(f"/{name}") for file in _files_of(it))]
    if 3 * len(unread) >= len(editing) or subject_of_file(name) in observed.subjects_of("unread-document"):
        values: Values = {"document": Code(path), "file": Code(line.place.file), "editing": len(editing)}
        cases = [Case(it.id, it.at or "") for it in unread]
        edits = _edits(name, line, observed)
        yield Proposal(cases, subject_of_file(name), values, cost=Cost(sessions=len(unread)), lines=[line], edits=edits)


def _edits(name: str, line: Line, observed: Observed) -> list[Edit]:
    """A check, since whether the file is short enough to import is not known here."""
    written: Written = {"before": ["Edit(**)"], "needs": [f"Read(**/{name})"], "source": str(line.place)}
    return patching.adding_a_check(observed, _check_name(name), written, line)


def _check_name(document: str) -> str:
    title = "-".join(re.findall(r"[^\W_]+", posixpath.basename(document).removesuffix(".md").lower()))[:40]
    return f"read-{title}-first"


def checks_of_findings(observed: Observed) -> set[str]:
    """The names of the checks that the patches of this rule's numbered findings add."""
    numbered, names = observed.subjects_of("unread-document"), (path.lstrip("./") for path in _orders(observed))
    return {_check_name(name) for name in names if subject_of_file(name) in numbered} if numbered else set()


def _files_of(session: SessionCalls, tools: tuple[str, ...] = ()) -> Iterator[str]:
    calls = (it for it in session.calls if not tools or it.tool in tools)
    return (file.replace("\\", "/") for it in calls for files in it.paths for file in files)


def _edits_code(session: SessionCalls) -> bool:
    return any(not file.endswith(_PROSE) for file in _files_of(session, EDITING_TOOLS))


RULE = Rule(
    find=find,
    per="session",
    phrases={
        "title": "The agent is told to read {document} first, and often does not",
        "counts": "Of {editing:session} that edited code after the order came in, {count} never opened it.",
        "example": "{when}",
        "change": (
            "An order to read is easily skipped. If the file is short, import it into {file} with `@` and its path. "
            "If not, put its main points into a file of `.claude/rules/` whose `paths` name the code that they govern. "
            "Or have the guard hold back the first edit until the file has been read, as the patch does."
        ),
        "action": "See that the agent has read {document}",
    },
)
