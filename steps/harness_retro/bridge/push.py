"""`bridge push`: queues a command for whatever the drafts say that Jira has not been told yet.

It compares with what was queued before, not with Jira, so a change that people made there is left alone.
"""

import hashlib
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from harness_retro.bridge.agent.params import LONGEST_LINE, PROJECT, is_line
from harness_retro.bridge.agent.rich_text import LONGEST_TEXT, length
from harness_retro.bridge.backlog import Backlog, Item
from harness_retro.bridge.commands import Comment, FieldChange, NewIssue, Params, StatusChange, params_from
from harness_retro.bridge.queue import Queue
from harness_retro.core.errors import BadInputError
from harness_retro.core.settings import Settings
from harness_retro.core.text import shorten


class JiraSettings(Struct, frozen=True):
    """Where in Jira a harness's issues go."""

    project: str
    issue_type: str
    done_status: str


def choose_target(settings: Settings, users_settings: Settings, users_file: Path) -> JiraSettings:
    """The agent writes with the user's credentials, so a harness chooses only among the projects that they name."""
    given = settings.get("jira", JiraSettings)
    target = JiraSettings(given.project.strip().upper(), given.issue_type.strip(), given.done_status.strip())
    if not target.project:
        raise BadInputError(f"no Jira project is set; add `jira: {{project: KEY}}` to {users_file}.")
    if not PROJECT.fullmatch(target.project):
        raise BadInputError(f"the setting jira.project cannot be '{given.project.strip()}'; use a key, such as AURORA.")
    allowed = [users_settings.get("jira.project", str), *users_settings.get("bridge.projects", list[str])]
    if target.project not in (project.strip().upper() for project in allowed):
        raise BadInputError(
            f"the harness's settings name the Jira project {target.project}, and yours do not; "
            f"to allow it, add `bridge: {{projects: [{target.project}]}}` to {users_file}."
        )
    for name, text in (("issue_type", target.issue_type), ("done_status", target.done_status)):
        if not is_line(text):
            raise BadInputError(f"the setting jira.{name} must be a name as Jira shows it; mend it or leave it out.")
    return target


class _Queued(Struct, frozen=True):
    """A command of an earlier push."""

    params: Params
    has_failed: bool


class Change(Struct, frozen=True):
    """A command of this push, as it is shown to the user."""

    item: str
    key: str | None
    action: str


@dataclass
class Push:
    sql: sqlite3.Connection
    harness: str
    retro: str
    target: JiraSettings
    # The line that ends each description, and names the retro.
    source: str
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The Jira keys of this retro's items that are there already, by number.
    keys: dict[str, str] = field(default_factory=dict)

    def run(self, backlog: Backlog, verdicts: dict[str, str]) -> None:
        left_out = {item.id for item in backlog.items if self._is_another_finding(item)}
        for item in backlog.items:
            if item.id not in left_out:
                self._create_or_update(item, is_open=item.id not in backlog.ticked)
        query = "select item from issues where harness = ? order by length(item), item"
        for (number,) in self.sql.execute(query, (self.harness,)).fetchall():
            # The comment comes first, since a closed issue may take none.
            if number in verdicts and number not in left_out:
                self._comment(number, verdicts[number])
            if number in backlog.ticked and number not in left_out:
                self._close(number)

    def _is_another_finding(self, item: Item) -> bool:
        """Two branches that were drafted apart may give one number to two findings."""
        issue = self._issue(item.id)
        if not (issue and issue["finding"] and item.finding and issue["finding"] != item.finding):
            return False
        self.warnings.append(
            f"{item.id} is left out: the retro {issue['retro']} pushed another finding under that number; "
            "give this one a new number."
        )
        return True

    def _create_or_update(self, item: Item, is_open: bool) -> None:
        issue, wanted = self._issue(item.id), self._new_issue(item)
        creation = self._last(item.id, "issue")
        if issue and issue["key"]:
            self.keys[item.id] = issue["key"]
        # An older retro never undoes what a later one has pushed.
        if issue and creation and issue["retro"] <= self.retro:
            if is_open and creation.has_failed and creation.params != wanted:
                self._create(item, wanted)
            else:
                self._update(item, creation, wanted)
        elif not issue and is_open:
            self._create(item, wanted)

    def _new_issue(self, item: Item) -> NewIssue:
        return NewIssue(
            project=self.target.project,
            issue_type=self.target.issue_type,
            label=self._label(item.id),
            summary=_fit_title(item.title),
            description=f"{shorten(item.text, LONGEST_TEXT)}\n\n{self.source}",
            duedate=item.due,
        )

    def _create(self, item: Item, issue: NewIssue) -> None:
        """Replaces any creation that Jira refused, and the commands that were waiting for it."""
        self.sql.execute("delete from commands where issue = ?", (issue.label,))
        row = (issue.label, self.harness, item.id, item.finding, self.retro)
        self.sql.execute("insert or replace into issues values (?, ?, ?, ?, ?, null)", row)
        self._add(item.id, "issue", issue)

    def _update(self, item: Item, creation: _Queued, wanted: NewIssue) -> None:
        self.sql.execute("update issues set retro = ? where label = ?", (self.retro, wanted.label))
        changes = {"summary": FieldChange(summary=wanted.summary), "duedate": FieldChange(duedate=wanted.duedate)}
        for name, change in changes.items():
            last = self._last(item.id, name) or creation
            if getattr(last.params, name) != getattr(change, name):
                self._add(item.id, name, change)

    def _comment(self, number: str, text: str) -> None:
        # Hashed, because a retro's name may be in any script and a marker must be ASCII.
        digest = hashlib.sha256(f"{self._label(number)} {self.retro}".encode()).hexdigest()
        marker = f"retro-verdict-{digest[:12]}"
        if not self._last(number, marker):
            self._add(number, marker, Comment(marker, text))

    def _close(self, number: str) -> None:
        """Only once, so that an issue that people reopen stays open."""
        last, change = self._last(number, "status"), StatusChange(self.target.done_status)
        if not last or (last.has_failed and last.params != change):
            self._add(number, "status", change)

    def _add(self, number: str, topic: str, params: Params) -> None:
        Queue(self.sql).add(self._label(number), topic, params)
        issue = self._issue(number)
        self.changes.append(Change(number, issue["key"] if issue else None, params.in_words()))

    def _label(self, number: str) -> str:
        return f"retro-{self.harness}-{number}"

    def _issue(self, number: str) -> sqlite3.Row | None:
        return next(self.sql.execute("select * from issues where label = ?", (self._label(number),)), None)

    def _last(self, number: str, topic: str) -> _Queued | None:
        query = "select * from commands where issue = ? and topic = ? order by place desc limit 1"
        row = self.sql.execute(query, (self._label(number), topic)).fetchone()
        return _Queued(params_from(row["type"], row["params"]), row["state"] == "failed") if row else None


def _fit_title(title: str) -> str:
    """Cut to Jira's limit, which counts UTF-16 units."""
    cuts = (shorten(title, limit) for limit in range(LONGEST_LINE, 0, -1))
    return next(cut for cut in cuts if length(cut) <= LONGEST_LINE)
