"""Tells whether two folders hold the same repository. Git's files are read directly, since this is asked of many."""

import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harness_retro.repos.remote_address import canonical_name

_REMOTE = re.compile(r"^\s*url\s*=\s*(\S.*?)\s*$", re.MULTILINE)


class Repository(Struct, frozen=True):
    # Of the checkout or worktree.
    top: str
    # The top of the main checkout, if this is a linked worktree.
    main: str
    remotes: frozenset[str]

    def is_same_as(self, other: "Repository") -> bool:
        """A clone of a folder has that folder for its remote."""
        return not (self.remotes | {self.main}).isdisjoint(other.remotes | {other.main})

    def is_another_checkout_of(self, other: "Repository") -> bool:
        return self.top != other.top and self.is_same_as(other)


def repository_at(folder: str) -> Repository | None:
    """None if the folder is not on this machine, or lies in no repository."""
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return None
    top = next((it for it in (Path(folder), *Path(folder).parents) if os.path.exists(it / ".git")), None)
    if top is None:
        return None
    shared, config = top / ".git", ""
    with suppress(OSError, ValueError):
        if shared.is_file():
            shared = top / os.fsdecode(shared.read_bytes().removeprefix(b"gitdir:").strip())
        if (shared / "commondir").is_file():
            shared = (shared / os.fsdecode((shared / "commondir").read_bytes().strip())).resolve()
        config = (shared / "config").read_text("utf-8", "replace")
    sections = re.findall(r"^\[remote [^\[]*", config, re.MULTILINE)
    urls = [url for section in sections for url in _REMOTE.findall(section)]
    remotes = {
        canonical_name(url) or os.path.normpath(url.removeprefix("file://")).removesuffix(f"{os.sep}.git")
        for url in urls
    }
    return Repository(str(top), str(shared.parent if shared.name == ".git" else top), frozenset(remotes))
