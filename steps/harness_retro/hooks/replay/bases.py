"""What many sandboxes have in common is laid out once, because copying it is faster than running git again."""

import tempfile
import threading
from collections.abc import Hashable
from pathlib import Path

from harness_retro.core.files import Json
from harness_retro.hooks.replay.kit import Kit
from harness_retro.hooks.replay.sandbox import Sandbox
from harness_retro.hooks.replay.staging import stage


class Bases:
    def __init__(self, kit: Kit, folder: Path) -> None:
        self._kit, self._folder, self._staged = kit, folder, folder / "kit"
        self._made: dict[Hashable, Path] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._staged.mkdir()
        stage(kit, self._staged)

    def base_for(self, case: Json, key: Hashable) -> Path:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                top = Path(tempfile.mkdtemp(dir=self._folder))
                Sandbox(case, top, self._kit, {}).lay_out_base(self._staged)
                self._made[key] = top
            return self._made[key]
