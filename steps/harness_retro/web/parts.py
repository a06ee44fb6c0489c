"""What the watchdog and the bridge each get from the server, and what they add to it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint

from harness_retro.core.settings import Settings


@dataclass(frozen=True)
class Site:
    """The user's own folder, and their own settings, with nothing of any harness."""

    home: Path
    read_settings: Callable[[], Settings]

    @property
    def settings(self) -> Settings:
        """As they stand now, so that the page agrees with the commands after an edit."""
        return self.read_settings()


@dataclass(frozen=True)
class Section:
    # Plain sentences, with commands in backticks.
    warnings: list[str]
    # The page puts it in as it is, so it comes from `render_template`.
    html: str = ""


@dataclass(frozen=True)
class Part:
    """One companion's routes and its section of the page."""

    title: str
    # Their name is also the id of the section.
    routes: Blueprint
    section: Callable[[], Section]
    # Its routes check a token of their own, so they do not ask for the server's.
    has_own_token: bool = False
