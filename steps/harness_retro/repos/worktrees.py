"""What a worktree alone has, and so would be lost with it."""

import re
from pathlib import Path

from harness_retro.repos import git

# Where the superpowers plugin keeps a workspace for each task of its subagent-driven development.
SDD = ".superpowers/sdd"
# Tools make these again. The files under `SDD` are listed as leftovers of their own.
_DISPOSABLE = re.compile(
    r"(?:^|/)(?:node_modules|\.?venv|__pycache__|\.(?:mypy|pytest|ruff)_cache|\.tox|\.retro|\.DS_Store)(?:/|$)"
    r"|\.pyc$|^\.superpowers/(?:$|sdd/)"
)


def is_in_use(worktree: git.Worktree) -> bool:
    """Locked, or with uncommitted work. One that git cannot read counts as in use."""
    if "locked" in worktree.marks:
        return True
    status = ("status", "--porcelain", "--untracked-files=all", "--", ".", f":(exclude){SDD}")
    return "prunable" not in worktree.marks and git.ask(worktree.path, *status) != ""


def has_ignored_files(worktree: git.Worktree) -> bool:
    """Such as `.env`, which `git worktree remove` would delete with no warning."""
    listing = git.read(worktree.path, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    found = [path for path in listing.split("\0") if path]
    # A folder that holds nothing but ignored files is listed along with them.
    holders = {f"{folder.as_posix()}/" for path in found for folder in Path(path).parents}
    return any(path not in holders and not _DISPOSABLE.search(path) for path in found)


def stranded_commits(repository: Path) -> dict[Path, str]:
    """The HEAD of each detached worktree whose folder is gone, where no ref leads to it."""
    listing = git.read(repository, "worktree", "list", "--porcelain")
    return {
        Path(path): commit
        for path, commit in re.findall(r"^worktree (.*)\nHEAD (\w+)\ndetached\nprunable", listing, re.MULTILINE)
        if git.ask(repository, "for-each-ref", "--count=1", "--contains", commit) == ""
    }
