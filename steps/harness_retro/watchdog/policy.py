"""The user's `watchdog` settings, checked."""

import os
import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from harness_retro.core.errors import BadInputError
from harness_retro.core.settings import Settings

_NUMBERS = (
    *("stall_after", "rapid_refail_window", "backoff_duration"),
    *("max_redelegations_per_cycle", "max_attempts", "max_age_days", "keep_days"),
)
# The token is part of the URL, so it leaves the machine only under TLS.
_API = re.compile(r"(?:https://[\w.-]+|http://(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d{1,5})?(?:/[\w./-]*)?", re.ASCII)


class TelegramSettings(Struct, frozen=True):
    api: str
    chat: str


class WatchdogSettings(Struct, frozen=True):
    """docs/watchdog.md explains each."""

    folders: tuple[str, ...]
    dispatch: tuple[str, ...]
    telegram: TelegramSettings
    stall_after: int
    rapid_refail_window: int
    backoff_duration: int
    max_redelegations_per_cycle: int
    max_attempts: int
    max_age_days: int
    keep_days: int


class Policy(WatchdogSettings, frozen=True):
    """All that a cycle goes by: those settings with their paths resolved, and two that it shares with the retro."""

    secret_patterns: tuple[str, ...]
    interruptions: tuple[str, ...]


def read_policy(home: Path, settings: Settings) -> Policy:
    own = settings.get("watchdog", WatchdogSettings)
    if fault := _fault(own):
        raise BadInputError(f"{home / 'settings.yaml'}: watchdog.{fault}.")
    program, *arguments = own.dispatch
    # A relative path starts at the user's own folder: from the session's, a repository would choose what runs.
    program = str(home / os.path.expanduser(program)) if "/" in program else program
    resolved = replace(
        own,
        folders=tuple(os.path.realpath(home / os.path.expanduser(folder.strip())) for folder in own.folders),
        dispatch=(program, *arguments),
        telegram=TelegramSettings(own.telegram.api.strip().rstrip("/"), own.telegram.chat.strip()),
    )
    return Policy(
        **asdict(resolved),
        secret_patterns=tuple(settings.secret_patterns),
        interruptions=settings.get("prompts.interruptions", tuple[str, ...]),
    )


def _fault(settings: WatchdogSettings) -> str | None:
    for name in _NUMBERS:
        if getattr(settings, name) < 1:
            return f"{name} cannot be 0; set it to 1 or more"
    for name, texts in (("folders", settings.folders), ("dispatch", settings.dispatch)):
        if any("\0" in text for text in texts):
            return f"{name} holds a NUL character; remove it"
    if not settings.dispatch or re.search(r"\{(?:session|folder)\}", settings.dispatch[0]):
        return "dispatch must begin with a program; write it as [program, argument, '{session}']"
    if not _API.fullmatch(settings.telegram.api.strip()):
        return "telegram.api must be an https:// address, or an http:// one on loopback; mend it"
    return None
