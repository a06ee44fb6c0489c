"""Instructions or skills were written for the agent, and the client never loads them. One finding for each cause."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings import patching
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Codes, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.harness.contents import Unloaded
from harness_retro.patches.edits import AddImport, Edit

_SHOWN = 4


def find(observed: Observed) -> Iterator[Proposal]:
    yield from _misplaced(observed)
    yield from _too_new(observed)


def _too_new(observed: Observed) -> Iterator[Proposal]:
    """A file that only a later client than the latest session's loads."""
    clients = [it for it in observed.highlights.loads if it.kind == "client"]
    if not clients:
        return
    latest = max(clients, key=lambda it: it.at).names
    for document in observed.guidance.at_start:
        if _version(latest) < _version(document.least_client) and not document.imported_at:
            values: Values = {
                "names": Codes([document.place.file]),
                "import": Code(f"@{document.place.file}"),
                "client": Text(latest),
                "least": Text(document.least_client),
            }
            cost = Cost(sessions=observed.recency.sessions_since(document.place.since or ""))
            edits = _importing(document.place.file, observed)
            yield Proposal(
                [Case()], "old-client", values, "old-client", cost=cost, lines=[Line(document.place)], edits=edits
            )
            return


def _version(text: str) -> list[int]:
    return list(map(int, re.findall(r"[0-9]{1,9}", text)[:3]))


def _misplaced(observed: Observed) -> Iterator[Proposal]:
    listings = observed.skill_listings
    groups = defaultdict[str, list[Unloaded]](list)
    for it in observed.harness.unloaded:
        # What a session was seen to have outranks what the files suggest: a link to it may be git-ignored.
        is_offered = it.name in observed.offered_skills and it.why != "no-description"
        if not is_offered and (not it.is_in_doubt or (it.name and listings)):
            groups[it.why].append(it)
    for why, group in groups.items():
        group.sort(key=lambda it: it.mentioned_at is None)
        first, since = group[0], min(it.place.since or "" for it in group)
        lacking = (
            sum(it.at > (first.place.since or "") and first.name not in it.names.split("\n") for it in listings)
            if first.name
            else 0
        )
        values: Values = {
            "names": Codes([it.name or it.place.file for it in group[:_SHOWN]]),
            "file": Code(first.place.file),
            "import": Code(f"@{first.place.file}"),
            "instead": Code(
                first.instead.removesuffix("/SKILL.md") if why == "outside-skills-folder" else first.instead
            ),
            "name": Code(first.name),
            "listings": lacking,
            "seen": Phrase("seen") if lacking else Text(""),
        }
        lines = [Line(it.place) for it in group[:_SHOWN]]
        lines += [observed.guidance.line_at(first.mentioned_at)] if first.mentioned_at else []
        # A skill in another tool's folder, of which no instruction speaks, may be meant for that tool alone.
        is_relied_on = why != "outside-skills-folder" or first.mentioned_at
        cost = Cost(sessions=observed.recency.sessions_since(since) if is_relied_on else 0)
        edits = _importing(first.place.file, observed) if why == "not-imported" else []
        yield Proposal([Case(count=len(group))], why, values, why, cost=cost, lines=lines, edits=edits)


def _importing(imported: str, observed: Observed) -> list[Edit]:
    """Into the CLAUDE.md beside it, unless the project keeps its own in `.claude/`."""
    folder, name = posixpath.split(imported)
    file = posixpath.join(folder, "CLAUDE.md")
    if not folder and observed.guidance.main_file == ".claude/CLAUDE.md":
        file, name = observed.guidance.main_file, f"../{name}"
    premises = [*patching.resting_on_file(observed, imported), *patching.resting_on_file(observed, file)]
    return [*premises, AddImport(file=file, imported=name)]


RULE = Rule(
    find=find,
    is_standing=True,
    per=None,
    phrases={
        "title": "The client never loads {names}",
        "counts": "Its name or its folder is not one that the client looks for. This holds for {count:file}.{seen}",
        "seen": " {name} is missing from the list of skills that {listings:session} got.",
        "change": "Move {file} to {instead}.",
        "action": "Have the client load {names}",
        "counts/not-imported": (
            "Where there is a `CLAUDE.md` the client reads only that and what it imports. To mention a file does not "
            "import it, so the agent sees it only if it happens to open it."
        ),
        "change/not-imported": "Add the line {import} to `CLAUDE.md`, outside any code span.",
        "counts/outside-skills-folder": (
            "The client looks for skills in `.claude/skills`, and nothing leads from there to {count:skill}.{seen}"
        ),
        "change/outside-skills-folder": (
            "Add a link such as {instead} for each, or make `.claude/skills` a link to their folder."
        ),
        "counts/old-client": (
            "There is no `CLAUDE.md`, and the client reads this file in its place only from version {least} on. The "
            "latest session ran {client}."
        ),
        "change/old-client": "Add a `CLAUDE.md` with the one line {import}, which every version loads.",
        "counts/paths-match-nothing": "The `paths` of {count:rule} match no file of the repository.",
        "change/paths-match-nothing": "Correct the `paths` in {file}, or delete the rule.",
        "counts/no-description": (
            "The client passes over an agent that has no `description`. This holds for {count:file}."
        ),
        "change/no-description": "Give {file} front matter with a `name` and a `description`.",
    },
)
