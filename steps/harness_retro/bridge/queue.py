"""The hub's queue of commands for Jira. Each public method is meant to run inside one transaction.

    waiting -> queued -> claimed -> done, failed or uncertain
    failed or uncertain -> dismissed
    failed, uncertain or dismissed -> waiting, by a retry

Of one issue's commands at most one is `queued` or `claimed`, and the rest are `waiting` behind it. So a claim takes
the first queued row, however long the queue is.
"""

import secrets
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from harness_retro.bridge.agent.params import KEY
from harness_retro.bridge.commands import Command, NewIssue, Params, Report, Trouble, params_from, to_stored
from harness_retro.core.errors import BadInputError

# How often a command is handed out before it counts as failed.
DELIVERIES = 3
# A command can be taken back from an agent that is silent this long. By then any write of its shows in Jira's search.
SILENCE_SECONDS = 600
# Seconds. An idle agent asks more often than this, and not every call needs a write to the disk.
_HEARD_STEP = 15
# True for a command that a later one for the same issue and topic has replaced.
IS_SUPERSEDED = """exists (select 1 from commands later
    where later.issue = commands.issue and later.topic = commands.topic and later.place > commands.place)"""
IS_FAILED = f"state = 'failed' and not {IS_SUPERSEDED}"
# True for a command that is still to be carried out. One that waits for a dismissed creation is not.
IS_PENDING = """(state in ('claimed', 'queued') or state = 'waiting' and not exists (select 1 from commands creation
    where creation.issue = commands.issue and creation.state = 'dismissed' and creation.type = 'ensure_issue'))"""


