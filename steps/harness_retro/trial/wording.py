"""A trial's report for the terminal: by what stops a call, and under that by the kind of call."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from harness_retro.checks.check import Check
from harness_retro.core import paths
from harness_retro.core.text import counted, one_line, shorten
from harness_retro.findings.calls import command_name, part_with
from harness_retro.hooks.export import action_of
from harness_retro.trial.report import Report, Row

_KINDS_SHOWN, _EXAMPLES, _WIDTH = 6, 2, 100
_TITLES = {
    "newly_blocked": "Newly blocked",
    "newly_allowed": "Newly allowed",
    "softened": "Now asked about, and no longer refused",
    "newly_approved": "Now run without a question",
    "no_longer_approved": "No longer run without a question",
}
_OUTCOMES = {
    "ok": "succeeded",
    "failed": "failed",
    "failed-unflagged": "failed",
    "refused-by-hook": "refused by a hook",
    "denied-by-rule": "denied by a rule",
    "denied-by-classifier": "denied by the classifier",
    "denied-by-owner": "denied by you",
    "cancelled": "cancelled",
    "unanswered": "unanswered",
}
_REASONS = {
    "cut": "Cut",
    "redacted": "Redacted",
    "files": "Dependent on files",
    "handler": "Not replayable",
    "timeout": "Given up",
}


class Wording:
    def __init__(self, report: Report, with_subcommands: Collection[str], checks: Iterable[Check]) -> None:
        self._report, self._with_subcommands = report, with_subcommands
        self._patterns = {f"the check {it.name}": " ".join(pattern.written for pattern in it.calls) for it in checks}

    def lines(self) -> Iterator[str]:
        report = self._report
        for kind, title in _TITLES.items():
            if rows := getattr(report, kind):
                yield from ("", f"{title}: {_count(rows)}")
                for cause, group in _largest_first(rows, _cause):
                    yield from self._group(cause, group)
        yield from self._not_judged()
        for it in report.hook_failures:
            where = "" if it.side is None else f" in {it.side}" if it.side != report.base else f" at {it.side}"
            yield from ("", f"{it.hook} fails{where} on {counted(len(it.ids), 'call')}, such as {it.ids[0]}:")
            yield f"  {it.message}"
        yield from ("", *(f"note: {note}" for note in report.notes), self._summary())

    def _group(self, cause: str, rows: list[Row]) -> Iterator[str]:
        yield f"  {cause}: {counted(len(rows), 'call')}. At the time: {_endings(rows)}."
        for message, _ in Counter(row.message for row in rows if row.message).most_common(1):
            yield f"    {shorten(message, 2 * _WIDTH)}"
        kinds = _largest_first(rows, self._kind_of)
        for kind, group in kinds[:_KINDS_SHOWN]:
            yield f"    {len(group):>5,}  {kind}"
            yield from (f"             {example}" for example in self._examples(group))
        if rest := kinds[_KINDS_SHOWN:]:
            yield f"    {sum(len(group) for _, group in rest):>5,}  of {counted(len(rest), 'other kind')}"

    def _not_judged(self) -> Iterator[str]:
        if rows := self._report.not_judged:
            yield from ("", f"Not judged: {_count(rows)}")
        # A hook's own words follow the colon, and may differ from call to call.
        for _, group in _largest_first(rows, lambda row: (row.message or "").partition(": ")[0]):
            yield f"  {_REASONS[group[0].reason or '']}, {counted(len(group), 'call')}: {group[0].message}."
            yield from (f"             {example}" for example in self._examples(group))

    def _summary(self) -> str:
        report = self._report
        counts = [f"{len(report.newly_blocked):,} newly blocked", f"{len(report.newly_allowed):,} newly allowed"]
        counts += [f"{report.still_blocked:,} blocked either way"] if report.still_blocked else []
        counts += [f"{len(report.not_judged):,} not judged"] if report.not_judged else []
        reach = f"The change can affect {report.replayed:,} of {counted(report.calls, 'call')}"
        has_rows = any(getattr(report, kind) for kind in (*_TITLES, "not_judged"))
        hint = "\n`harness-retro show ID` shows a call in its place, and --json lists them all." * has_rows
        return f"{reach}: {', '.join(counts)}.{hint}"

    def _kind_of(self, row: Row) -> str:
        """A shell call's program, else a file's folder, else the tool alone."""
        if path := _path_of(row):
            folder, _, name = self._from_the_project(path).rpartition("/")
            return shorten(one_line(f"{row.tool}: {f'{folder}/' if folder else name}"), _WIDTH)
        line = self._telling_part(row)
        return (
            shorten(one_line(f"{row.tool}: {command_name(line, self._with_subcommands)}"), _WIDTH) if line else row.tool
        )

    def _examples(self, rows: list[Row]) -> list[str]:
        """The newest that differ from each other."""
        by_text: dict[str, str] = {}
        for row in reversed(rows):
            text = (
                self._from_the_project(_path_of(row))
                or self._telling_part(row)
                or str(row.input.get("description") or "")
            )
            by_text.setdefault(shorten(one_line(text or action_of(row.tool, row.input).subject), _WIDTH), row.id)
        return [f"{one_line(call)}  {text}" for text, call in list(by_text.items())[:_EXAMPLES]]

    def _telling_part(self, row: Row) -> str:
        """Of a long shell line, the part from the command that the rule or the check names."""
        line = row.input.get("command")
        if not isinstance(line, str):
            return ""
        rules = self._patterns.get(row.by or "", row.by or "")
        starts = (it.strip() for it in re.findall(r"(?:Bash|PowerShell)\(([^*:)]+)", rules))
        return part_with(next((it for it in starts if it in line), ""), line)

    def _from_the_project(self, path: str) -> str:
        inside = paths.relative(path, self._report.project) if path else None
        return (path[-len(inside) :] if inside else path).replace("\\", "/")


def _path_of(row: Row) -> str:
    return str(row.input.get("file_path") or row.input.get("notebook_path") or "")


def _cause(row: Row) -> str:
    verbs = {"deny": "Refused", "ask": "Asked about"}
    if row.after in verbs:
        return f"{verbs[row.after]} by {row.by}"
    return f"No longer {verbs[row.before].lower()} by {row.by}" if row.before in verbs else f"By {row.by}"


def _count(rows: list[Row]) -> str:
    return f"{counted(len(rows), 'call')} in {counted(len({row.session for row in rows}), 'session')}"


def _endings(rows: list[Row]) -> str:
    return ", ".join(f"{count:,} {how}" for how, count in Counter(_OUTCOMES[row.outcome] for row in rows).most_common())


def _largest_first(rows: Iterable[Row], key: Callable[[Row], str]) -> list[tuple[str, list[Row]]]:
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return sorted(groups.items(), key=lambda it: -len(it[1]))
