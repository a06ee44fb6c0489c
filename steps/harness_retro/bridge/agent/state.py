"""What must outlive a restart besides the journal's records. Its file lies beside the journal."""

from __future__ import annotations

import json
import re
import secrets
import socket
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness_retro.bridge.agent import disk
from harness_retro.bridge.agent.errors import FatalError, refuse_newer

SCHEMA = 1


def _new_name() -> str:
    host = re.sub(r"[^A-Za-z0-9-]", "", socket.gethostname().partition(".")[0])
    return f"{host[:40] or 'agent'}-{secrets.token_hex(4)}"


@dataclass
class Work:
    """The command in hand."""

    command_id: str = ""
    # An issue or a comment was sent, or was about to be, and Jira has not refused it.
    posted: bool = False
    jira_calls: int = 0
    rate_limited: int = 0


@dataclass
class State:
    # None for a state that is not kept.
    path: Path | None = None
    # By this name the hub knows who holds a command.
    agent: str = field(default_factory=_new_name)
    # Jira's last Retry-After: when it ends, in seconds since 1970, and how long it was.
    limit_ends: float = 0.0
    limit_seconds: float = 0.0
    work: Work = field(default_factory=Work)

    def save(self) -> None:
        if self.path:
            fields = {name: value for name, value in asdict(self).items() if name != "path"}
            disk.replace(self.path, json.dumps({"schema": SCHEMA, **fields}).encode() + b"\n")


def load_state(journal: Path) -> State:
    path = disk.beside(journal, "state")
    if not path.exists():
        state = State(path)
        state.save()
        return state
    try:
        saved = json.loads(path.read_bytes())
        refuse_newer(saved["schema"], SCHEMA, path)
        limit = float(saved["limit_ends"]), float(saved["limit_seconds"])
        return State(path, str(saved["agent"]), *limit, Work(**saved["work"]))
    except (ValueError, KeyError, TypeError):
        raise FatalError(
            f"{path} is damaged; delete it, and `harness-retro bridge retry` the command that this agent held, if any."
        ) from None
