"""Which repository a path lies in, and where that repository keeps its code."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from harness_retro.core import limits, paths
from harness_retro.core.files import read_text
from harness_retro.core.project import WORKTREES_BESIDE, Project, matching_folder
from harness_retro.repos import git

_CODE_PATHS = ".claude/code-paths"
_WORKTREE_INSIDE = re.compile(r"(?:^|[\\/])(?:\.claude[\\/]worktrees|\.worktrees)[\\/][^\\/]+")
_WORKSPACE_DEPTH = 2


class Checkout(Struct, frozen=True):
    root: str
    # The prefixes in the repository's .claude/code-paths; None without that file.
    code_paths: list[str] | None


class Layout(Struct, frozen=True, dict=True):
    is_on_this_machine: bool
    checkouts: list[Checkout]
    has_codegraph: bool = False
    # The globs of the project's further folders. Each folder is taken for a checkout like the project's own.
    also: tuple[str, ...] = ()

    @property
    def code_prefixes(self) -> set[str]:
        return {prefix for checkout in self.checkouts for prefix in checkout.code_paths or ()}

    def root_of(self, path: str) -> str | None:
        """The repository or worktree that holds the path, as the path spells it."""
        if (found := self.split(normal := paths.normal(path))) is None:
            return None
        return path[: len(normal) - len(found[1])].rstrip("\\/")

    def split(self, normal_path: str) -> tuple[Checkout, str] | None:
        """The innermost checkout that holds the path, and the rest of the path.

        A worktree that no longer exists is recognised by lying where worktrees usually do.
        """
        path = f"{normal_path}/"
        for checkout, root, beside in self._innermost_first:
            if path.startswith(beside):
                return checkout, normal_path[len(beside) :].partition("/")[2]
            if path.startswith(root):
                return checkout, _past_worktrees(normal_path[len(root) :])
        if (clone := matching_folder(self.also, normal_path)) is not None:
            return self.checkouts[0], _past_worktrees(normal_path[len(clone) + 1 :])
        return None

    @cached_property
    def _innermost_first(self) -> list[tuple[Checkout, str, str]]:
        roots = [(it, paths.normal(it.root).rstrip("/")) for it in sorted(self.checkouts, key=lambda it: -len(it.root))]
        return [(checkout, f"{root}/", f"{root}{WORKTREES_BESIDE}/") for checkout, root in roots]


def _past_worktrees(below: str) -> str:
    worktrees = list(_WORKTREE_INSIDE.finditer(below)) if "worktrees" in below else None
    return below[worktrees[-1].end() + 1 :] if worktrees else below


def survey(project: Project) -> Layout:
    """The project itself, a workspace's repositories, and the worktrees of each."""
    top = Path(project.path)
    if not (top.is_absolute() and os.path.isdir(top)):
        return Layout(False, [Checkout(project.path, None)], also=project.also)
    checkouts: dict[str, Checkout] = {}
    for repository in (top, *repositories_in(top)):
        code_paths = _read_code_paths(repository / _CODE_PATHS)
        roots = [str(Path(spelling, repository.relative_to(top))) for spelling in project.spellings]
        if os.path.isdir(repository / ".git" / "worktrees"):
            roots += (str(worktree.path) for worktree in git.worktrees(repository))
        checkouts.update((root, Checkout(root, code_paths)) for root in roots)
    has_codegraph = any(os.path.isdir(Path(root, ".codegraph")) for root in checkouts)
    return Layout(True, list(checkouts.values()), has_codegraph, project.also)


def main_checkout(folder: str) -> str:
    """The main checkout of a linked worktree; any other folder as it is."""
    if os.path.isfile(Path(folder, ".git")):
        main, *linked = [worktree.path for worktree in git.worktrees(Path(folder))] or [Path(folder)]
        return str(main) if Path(folder) in linked else folder
    inside = _WORKTREE_INSIDE.search(folder)
    return folder[: inside.start()] if inside and inside.end() == len(folder) else folder


def owner_by_place(root: str) -> str | None:
    """The main checkout of a folder that lies where worktrees usually do. Only the path's text is used."""
    inside = _WORKTREE_INSIDE.search(root)
    if inside and inside.end() == len(root):
        return root[: inside.start()]
    beside = re.fullmatch(rf"(.+){re.escape(WORKTREES_BESIDE)}[\\/][^\\/]+", root)
    return beside[1] if beside else None


def repositories_in(folder: Path, depth: int = _WORKSPACE_DEPTH) -> Iterator[Path]:
    # os.walk yields nothing for a folder that we may not read.
    _, names, _ = next(os.walk(folder), ("", [], []))
    for child in (folder / name for name in sorted(names) if not name.startswith(".") and name != "node_modules"):
        if os.path.isdir(child / ".git") or os.path.isfile(child / _CODE_PATHS):
            yield child
        elif depth > 1:
            yield from repositories_in(child, depth - 1)


def _read_code_paths(path: Path) -> list[str] | None:
    if not os.path.isfile(path):
        return None
    written = read_text(path, limits.SMALL_FILE).splitlines()
    lines = (re.sub(r"(^|\s)#.*", "", line).strip().replace("\\", "/") for line in written)
    return [paths.normal(re.sub(r"/\*+$", "", line)).lstrip("/") for line in lines if line] or None
