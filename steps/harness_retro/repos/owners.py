"""For a list of projects: puts each worktree and subfolder under its main checkout."""

import re
from collections import Counter
from collections.abc import Sequence

from harness_retro.core import paths
from harness_retro.core.project import WORKTREES_BESIDE
from harness_retro.repos.identity import repository_at

# Where the client, and people, keep worktrees in a repository or beside it.
_NEAR = re.compile(rf"(?:[\\/]\.claude[\\/]worktrees|[\\/]\.worktrees|{re.escape(WORKTREES_BESIDE)})[\\/]")
# Other tools keep them all in one place, by the repository's name.
_AFAR = re.compile(r"[\\/](?:worktrees|conductor[\\/]workspaces)[\\/]([^\\/]+)(?=[\\/])")


def projects_of(folders: Sequence[str]) -> dict[str, str]:
    """`folders` has one for each session. Git is asked where it can be, and otherwise the path's text is."""
    owners = {folder: _owner_of(folder) for folder in set(folders)}
    busiest_last = reversed(Counter(map(owners.__getitem__, folders)).most_common())
    by_name = {paths.file_name(owner): owner for owner, _ in busiest_last if not _AFAR.search(owner)}
    for folder, owner in owners.items():
        if (place := _AFAR.search(owner)) and not repository_at(owner):
            owners[folder] = by_name.get(place[1], owner[: place.end()])
    return owners


def _owner_of(folder: str) -> str:
    # Some people keep their whole home folder in git.
    if (repository := repository_at(folder)) and repository.main != paths.home_of(folder):
        return repository.main
    top = folder[: place.start()] if (place := _NEAR.search(folder)) else folder
    return top[0].upper() + top[1:] if paths.is_windows(top) else top
