"""The hub's routes."""

from __future__ import annotations

import re
from contextlib import suppress

from harness_retro.bridge.agent import Json
from harness_retro.bridge.agent.errors import FatalError, UnavailableError, refuse_newer
from harness_retro.bridge.agent.transport import Transport

TOKEN_VARIABLE = "HARNESS_RETRO_BRIDGE_TOKEN"
# On every reply of the hub. It also tells the hub's own refusals from those of a proxy.
SCHEMA_HEADER, SCHEMA = "Bridge-Schema", 1
REPORT_KEYS = ("status", "result", "error", "jira_calls", "rate_limited")
# Of a command or an agent.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class HubClient:
    def __init__(self, transport: Transport, agent: str) -> None:
        self._transport, self.agent = transport, agent

    def claim(self) -> Json | None:
        return _command_in(self._ask("POST", "claim", {}))

    def look_up(self, command_id: str) -> Json | None:
        """The command, as long as this agent holds it."""
        return _command_in(self._ask("GET", f"commands/{command_id}")) if NAME.fullmatch(command_id) else None

    def report(self, command_id: str, finished: Json) -> None:
        if NAME.fullmatch(command_id):
            report = {key: finished[key] for key in REPORT_KEYS if key in finished}
            self._ask("POST", f"commands/{command_id}/result", report)

    def tell_trouble(self, command_id: str, kind: str, message: str, wait_seconds: float) -> None:
        """Tried once, since the work must not depend on it: the hub may be down, or too old to have the route."""
        with suppress(UnavailableError, FatalError):
            trouble = {"kind": kind, "message": message, "wait_seconds": wait_seconds}
            self._ask("POST", f"commands/{command_id}/trouble", trouble)

    def _ask(self, method: str, path: str, body: Json | None = None) -> Json:
        reply = self._transport.send(method, f"/bridge/{path}", {"agent": self.agent}, body)
        version = reply.headers.get(SCHEMA_HEADER, "")
        if not re.fullmatch(r"[0-9]{1,9}", version) or reply.data is None:
            raise UnavailableError(f"{self._transport.address} does not answer as a hub, but gives {reply}")
        refuse_newer(int(version), SCHEMA, "the hub")
        if reply.status >= 500:
            raise UnavailableError(f"the hub has a fault: {reply.data.get('error')}")
        if reply.status != 200:
            raise FatalError(f"the hub refused the agent: {reply.data.get('error')}")
        return reply.data


def _command_in(reply: Json) -> Json | None:
    command = reply.get("command")
    if command is not None and not (isinstance(command, dict) and _is_name(command.get("id"))):
        raise UnavailableError("the hub gave a command with no id")
    return command


def _is_name(value: object) -> bool:
    return isinstance(value, str) and NAME.fullmatch(value) is not None