@dataclass(frozen=True)
class Queue:
    sql: sqlite3.Connection

    def add(self, issue: str, topic: str, params: Params) -> str:
        """Commands for one `issue`, named by its label, keep their order. `topic` is the part of it that this sets."""
        command_id = _new_id()
        self.sql.execute(
            "insert into commands (id, issue, topic, type, params, state, changed_at) values (?, ?, ?, ?, ?, ?, ?)",
            (command_id, issue, topic, params.TYPE, to_stored(params), "waiting", time.time()),
        )
        self._advance(issue)
        return command_id

    def claim(self, agent: str, pause: float) -> Command | None:
        """The agent's next command. One that it holds already is sent again: it asks only if our reply was lost."""
        self._note_heard(agent)
        row = self._row("state = 'claimed' and agent = ?", agent)
        if row and row["deliveries"] >= DELIVERIES:
            self._end(row, "failed", error=f"it was sent {DELIVERIES} times and never reached the agent {agent}")
            row = None
        if not (row := row or self._row("state = 'queued' order by place")):
            return None
        pause = pause if row["pause"] is None else row["pause"]
        self._set(row, state="claimed", agent=agent, deliveries=row["deliveries"] + 1, pause=pause)
        return self.look_up(row["id"], agent)

    def look_up(self, command_id: str, agent: str) -> Command | None:
        """The command, if that agent holds it."""
        if not (row := self._row("id = ? and state = 'claimed' and agent = ?", command_id, agent)):
            return None
        self._note_heard(agent)
        params = params_from(row["type"], row["params"])
        issue = self.sql.execute("select key from issues where label = ?", (row["issue"],)).fetchone()
        if issue and not isinstance(params, NewIssue):
            params = replace(params, key=issue["key"])
        return Command(row["id"], params.TYPE, params, row["pause"])

    def record(self, command_id: str, agent: str, report: Report) -> bool:
        """Whether the report was taken: only the first one counts, and only from the agent that holds the command."""
        self._note_heard(agent)
        if not (row := self._row("id = ? and agent = ? and report is null", command_id, agent)):
            return False
        if isinstance(key := (report.result or {}).get("key"), str) and KEY.fullmatch(key):
            self.sql.execute("update issues set key = ? where label = ?", (key, row["issue"]))
        self._end(row, report.status, error=report.error, report=to_stored(report))
        return True

    def note_trouble(self, command_id: str, agent: str, trouble: Trouble) -> bool:
        """Whether the agent holds the command. The trouble counts for as long as it does, so nothing has to end it."""
        if not self.look_up(command_id, agent):
            return False
        now, query = time.time(), "select since from troubles where agent = ? and command = ? and kind = ?"
        [since] = self.sql.execute(query, (agent, command_id, trouble.kind)).fetchone() or [now]
        row = (agent, command_id, trouble.kind, trouble.message, since, now + trouble.wait_seconds)
        self.sql.execute("insert or replace into troubles values (?, ?, ?, ?, ?, ?)", row)
        return True

    def failures(self) -> list[str]:
        query = f"select id from commands where {IS_FAILED} order by place"
        return [command_id for (command_id,) in self.sql.execute(query)]

    def named(self, command_id: str) -> sqlite3.Row:
        if not (row := self._row("id = ?", command_id)):
            raise BadInputError(f"there is no command '{command_id}'; `harness-retro bridge status` lists the ids.")
        return row

    def rewrite_unsent(self, issue: str, change: Callable[[Params], Params]) -> list[Params]:
        """Changes the issue's commands that no agent has had under their present id. Returns those that now differ."""
        query = "select * from commands where issue = ? and state in ('queued', 'waiting') order by place"
        changed = []
        for row in self.sql.execute(query, (issue,)).fetchall():
            old = params_from(row["type"], row["params"])
            if (new := change(old)) != old:
                self._set(row, params=to_stored(new))
                changed.append(new)
        return changed

    def dismiss(self, command_id: str) -> int:
        """Returns how many commands wait for it, and so are put aside with it."""
        row = self.named(command_id)
        if row["state"] not in ("failed", "uncertain", "dismissed"):
            raise BadInputError(
                f"the command {command_id} is {'done' if row['state'] == 'done' else 'in the queue'}; "
                "only a failed or uncertain one can be dismissed."
            )
        self._set(row, state="dismissed")
        query = "select count(*) from commands where issue = ? and state = 'waiting'"
        return int(self.sql.execute(query, (row["issue"],)).fetchone()[0]) if row["type"] == NewIssue.TYPE else 0

    def retry(self, command_id: str) -> str:
        """Returns the command's new id, which keeps a late report on the old one from counting. Its place stays."""
        row = self.named(command_id)
        if fault := self._why_no_retry(row):
            raise BadInputError(f"the command {command_id} {fault}.")
        new_id = _new_id()
        self._set(row, id=new_id, state="waiting", agent=None, deliveries=0, pause=None, report=None, error=None)
        self.sql.execute("update commands set state = 'waiting' where issue = ? and state = 'queued'", (row["issue"],))
        self._advance(row["issue"])
        return new_id

    def _why_no_retry(self, row: sqlite3.Row) -> str | None:
        if row["state"] == "claimed":
            heard = self.sql.execute("select heard_at from agents where name = ?", (row["agent"],)).fetchone()[0]
            if time.time() - heard < SILENCE_SECONDS:
                minutes = SILENCE_SECONDS // 60
                return f"is held by {row['agent']}; it can be taken back once that agent is {minutes} minutes silent"
        elif row["state"] not in ("failed", "uncertain", "dismissed"):
            return f"is {'done' if row['state'] == 'done' else 'in the queue already'}, so there is nothing to retry"
        elif self._row(f"place = ? and {IS_SUPERSEDED}", row["place"]):
            return "has been replaced by a later one, which a retry would undo"
        return None

    def _end(self, row: sqlite3.Row, state: str, **more: object) -> None:
        self._set(row, state=state, **more)
        self._advance(row["issue"])

    def _advance(self, issue: str) -> None:
        """Queues the issue's next waiting command, unless another is under way or the issue's creation went wrong."""
        is_busy = self._row("issue = ? and state in ('queued', 'claimed')", issue)
        is_unmade = self._row(
            "issue = ? and state in ('failed', 'uncertain', 'dismissed') and type = ?", issue, NewIssue.TYPE
        )
        if not (is_busy or is_unmade) and (first := self._row("issue = ? and state = 'waiting' order by place", issue)):
            self._set(first, state="queued")

    def _note_heard(self, agent: str) -> None:
        self.sql.execute(
            "insert into agents values (?, ?) on conflict (name) do update set heard_at = excluded.heard_at "
            "where abs(excluded.heard_at - heard_at) > ?",
            (agent, time.time(), _HEARD_STEP),
        )

    def _row(self, condition: str, *values: object) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.sql.execute(
            f"select * from commands where {condition} limit 1", values
        ).fetchone()
        return row

    def _set(self, row: sqlite3.Row, **values: object) -> None:
        columns = "".join(f"{name} = ?, " for name in values)
        self.sql.execute(
            f"update commands set {columns}changed_at = ? where place = ?",
            (*values.values(), time.time(), row["place"]),
        )


def _new_id() -> str:
    """Random, so that a queue that is begun anew repeats no id that an agent has in its journal."""
    return secrets.token_hex(6)
