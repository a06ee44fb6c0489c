"""Sends an alert to Telegram, or to the log where there is no token."""

import http.client
import json
import os
import re
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from harness_retro.core.limits import MEGABYTE
from harness_retro.core.text import one_line, shorten
from harness_retro.redaction.redactor import REDACTED
from harness_retro.watchdog.clock import shown
from harness_retro.watchdog.places import private
from harness_retro.watchdog.policy import Policy

TOKEN_VARIABLE = "TELEGRAM_BOT_TOKEN"
_SECONDS = 15
_LONGEST_PAUSE = 86400


class NotSentError(Exception):
    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


def send(text: str, policy: Policy, log: Path, now: float) -> None:
    """The log has every alert, and why one did not go out."""
    token, outcome = os.environ.get(TOKEN_VARIABLE, "").strip(), ""
    try:
        if token:
            _post(text, token, policy)
    except NotSentError as error:
        outcome = f" (not sent: {error})"
        raise
    finally:
        try:
            _append(log, f"{shown(now)} {text}{outcome}")
        except OSError as error:
            # An alert that has gone out must not go out again.
            if not token:
                raise NotSentError(str(error)) from None


def _post(text: str, token: str, policy: Policy) -> None:
    if not re.fullmatch(r"[\w:-]+", token, re.ASCII):
        raise NotSentError(f"{TOKEN_VARIABLE} holds no bot token; put the token alone there")
    if not policy.telegram.chat:
        raise NotSentError("there is a token but no chat; set watchdog.telegram.chat")
    body = json.dumps({"chat_id": policy.telegram.chat, "text": text}).encode()
    address = f"{policy.telegram.api}/bot{token}/sendMessage"
    try:
        status, answer = _exchange(urllib.request.Request(address, body, {"Content-Type": "application/json"}))
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise NotSentError(_scrubbed(str(getattr(error, "reason", error)), token)) from None
    if answer.get("ok") is not True:
        parameters = answer.get("parameters")
        pause = parameters.get("retry_after") if isinstance(parameters, dict) else None
        reason = _scrubbed(f"HTTP {status}, {answer.get('description', 'no answer of Telegram')}", token)
        raise NotSentError(reason, min(pause, _LONGEST_PAUSE) if isinstance(pause, int) else 0)


def _exchange(request: urllib.request.Request) -> tuple[int, dict[str, Any]]:
    # No other handlers, so that a redirect is not followed and an error's body is read like any other.
    opener = urllib.request.OpenerDirector()
    # Plain HTTP is for loopback, and a proxy would read the token in it.
    proxies = urllib.request.ProxyHandler(None if request.type == "https" else {})
    for handler in (proxies, urllib.request.HTTPHandler(), urllib.request.HTTPSHandler()):
        opener.add_handler(handler)
    with opener.open(request, timeout=_SECONDS) as reply:
        try:
            answer = json.loads(reply.read(MEGABYTE))
        except (ValueError, RecursionError):
            answer = None
        return reply.status, answer if isinstance(answer, dict) else {}


def _scrubbed(text: str, token: str) -> str:
    """The token is in the URL, which an error may quote, with its colon escaped or not."""
    return shorten(one_line(text.replace(token.rpartition(":")[2] or token, REDACTED)), 200)


def _append(log: Path, line: str) -> None:
    if log.exists() and log.stat().st_size > MEGABYTE:
        log.replace(f"{log}.1")
    with private(), log.open("a", encoding="utf-8", errors="replace") as stream:
        stream.write(f"{line}\n")
