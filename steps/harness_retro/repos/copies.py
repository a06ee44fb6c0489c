"""A folder's files as the repository's branches and other worktrees have them. More branches cost no more git calls."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harness_retro.core import limits
from harness_retro.core.system import path_from
from harness_retro.repos import git


class Copy(Struct, frozen=True):
    # A branch's name or a worktree's path.
    place: str
    # By name. Subfolders are left out.
    files: dict[str, bytes]


def copies_of(folder: Path, root: Path, is_wanted: Callable[[str], bool]) -> list[Copy]:
    """Worktrees, then local branches, then those of the last fetch. What cannot be read is left out.

    `root` is any folder of the checkout that exists, and `is_wanted` takes a file's name.
    """
    copies = [Copy(str(top), files_in(there, is_wanted)) for top, there in in_other_worktrees(folder, root).items()]
    with suppress(git.GitError):
        copies += _on_branches(root, path_from(root, folder), is_wanted)
    return copies


def in_other_worktrees(path: Path, root: Path) -> dict[Path, Path]:
    """Where each other worktree would have the path, by the worktree's top."""
    if (top := git.top_level(root)) is None:
        return {}
    inside = Path(path_from(top, root.resolve()), path_from(root, path))
    return {it.path: it.path / inside for it in git.worktrees(root) if it.path != top and "bare" not in it.marks}


def files_in(folder: Path, is_wanted: Callable[[str], bool]) -> dict[str, bytes]:
    files = {}
    with suppress(OSError):
        for path in folder.iterdir():
            with suppress(OSError):
                if is_wanted(path.name) and path.is_file() and path.stat().st_size <= limits.DOCUMENT:
                    files[path.name] = path.read_bytes()
    return files


def _on_branches(root: Path, inside: str, is_wanted: Callable[[str], bool]) -> list[Copy]:
    """Of the branches that agree on the whole folder, only the first."""
    listed = git.read(root, "for-each-ref", "--format=%(refname)", git.LOCAL, git.REMOTES).split("\n")
    refs = [ref for ref in listed if ref and not ref.endswith("/HEAD")]
    first_with: dict[git.Object, str] = {}
    for ref, tree in zip(refs, git.objects(root, [f"{ref}:./{inside}" for ref in refs]), strict=True):
        if tree and tree.kind == "tree":
            first_with.setdefault(tree, ref.removeprefix(git.LOCAL).removeprefix(git.REMOTES))
    listings = {branch: _listing(tree, is_wanted) for tree, branch in first_with.items()}
    if not (wanted := {blob for listing in listings.values() for blob in listing.values()}):
        return []
    # A partial clone lacks some, and an older `cat-file` gives up at the first of those.
    trees = git.lines(tree.id for tree in first_with)
    present = git.read(
        root, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin", stdin=trees
    )
    blobs = filter(None, git.objects(root, wanted.intersection(present.split())))
    contents = {blob.id: blob.content for blob in blobs if len(blob.content) <= limits.DOCUMENT}
    return [
        Copy(branch, {name: contents[blob] for name, blob in listing.items() if blob in contents})
        for branch, listing in listings.items()
    ]


def _listing(tree: git.Object, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """The ids of a tree's plain files, by name. Each entry is a mode, a name, a zero and the id's bytes."""
    entries = re.findall(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(tree.id) // 2), tree.content, re.DOTALL)
    files = ((name.decode(errors="replace"), blob) for mode, name, blob in entries if mode.startswith(b"100"))
    return {name: blob.hex() for name, blob in files if is_wanted(name)}
