"""Calls to Jira Cloud or Data Center: signing in, rate limits, and what each kind of answer means."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from datetime import datetime, timezone
from email.utils import parsedate_to_datetime

from harness_retro.bridge.agent import Json, advice
from harness_retro.bridge.agent.clock import Clock, growing_waits
from harness_retro.bridge.agent.errors import CommandError, SignInError, UnavailableError
from harness_retro.bridge.agent.state import State
from harness_retro.bridge.agent.transport import Reply, Transport

_SHORTEST_LIMIT, _LONGEST_LIMIT = 1.0, 86_400.0
# A rate limit is worth telling of once it is this many seconds long, or has met one command this often.
_LONG_WAIT, _MANY_LIMITS = 60.0, 3
# A proxy wants a sign-in, the request came too slowly, or someone else was changing the issue.
_PASSING = (407, 408, 409)
log = logging.getLogger(__name__)


class JiraClient:
    def __init__(self, transport: Transport, clock: Clock, state: State, is_patient: bool = True) -> None:
        self._transport, self._clock, self._state, self._is_patient = transport, clock, state, is_patient
        self.last_call_at: float | None = None
        self.last_call_iso: str | None = None
        # Called just before each write, which it may forbid by raising.
        self.before_write: Callable[[], None] = lambda: None
        # Called with the reason and the seconds.
        self.before_long_wait: Callable[[str, float], None] = lambda reason, seconds: None
        self._is_cloud: bool | None = None
        # No longer than Jira asked for, should the clock have been put back.
        left = min(state.limit_ends - clock.now().timestamp(), state.limit_seconds)
        self._limit_ends_at = clock.monotonic() + left

    @property
    def is_cloud(self) -> bool:
        if self._is_cloud is None:
            self.sign_in()
        return bool(self._is_cloud)

    def sign_in(self) -> str:
        """Says which Jira this is, and who we are to it. Both kinds answer the first call under version 2."""
        try:
            server = self._call("GET", "/rest/api/2/serverInfo", is_sign_in=True)
            if "version" not in server and "deploymentType" not in server:
                raise CommandError("it names no version")
            is_cloud = server.get("deploymentType") == "Cloud"
            user = self._call("GET", f"/rest/api/{3 if is_cloud else 2}/myself", is_sign_in=True)
        except CommandError as error:
            address = self._transport.address
            raise UnavailableError(
                f"{address} does not answer as Jira ({error}); {advice.on_address(address)}"
            ) from None
        self._is_cloud = is_cloud
        return f"{'Cloud' if is_cloud else 'Data Center'} {server.get('version')}, as {user.get('displayName')}"

    def get(self, path: str, **query: object) -> Json:
        return self._call("GET", self._in_api(path), query)

    def write(self, method: str, path: str, body: Json) -> None:
        """For a change that does no harm if it is made twice."""
        self._call(method, self._in_api(path), body=body)

    def create(self, path: str, body: Json) -> Json:
        """For a write that must not be made twice. The state says `posted` from before it is sent, unless refused."""
        return self._call("POST", self._in_api(path), body=body, creates=True)

    def wait_out_limit(self) -> None:
        if (left := self._limit_ends_at - self._clock.monotonic()) > 0:
            log.info("Jira limits its callers; waiting %.1f s", left)
            if left >= _LONG_WAIT or self._state.work.rate_limited >= _MANY_LIMITS:
                self.before_long_wait("Jira answers 429, or 503 with Retry-After", left)
            self._clock.sleep(left)

    def _in_api(self, path: str) -> str:
        return f"/rest/api/{3 if self.is_cloud else 2}/{path}"

    def _call(
        self,
        method: str,
        path: str,
        query: Json | None = None,
        body: Json | None = None,
        creates: bool = False,
        is_sign_in: bool = False,
    ) -> Json:
        waits = growing_waits(_SHORTEST_LIMIT)
        while True:
            self.wait_out_limit()
            if body is not None:
                self.before_write()
            reply = self._send(method, path, query, body, creates)
            if not _is_limit(reply):
                if refusal := _refused_sign_in(reply, is_sign_in):
                    raise SignInError(
                        f"Jira refused the sign-in ({refusal}). {advice.on_sign_in(self._transport.address)}"
                    )
                return _content(reply, is_sign_in)
            if not self._is_patient:
                raise UnavailableError(f"Jira limits its callers just now ({reply.status}); try again later")
            asked = _retry_after(reply, self._clock.now())
            self._note_limit(next(waits) if asked is None else min(max(asked, _SHORTEST_LIMIT), _LONGEST_LIMIT))
            # A proxy may say this after Jira has done the work.
            if creates and reply.status == 503:
                raise UnavailableError(f"Jira answered {reply}")

    def _send(self, method: str, path: str, query: Json | None, body: Json | None, creates: bool) -> Reply:
        self._state.work.jira_calls += 1
        self._note_posted(creates, True)
        try:
            reply = self._transport.send(method, path, query, body)
        except UnavailableError as error:
            self._note_posted(creates, error.maybe_taken)
            raise
        finally:
            self.last_call_at, self.last_call_iso = self._clock.monotonic(), self._clock.now().isoformat()
        self._note_posted(creates, not 400 <= reply.status < 500)
        return reply

    def _note_posted(self, creates: bool, posted: bool) -> None:
        if creates and self._state.work.posted != posted:
            self._state.work.posted = posted
            self._state.save()

    def _note_limit(self, seconds: float) -> None:
        self._limit_ends_at = self._clock.monotonic() + seconds
        self._state.limit_ends, self._state.limit_seconds = self._clock.now().timestamp() + seconds, seconds
        self._state.work.rate_limited += 1
        self._state.save()


def _is_limit(reply: Reply) -> bool:
    return reply.status == 429 or (reply.status == 503 and "Retry-After" in reply.headers)


def _retry_after(reply: Reply, now: datetime) -> float | None:
    """Jira gives seconds; a proxy before it may give a date."""
    text = reply.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", text):
        return float(text)
    try:
        ends = parsedate_to_datetime(text)
    except (TypeError, ValueError):
        return None
    return (ends.replace(tzinfo=ends.tzinfo or timezone.utc) - now).total_seconds()


def _refused_sign_in(reply: Reply, is_sign_in: bool) -> str | None:
    # With an expired token Jira may answer 200, as it would to a stranger who sees no issues.
    if stranger := re.search("AUTHENTICAT(ED_FAILED|ION_DENIED)", reply.headers.get("X-Seraph-LoginReason", "")):
        return stranger[0]
    if reply.status == 401 or (is_sign_in and reply.status == 403 and reply.data is not None):
        # Atlassian's gateway says here when a scope is missing.
        reason = (reply.data or {}).get("message")
        return f"{reply.status}: {reason}" if isinstance(reason, str) else str(reply.status)
    return None


def _content(reply: Reply, is_sign_in: bool) -> Json:
    if reply.status == 204 or (200 <= reply.status < 300 and reply.data is not None):
        return reply.data or {}
    if 400 <= reply.status < 500 and reply.status not in _PASSING and (reasons := _reasons(reply.data or {})):
        raise CommandError(f"Jira answered {reply.status}: {reasons}")
    if is_sign_in and reply.status in (200, 404):
        raise CommandError(f"it gives {reply}")
    raise UnavailableError(f"Jira answered {reply}")


def _reasons(data: Json) -> str | None:
    """None unless the refusal has Jira's own shape."""
    messages, by_field = data.get("errorMessages"), data.get("errors")
    if not isinstance(messages, list) and not isinstance(by_field, dict):
        return None
    named = [f"{name}: {reason}" for name, reason in by_field.items()] if isinstance(by_field, dict) else []
    return " ".join(map(str, [*(messages if isinstance(messages, list) else []), *named])) or "no reason given"
