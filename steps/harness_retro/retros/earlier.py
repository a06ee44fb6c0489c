"""What the project's earlier retros leave to this one: metrics, open backlog items, and findings to look at again."""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from textwrap import dedent

from msgspec import Struct

from harness_retro.core.period import moment_of
from harness_retro.measures.metrics_file import Direction, MetricsFile
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos import git
from harness_retro.retros import outline
from harness_retro.retros.document import Document, read_any_draft, self_contained
from harness_retro.retros.history import ProjectRetros
from harness_retro.retros.outline import BacklogItem


class EarlierFinding(Struct, frozen=True):
    """As its draft has it, with the owner's edits."""

    id: str
    title: str
    key: str | None
    watch: str | None
    direction: Direction
    # The name of the draft that it stands in.
    retro: str
    # Whether all its backlog items are ticked; None if it has none.
    is_done: bool | None


class Commit(Struct, frozen=True):
    hash: str
    at: str
    subject: str


class EarlierRetros(Struct, frozen=True):
    # The kept metrics by the retro's name, oldest first. The table compares this retro with the last of them.
    metrics: dict[str, MetricsFile] = {}
    # The file name of that retro's draft, if it has one.
    compared_draft: str | None = None
    # The retro whose backlog and findings carry over; None for a project's first.
    last_drafted: str | None = None
    # As Markdown, the way they were written.
    open_items: list[str] = []
    findings: list[EarlierFinding] = []
    # These two are by a finding's id.
    commits: dict[str, list[Commit]] = {}
    jira_keys: dict[str, str] = {}
    # Older findings whose items were deleted, not ticked. They get no verdict, and no new item if they are seen again.
    declined: list[EarlierFinding] = []

    @property
    def numbered(self) -> list[EarlierFinding]:
        """The findings whose numbers still hold for their keys."""
        return self.declined + self.findings

    @property
    def compared(self) -> str | None:
        return next(reversed(self.metrics), None)

    @property
    def compared_metrics(self) -> MetricsFile | None:
        return self.metrics[self.compared] if self.compared else None

    def baseline_of(self, finding: EarlierFinding) -> str | None:
        """The retro that raised it. A dated note with no metrics goes by the retro before it, else the one after."""
        before = [name for name in self.metrics if name <= finding.retro]
        return before[-1] if before else next(iter(self.metrics), None)


def read_earlier(retros: ProjectRetros) -> EarlierRetros:
    """Items and findings carry over from the last retro with metrics and any dated notes after it.

    If that retro has no draft, or none has metrics, they come from the last draft.
    """
    if not retros.drafts:
        return EarlierRetros(retros.metrics)
    names, compared = [path.stem for path in retros.drafts], next(reversed(retros.metrics), "")
    first = names.index(compared) if compared in names else len(names) - 1
    drafts = [read_any_draft(path) for path in retros.drafts]
    older, latest = drafts[:first], drafts[first:]
    recent = [(draft, item) for draft in latest for item in outline.backlog(draft)]
    past = [outline.backlog(draft) for draft in older]
    ticked = {item.text for items in past for item in items if item.is_done and item.id}
    ticked |= {item.text for _, item in recent if item.is_done}
    open_items = {
        item.text: f"- [{item.mark}] {item.text}{_continuation(draft.lines[item.start : item.end])}"
        for draft, item in recent
        if item.text not in ticked
    }

    is_done = _done_by_number([[item for _, item in recent]], ticked)
    written = _written(dict(zip(names, drafts, strict=True)), is_done)
    current = {finding.id for draft in latest for finding in outline.findings(draft)}
    findings = [it for it in written if it.id in is_done or it.id in current]
    declined = _declined(written, findings, _done_by_number(past, ticked))
    compared_draft = retros.drafts[first].name if compared in names else None
    carried = list(open_items.values())
    return EarlierRetros(retros.metrics, compared_draft, names[first], carried, findings, declined=declined)


def _written(drafts: dict[str, Document], is_done: dict[str, bool]) -> list[EarlierFinding]:
    """The findings of all the drafts, by number."""
    # Newest first, so that the draft in which a number first stood is the one that remains.
    found = {
        it.id: EarlierFinding(it.id, it.title, it.key, it.watch, it.direction, name, is_done.get(it.id))
        for name, draft in reversed(drafts.items())
        for it in outline.findings(draft)
    }
    return sorted(found.values(), key=lambda it: outline.number_of(it.id))


def _done_by_number(backlogs: list[list[BacklogItem]], ticked: set[str]) -> dict[str, bool]:
    """Whether a number's items are all ticked, in the last backlog that has any."""
    is_done: dict[str, bool] = {}
    for items in backlogs:
        still_open = {item.id for item in items if item.text not in ticked}
        is_done |= {item.id: item.id not in still_open for item in items if item.id}
    return is_done


def _declined(
    written: list[EarlierFinding], followed: list[EarlierFinding], was_done: dict[str, bool]
) -> list[EarlierFinding]:
    """The newest finding of each key, if it has left the backlog without a tick."""
    newest = {it.key: it for it in sorted(written, key=lambda it: it.retro)}
    passed_over = {None, *(it.key for it in followed)}
    return [it for key, it in newest.items() if key not in passed_over and not was_done.get(it.id)]


def _continuation(item_lines: list[str]) -> str:
    return "".join(f"\n{line}" for line in self_contained(dedent("\n".join(item_lines)).split("\n")[1:]))


def commits_naming(
    findings: Collection[EarlierFinding], harness: Path, retros: Path, end: datetime, redact: Redactor
) -> dict[str, list[Commit]]:
    """From the oldest finding's day to `end`. A commit of nothing but the retros' own files changed no harness."""
    if not findings:
        return {}
    ids, first_day = {it.id for it in findings}, date.fromisoformat(min(it.retro for it in findings)[:10])
    # A day early, since the day began at another time in each zone.
    since = f"--since={first_day - timedelta(days=1)}T00:00:00Z"
    others = ("--", ".", f":(exclude,literal){retros.relative_to(harness).as_posix()}")
    log = git.ask(harness, "log", "-z", "--reverse", "-i", "--grep=RT-", "--format=%h %ct %B", since, *others)
    found: dict[str, list[Commit]] = {}
    for entry in filter(None, (log or "").split("\0")):
        short, seconds, message = entry.split(" ", 2)
        if int(seconds or 0) < end.timestamp():
            at = moment_of(datetime.fromtimestamp(int(seconds or 0), UTC))
            for finding in sorted(outline.ids_in(message) & ids):
                found.setdefault(finding, []).append(Commit(short, at, redact(message).partition("\n")[0]))
    return found
