"""`bridge push`: queues a command for whatever the drafts say that Jira has not been told yet.

It compares with what was queued before, not with Jira, so a change that people made there is left alone.
"""

import hashlib
import sqlite3
from dataclasses import dataclass, field

from msgspec import Struct

from harness_retro.bridge.agent.rich_text import LONGEST_TEXT
from harness_retro.bridge.backlog import Backlog, Item
from harness_retro.bridge.commands import Comment, FieldChange, NewIssue, Params, StatusChange, params_from
from harness_retro.bridge.entries import Entry
from harness_retro.bridge.queue import Queue
from harness_retro.bridge.sightings import read_sightings, remember
from harness_retro.bridge.target import JiraSettings
from harness_retro.core.text import shorten


class _Queued(Struct, frozen=True):
    """A command of an earlier push."""

    id: str
    params: Params
    state: str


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
    # The ids of the dismissed creations of this retro's items, by number.
    dismissed: dict[str, str] = field(default_factory=dict)

    def run(self, backlog: Backlog, verdicts: dict[str, str]) -> None:
        for item in backlog.items:
            self._create_or_update(item, backlog)
        query = "select item from issues where harness = ? order by length(item), item"
        for (number,) in self.sql.execute(query, (self.harness,)).fetchall():
            if self._dismissed_creation(number):
                continue
            # The comment comes first, since a closed issue may take none.
            if number in verdicts and number in backlog.judged:
                self._comment(number, verdicts[number], backlog.lost)
            elif number in verdicts:
                self.warnings.append(
                    f"the verdict on {number} is left out: it may be on another finding than the one that was pushed "
                    "under that number; give the other a new number in every draft, and run the retro again."
                )
            if number in backlog.ticked:
                self._close(number)
        remember(self.sql, self.harness, backlog.seen, backlog.retros)
        self.warnings += (self._why_left_out(it, backlog.former_numbers.get(it.number)) for it in backlog.left_out)

    def _why_left_out(self, entry: Entry, former_number: str | None) -> str:
        number, issue = entry.number, self._issue(entry.number)
        if former_number:
            return (
                f"{entry.boxes[0].place}: {number} is left out: it was pushed as {former_number}, and {number} is "
                "another item's issue. Give it its old number back; gaps in the numbers do no harm."
            )
        pushed = [it for it in read_sightings(self.sql, self.harness) if it.number == number and it.is_pushed]
        if not (issue and pushed):
            return f"{entry.boxes[0].place}: {number} is left out: two items have that number; give this one a new one."
        title = next((it.title for it in reversed(pushed) if it.title), number)
        known_as = f"“{title}”, {issue['key']}" if issue["key"] else f"“{title}”"
        if_same = "" if entry.key else " If it is the same item, push it once with that title, and then change it."
        return (
            f"{entry.boxes[0].place}: {number} is left out: the retro {issue['retro']} pushed another item under that "
            f"number ({known_as}). Give this one an unused number in every draft that has it, and push again.{if_same}"
        )

    def _create_or_update(self, item: Item, backlog: Backlog) -> None:
        issue, wanted, is_open = self._issue(item.id), self._new_issue(item), item.id not in backlog.ticked
        creation = self._last(item.id, "issue")
        if issue and issue["key"]:
            self.keys[item.id] = issue["key"]
        if command_id := self._dismissed_creation(item.id):
            self.dismissed[item.id] = command_id
        elif issue and creation and creation.state != "failed" and issue["retro"] in item.twins:
            if item.due and item.due != getattr((self._last(item.id, "duedate") or creation).params, "duedate", None):
                self.warnings.append(f"{item.id} has its due date from the retro {issue['retro']}; change it there.")
        # An older retro never undoes what a later one has pushed, unless it is that one under a new name.
        elif issue and creation and (issue["retro"] <= self.retro or issue["retro"] in backlog.lost):
            if is_open and creation.state == "failed" and creation.params != wanted:
                self._create(item, wanted)
            else:
                self._apply_settings(item.id)
                self._update(item, creation, wanted)
        elif not issue and is_open:
            self._create(item, wanted)

    def _dismissed_creation(self, number: str) -> str | None:
        creation = self._last(number, "issue")
        return creation.id if creation and creation.state == "dismissed" else None

    def _apply_settings(self, number: str) -> None:
        for params in Queue(self.sql).rewrite_unsent(self._label(number), self.target.applied_to):
            self._note(number, params)

    def _new_issue(self, item: Item) -> NewIssue:
        return NewIssue(
            project=self.target.project,
            issue_type=self.target.issue_type,
            label=self._label(item.id),
            summary=item.title,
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

    def _comment(self, number: str, text: str, lost_retros: set[str]) -> None:
        """The same words from a retro that is gone show that this is that retro under a new name."""
        for name in lost_retros:
            said = self._last(number, marker := self._marker(number, name))
            if said and said.params == Comment(marker, text.replace(self.retro, name)):
                return
        if not self._last(number, marker := self._marker(number, self.retro)):
            self._add(number, marker, Comment(marker, text))

    def _marker(self, number: str, retro: str) -> str:
        # Hashed, because a retro's name may be in any script and a marker must be ASCII.
        digest = hashlib.sha256(f"{self._label(number)} {retro}".encode()).hexdigest()
        return f"retro-verdict-{digest[:12]}"

    def _close(self, number: str) -> None:
        """Only once, so that an issue that people reopen stays open."""
        self._apply_settings(number)
        last, change = self._last(number, "status"), StatusChange(self.target.done_status)
        if not last or (last.state == "failed" and last.params != change):
            self._add(number, "status", change)

    def _add(self, number: str, topic: str, params: Params) -> None:
        Queue(self.sql).add(self._label(number), topic, params)
        self._note(number, params)

    def _note(self, number: str, params: Params) -> None:
        issue = self._issue(number)
        self.changes.append(Change(number, issue["key"] if issue else None, params.in_words()))

    def _label(self, number: str) -> str:
        return f"retro-{self.harness}-{number}"

    def _issue(self, number: str) -> sqlite3.Row | None:
        return next(self.sql.execute("select * from issues where label = ?", (self._label(number),)), None)

    def _last(self, number: str, topic: str) -> _Queued | None:
        query = "select * from commands where issue = ? and topic = ? order by place desc limit 1"
        row = self.sql.execute(query, (self._label(number), topic)).fetchone()
        return _Queued(row["id"], params_from(row["type"], row["params"]), row["state"]) if row else None
