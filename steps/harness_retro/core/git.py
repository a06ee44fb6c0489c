"""The one place that runs git. Everything here only reads."""

import os
import subprocess
from pathlib import Path

# Set when we run inside a git hook; they would point every call at that hook's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def _ask(folder: Path, *arguments: str) -> str | None:
    """What git prints, or None if it fails or is not installed."""
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-C", str(folder), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            check=False,
        )
    except FileNotFoundError:
        return None
    return os.fsdecode(done.stdout).removesuffix("\n") if done.returncode == 0 else None


def top_level(folder: Path) -> Path | None:
    found = _ask(folder, "rev-parse", "--show-toplevel")
    return Path(found) if found else None


def worktrees(repository: Path) -> list[Path]:
    """The main checkout, then the linked worktrees."""
    lines = (_ask(repository, "worktree", "list", "--porcelain") or "").split("\n")
    return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]


def is_on_default_branch(repository: Path, path: Path) -> bool:
    """Whether the remote's default branch, or the local branch of that name, has the file."""
    inside = Path(os.path.relpath(path, repository)).as_posix()
    return any(_ask(repository, "cat-file", "-e", f"{ref}:./{inside}") is not None for ref in _default_refs(repository))


def _default_refs(repository: Path) -> list[str]:
    remote = "refs/remotes/origin/"
    named = _ask(repository, "symbolic-ref", "--quiet", f"{remote}HEAD") or ""
    configured = _ask(repository, "config", "init.defaultBranch")
    existing = (_ask(repository, "for-each-ref", "--format=%(refname)", "refs/heads", remote) or "").split()
    for branch in filter(None, (named.removeprefix(remote), "main", "master", configured)):
        if refs := [ref for ref in (remote + branch, f"refs/heads/{branch}") if ref in existing]:
            return refs
    return ["HEAD"]
