"""The one alert of a cycle: the sessions that it names, its text, and its delivery."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from harness_retro.core.limits import MEGABYTE
from harness_retro.core.text import local_time
from harness_retro.watchdog.decision import Decision
from harness_retro.watchdog.places import private
from harness_retro.watchdog.policy import TelegramSettings
from harness_retro.watchdog.telegram import LONGEST_MESSAGE, TOKEN_VARIABLE, NotSentError, send_message

_SIGNS = {"redelegated": "🔄", "escalated": "🚨", "stalled": "⚠️", "deferred": "⏳"}


class Outbox(Struct, frozen=True):
    """What has happened since the last alert that went out."""

    # The sessions to name, under each word of `_SIGNS`.
    parts: dict[str, list[str]] = field(default_factory=dict)
    # When Telegram last asked for a pause, and of how many seconds.
    paused_at: float = 0
    pause: float = 0

    def with_news(self, decisions: Iterable[Decision]) -> "Outbox":
        parts = {part: dict.fromkeys(self.parts.get(part, [])) for part in _SIGNS}
        for session, part in [(it.seen.session, event.part) for it in decisions for event in it.events if event.part]:
            parts["deferred"].pop(session, None)
            parts[part][session] = None
        return replace(self, parts={part: list(names) for part, names in parts.items() if names})

    def is_paused(self, now: float) -> bool:
        return self.paused_at <= now < self.paused_at + self.pause

    def text(self) -> str:
        """Empty if there is no news. If it is too long, the longest list loses names; the counts always stay."""
        shown = {part: min(len(self.parts[part]), LONGEST_MESSAGE // 3) for part in _SIGNS if self.parts.get(part)}
        while shown:
            text = "[Watchdog] " + " / ".join(self._part(part, count) for part, count in shown.items())
            if len(text.encode("utf-16-le")) <= 2 * LONGEST_MESSAGE:
                return text
            shown[max(shown, key=lambda part: shown[part])] -= 1
        return ""

    def _part(self, part: str, count: int) -> str:
        names = self.parts[part]
        more = f" and {len(names) - count} more" if count < len(names) else ""
        return f"{_SIGNS[part]} {part} {len(names)}: {', '.join(names[:count])}{more}"


def deliver(text: str, settings: TelegramSettings, log: Path, now: float) -> None:
    """To Telegram if there is a token, and to the log in any case, with the reason if it did not go out."""
    token, outcome = os.environ.get(TOKEN_VARIABLE, "").strip(), ""
    try:
        if token:
            send_message(text, token, settings)
    except NotSentError as error:
        outcome = f" (not sent: {error})"
        raise
    finally:
        try:
            _append(log, f"{local_time(now)} {text}{outcome}")
        except OSError as error:
            # Only where the log is all there is: an alert that Telegram has taken must not go out again.
            if not token:
                raise NotSentError(str(error)) from None


def _append(log: Path, line: str) -> None:
    if log.exists() and log.stat().st_size > MEGABYTE:
        log.replace(f"{log}.1")
    with private(), log.open("a", encoding="utf-8", errors="replace") as stream:
        stream.write(f"{line}\n")
