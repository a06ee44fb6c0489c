"""Where a recorded call's folders lie in its sandbox, and how paths in the call are rewritten to lead there."""

import posixpath
import re
from pathlib import Path
from typing import Any

from harness_retro.core import paths
from harness_retro.hooks.export import Block
from harness_retro.repos.layout import owner_by_place

_WINDOWS_REST = r"""((?:[\\/][^\\/\s"'|;&<>]*)*)"""


class Places:
    """Each folder keeps its whole path under `top`, because hooks judge by names such as `.claude/worktrees`."""

    def __init__(self, case: Block, top: Path) -> None:
        self.top = top
        root, home = case.root or case.cwd or "/project", case.home
        owner = owner_by_place(root)
        self.root = self.under_top(root)
        self.home = self.under_top(home or "/home/owner")
        # For a call made in a worktree.
        self.main_checkout = self.under_top(owner) if owner else None
        # An export of an earlier release does not say where the session began. Most worktrees are entered later.
        started_in = case.started_in or owner or root
        # On Windows one folder may be spelled in several ways.
        started_in = next((it for it in (root, owner) if it and paths.relative(it, started_in) == ""), started_in)
        self.project = self.under_top(started_in)
        recorded = {folder.rstrip("\\/") for folder in (root, owner, home, started_in) if folder} - {""}
        self._recorded = sorted(recorded, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_spellings, self._recorded)) or "(?!)")
        self.recorded_cwd: str = self.moved(case.cwd or root)
        cwd = Path(posixpath.normpath(self.recorded_cwd))
        self.cwd = cwd if cwd.is_relative_to(top) else self.root

    def under_top(self, folder: str) -> Path:
        spelled = folder.replace("\\", "/").replace(":", "", 1) if paths.is_windows(folder) else folder
        return self.top / posixpath.normpath(f"/{spelled}").lstrip("/")

    def moved(self, value: Any) -> Any:
        """A JSON value with each recorded folder replaced by its place in the sandbox."""
        if isinstance(value, list):
            return [self.moved(item) for item in value]
        if isinstance(value, dict):
            return {key: self.moved(item) for key, item in value.items()}
        return self._pattern.sub(self._new_place, value) if isinstance(value, str) else value

    def as_recorded(self, text: str) -> str:
        """Takes the sandbox's random folder out of a hook's message, so that it is the same from run to run."""
        return text.replace(str(self.top), "")

    def _new_place(self, found: re.Match[str]) -> str:
        assert found.lastindex
        rest = found[found.lastindex].replace("\\", "/")
        return f"{self.under_top(self._recorded[found.lastindex - 1])}{rest}"


def _spellings(folder: str) -> str:
    """A pattern for the folder as a whole word: neither `/p/repo-tools` nor `/mnt/p/repo` is `/p/repo`.

    Its one group takes the rest of a Windows path, whose backslashes must become slashes.
    """
    before, after = r"(?<![\w.~}-])", r"(?![\w-]|\.\w)"
    if not paths.is_windows(folder):
        return f"{before}{re.escape(folder)}{after}()"
    drive, *names = map(re.escape, re.split(r"[\\/]", folder))
    # Git Bash spells `D:\p` as `/d/p`.
    parts = r"[\\/]".join([f"(?:{drive}|/{drive[0]})" if drive else "", *names])
    return f"{before}(?i:{parts}){after}{_WINDOWS_REST}"
