"""Sends a message through Telegram's bot API."""

import re

from msgspec import Struct

from harness_retro.core import http
from harness_retro.core.limits import MEGABYTE
from harness_retro.core.text import one_line, shorten
from harness_retro.redaction.redactor import REDACTED
from harness_retro.watchdog.policy import TelegramSettings

TOKEN_VARIABLE = "TELEGRAM_BOT_TOKEN"
# Of a message, in UTF-16 units.
LONGEST_MESSAGE = 4096
_SECONDS = 15
_LONGEST_PAUSE = 86400


class NotSentError(Exception):
    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class _Parameters(Struct, frozen=True):
    # Seconds. Anything but a whole number is ignored, so that the refusal's description is still read.
    retry_after: object = None


class _Answer(Struct, frozen=True):
    ok: bool = False
    description: str = "no answer of Telegram"
    parameters: _Parameters | None = None


def send_message(text: str, token: str, settings: TelegramSettings) -> None:
    if not re.fullmatch(r"[\w:-]+", token, re.ASCII):
        raise NotSentError(f"{TOKEN_VARIABLE} holds no bot token; put the token alone there")
    if not settings.chat:
        raise NotSentError("there is a token but no chat; set watchdog.telegram.chat")
    address, message = f"{settings.api}/bot{token}/sendMessage", {"chat_id": settings.chat, "text": text}
    try:
        reply = http.send("POST", address, message, seconds=_SECONDS, limit=MEGABYTE)
    except http.UnreachableError as error:
        raise NotSentError(_without_token(str(error), token)) from None
    answer = reply.read_as(_Answer) or _Answer()
    if not answer.ok:
        pause = answer.parameters and answer.parameters.retry_after
        reason = _without_token(f"HTTP {reply.status}, {answer.description}", token)
        raise NotSentError(reason, min(pause, _LONGEST_PAUSE) if isinstance(pause, int) else 0)


def _without_token(text: str, token: str) -> str:
    """The token is in the URL, which an error may quote, with its colon escaped or not."""
    return shorten(one_line(text.replace(token.rpartition(":")[2] or token, REDACTED)), 200)
