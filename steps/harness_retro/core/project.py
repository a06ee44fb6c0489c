"""The project that a retro is about."""

import re
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.core import paths

# `<project>.wt/` holds worktrees beside the project.
WORKTREES_BESIDE = ".wt"


class Project(Struct, frozen=True):
    path: str
    # The same folder as reached through a symbolic link.
    aliases: tuple[str, ...] = ()
    # Further folders in which it was worked on, as globs.
    also: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.path, *self.aliases)

    @property
    def also_beginnings(self) -> list[str]:
        """Each glob up to its first wildcard."""
        return [re.split(r"/?\*\*|[*?\[]", glob)[0] for glob in self.also]

    def with_also(self, globs: tuple[str, ...] | None) -> "Project":
        return replace(self, also=globs or ())

    def holds(self, folder: str) -> bool:
        """Whether a session that started in `folder` is this project's."""
        return any(
            paths.relative(folder, root + suffix) is not None
            for root in self.spellings
            for suffix in ("", WORKTREES_BESIDE)
        ) or (matching_folder(self.also, folder) is not None)


def matching_folder(globs: tuple[str, ...], path: str) -> str | None:
    """The folder at or above the path that one of the globs names, in the spelling of `paths.normal`."""
    names = paths.normal(path).split("/") if globs else []
    for glob in globs:
        for suffix in ("", WORKTREES_BESIDE):
            if (length := _matched_length((paths.normal(glob).rstrip("/") + suffix).split("/"), names)) is not None:
                # A folder of worktrees beside the match holds one in each subfolder.
                return "/".join(names[: length + bool(suffix)])
    return None


def _matched_length(patterns: list[str], names: list[str]) -> int | None:
    """The fewest first names that match. As in a shell, `*` stays within a name, and `**` is any number of names."""
    lengths = {0}
    for pattern in patterns:
        if pattern == "**":
            lengths = set(range(min(lengths, default=len(names) + 1), len(names) + 1))
        else:
            following = ((at + 1, names[at]) for at in lengths if at < len(names))
            lengths = {length for length, name in following if name == pattern or fnmatchcase(name, pattern)}
    return min(lengths, default=None)
