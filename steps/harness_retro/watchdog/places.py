"""Where the watchdog keeps things, all under one folder that only the user can enter."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Places:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.top = home / "watchdog"
        self.sessions = self.top / "sessions"
        self.database = self.top / "history.sqlite3"
        self.lock = self.top / "cycle.lock"
        self.alerts = self.top / "alerts.log"
        self.variables = self.top / "environment"
        self.hooked = self.top / "hooked-settings"

    def of(self, session: str, ending: str) -> Path:
        """The endings are `beat`, `backoff`, `run`, `lock` and `log`."""
        return self.sessions / f"{session}.{ending}"

    def create(self) -> None:
        for folder in (self.home, self.top, self.sessions):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def private() -> Iterator[None]:
    """Files created inside are the user's alone. The umask is put back, or a redelegated run would inherit it."""
    mask = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(mask)
