"""What keeps commands from reaching Jira, and what the owner can do about it. Commands stand in backticks."""

import sqlite3

from harness_retro.bridge.agent.hub import TOKEN_VARIABLE
from harness_retro.bridge.queue import SILENCE_SECONDS
from harness_retro.core.text import ago, counted, local_time, one_line

# Seconds. An agent that has nothing to do asks every few, so one that is silent this long is not running.
_IDLE_SILENCE = 120
_TOKEN = f"Put a token in `{TOKEN_VARIABLE}`, as from `openssl rand -hex 16`, and start `harness-retro serve` with it."
_AGENT = (
    "Start the agent with the hub's token, on a machine that reaches Jira: `harness-retro bridge agent --hub URL "
    "--jira URL`, or the file that `harness-retro bridge bundle --out agent.pyz` writes."
)
_CHECK = "Its `check` tests both connections."
_TROUBLES = {
    "sign_in": (
        "Jira refused the credentials of the agent {agent} at {since}, and the agent has stopped. Mend its token or "
        "address, and start it again; nothing is lost. {check} {take_back} It said: {message}"
    ),
    "unavailable": (
        "The agent {agent} has not got through to Jira since {since}. If it still runs, it tries again at "
        "{next_try}, and nothing is lost. If Jira is up, look at the agent's `--jira` address and its network. "
        "{check} It said: {message}"
    ),
    "rate_limit": (
        "Jira has told the agent {agent} to wait since {since}. It tries again at {next_try}, and nothing is lost. If "
        "this keeps happening, raise the setting `bridge.pause_seconds`. It said: {message}"
    ),
}


def warnings(sql: sqlite3.Connection, now: float, waiting: int, lacks_token: bool) -> list[str]:
    """`waiting` counts the commands in the queue."""
    if not sql.execute("select 1 from commands where state in ('queued', 'claimed')").fetchone():
        return []
    commands = f"{counted(waiting, 'command')} cannot go to Jira"
    if lacks_token:
        return [f"{commands}: the hub has no token, so no agent can connect. {_TOKEN}"]
    held = sql.execute(
        """select id, name, heard_at, pause, kind, message, since, next_try from commands
        join agents on name = commands.agent left join troubles on troubles.agent = name and command = id
        where state = 'claimed' order by place"""
    ).fetchall()
    if held:
        return list(filter(None, (_about_holder(row, now) for row in held)))
    [heard_at] = sql.execute("select max(heard_at) from agents").fetchone()
    if heard_at is None:
        return [f"{commands}: no agent has connected yet. {_AGENT} {_CHECK}"]
    if now - heard_at >= _IDLE_SILENCE:
        silence = f"an agent was last heard {ago(heard_at, now)}, at {local_time(heard_at)}"
        return [f"{commands}: {silence}. Start it again, or see whether it still reaches the hub. {_CHECK}"]
    return []


def _about_holder(row: sqlite3.Row, now: float) -> str | None:
    expected_at = max(row["heard_at"] + row["pause"], row["next_try"] or 0)
    free_at = row["heard_at"] + SILENCE_SECONDS
    # A time is shown to the minute, so it is rounded up.
    when = f" from {local_time(free_at + 59)}" if now < free_at else ""
    take_back = f"If it is gone for good, take its command back{when} with `harness-retro bridge retry {row['id']}`."
    # An agent whose sign-in was refused has ended, so its silence is no news.
    if now - expected_at >= SILENCE_SECONDS and row["kind"] != "sign_in":
        return (
            f"The agent {row['name']} holds a command and has been silent since {local_time(row['heard_at'])}. It may "
            f"have stopped, or be unable to reach the hub or Jira: read its log, and start it again. {_CHECK} "
            f"{take_back}"
        )
    if row["kind"] is None:
        return None
    times = {name: local_time(row[name]) for name in ("since", "next_try")}
    # A backtick in Jira's words would be shown as the start of a command.
    message = one_line(row["message"]).replace("`", "'")
    return _TROUBLES[row["kind"]].format(agent=row["name"], message=message, check=_CHECK, take_back=take_back, **times)


def steps_left(sql: sqlite3.Connection, has_project: bool, lacks_token: bool) -> list[str]:
    """What is still to be set up, in order."""
    is_new, is_unheard = (not sql.execute(f"select 1 from {it}").fetchone() for it in ("commands", "agents"))
    steps = {
        "Name your Jira project in your settings: `jira: {project: KEY}`.": is_new and not has_project,
        "Queue a retro's backlog: run `harness-retro bridge push` in the harness.": is_new,
        _TOKEN: lacks_token,
        _AGENT: is_unheard,
    }
    return [step for step, is_left in steps.items() if is_left]
