"""Queues what the drafts say and Jira has not been told.

It compares with what was queued before, not with Jira, so a change that people made there is left alone.
"""

import hashlib
import json
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from harness_retro.bridge.agent.params import LONGEST_LINE, PROJECT, is_line
from harness_retro.bridge.agent.rich_text import LONGEST_TEXT, length
from harness_retro.bridge.backlog import Backlog, Item
from harness_retro.bridge.overview import action_of
from harness_retro.bridge.queue import CREATION, Queue
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json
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


@dataclass(frozen=True)
class Change:
    item: str
    key: str | None
    action: str


@dataclass
class Push:
    sql: sqlite3.Connection
    harness: str
    retro: str
    target: JiraSettings
    # The last line of a description.
    source: str
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Of this retro's items that are in Jira already, by number.
    keys: dict[str, str] = field(default_factory=dict)

    def run(self, backlog: Backlog, verdicts: dict[str, str]) -> None:
        strangers = {item.id for item in backlog.items if self._is_another_finding(item)}
        for item in backlog.items:
            if item.id not in strangers:
                self._bring_over(item, is_open=item.id not in backlog.ticked)
        query = "select item from issues where harness = ? order by length(item), item"
        for (number,) in self.sql.execute(query, (self.harness,)).fetchall():
            # In this order, since a closed issue may take no comment.
            if number in verdicts and number not in strangers:
                self._comment(number, verdicts[number])
            if number in backlog.ticked and number not in strangers:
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

    def _bring_over(self, item: Item, is_open: bool) -> None:
        issue, wanted = self._issue(item.id), self._creation(item)
        made = self._last(item.id, "issue")
        if issue and issue["key"]:
            self.keys[item.id] = issue["key"]
        if issue and made and issue["retro"] <= self.retro:
            if is_open and made["state"] == "failed" and json.loads(made["params"]) != wanted:
                self._create(item, wanted)
            else:
                self._update(item, json.loads(made["params"]), wanted)
        elif not issue and is_open:
            self._create(item, wanted)

    def _creation(self, item: Item) -> Json:
        return {
            "project": self.target.project,
            "issue_type": self.target.issue_type,
            "label": self._label(item.id),
            "summary": _summary(item.title),
            "description": f"{shorten(item.text, LONGEST_TEXT)}\n\n{self.source}",
            "duedate": item.due,
        }

    def _create(self, item: Item, params: Json) -> None:
        """It takes the place of a creation that Jira refused, and of all that waited for that."""
        label = self._label(item.id)
        self.sql.execute("delete from commands where issue = ?", (label,))
        row = (label, self.harness, item.id, item.finding, self.retro)
        self.sql.execute("insert or replace into issues values (?, ?, ?, ?, ?, null)", row)
        self._add(item.id, "issue", CREATION, params)

    def _update(self, item: Item, made: Json, wanted: Json) -> None:
        self.sql.execute("update issues set retro = ? where label = ?", (self.retro, self._label(item.id)))
        for name in ("summary", "duedate"):
            last = self._last(item.id, name)
            if (json.loads(last["params"]) if last else made)[name] != wanted[name]:
                self._add(item.id, name, "ensure_fields", {name: wanted[name]})

    def _comment(self, number: str, text: str) -> None:
        # A retro's name may be in any script, and a marker may not.
        digest = hashlib.sha256(f"{self._label(number)} {self.retro}".encode()).hexdigest()
        marker = f"retro-verdict-{digest[:12]}"
        if not self._last(number, marker):
            self._add(number, marker, "ensure_comment", {"marker": marker, "text": text})

    def _close(self, number: str) -> None:
        """Once, so that an issue that people reopen stays open."""
        last, params = self._last(number, "status"), {"status": self.target.done_status}
        if not last or (last["state"] == "failed" and json.loads(last["params"]) != params):
            self._add(number, "status", "ensure_status", params)

    def _add(self, number: str, topic: str, kind: str, params: Json) -> None:
        Queue(self.sql).add(self._label(number), topic, kind, params)
        issue = self._issue(number)
        self.changes.append(Change(number, issue["key"] if issue else None, action_of(kind, params)))

    def _label(self, number: str) -> str:
        return f"retro-{self.harness}-{number}"

    def _issue(self, number: str) -> sqlite3.Row | None:
        return next(self.sql.execute("select * from issues where label = ?", (self._label(number),)), None)

    def _last(self, number: str, topic: str) -> sqlite3.Row | None:
        query = "select * from commands where issue = ? and topic = ? order by place desc limit 1"
        return next(self.sql.execute(query, (self._label(number), topic)), None)


def _summary(title: str) -> str:
    cuts = (shorten(title, limit) for limit in range(LONGEST_LINE, 0, -1))
    return next(cut for cut in cuts if length(cut) <= LONGEST_LINE)
