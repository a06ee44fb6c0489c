"""Which harness a folder is, whatever worktree or clone it lies in. The id is part of every issue's label."""

import hashlib
import os
import platform
import re
import sqlite3
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.repos import git
from harness_retro.repos.remote_address import canonical_name

ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
# A clone of a local clone is followed back this many times at most.
_LONGEST_CHAIN = 8


@dataclass(frozen=True)
class Marks:
    """Three things to recognise a harness by. For one in a subfolder of its repository, each ends in that folder."""

    harness: Path

    @cached_property
    def folder(self) -> str:
        """Where it is on this machine; for a worktree, in the main checkout."""
        return self._mark(_main_folder(self.harness))

    @cached_property
    def source(self) -> str:
        """Follows `origin` from clone to clone, to a remote's address or to a folder that has no origin."""
        repository = self.harness
        for _ in range(_LONGEST_CHAIN):
            if not (url := git.ask(repository, "remote", "get-url", "origin")):
                break
            if name := canonical_name(url):
                return self._mark(name)
            repository = _main_folder(repository) / os.path.expanduser(url.removeprefix("file://"))
        return self._mark(_main_folder(repository))

    @cached_property
    def root(self) -> str:
        """The first commit; empty if there is none, or the clone lacks it."""
        is_whole = git.ask(self.harness, "rev-parse", "--is-shallow-repository") == "false"
        first = is_whole and git.ask(self.harness, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
        return self._mark(first) if first else ""

    @cached_property
    def _inside(self) -> str:
        return (git.ask(self.harness, "rev-parse", "--show-prefix") or "").rstrip("/")

    def _mark(self, start: object) -> str:
        return os.fsencode(os.path.join(str(start), self._inside).rstrip("/")).decode(errors="backslashreplace")


def known_id(sql: sqlite3.Connection, marks: Marks) -> str | None:
    """By its remote address, else by its folder. A folder whose first commit has changed holds another harness."""
    rows = sql.execute("select * from harnesses order by rowid desc").fetchall()
    for row in rows:
        if row["source"] == marks.source and not os.path.isabs(marks.source):
            return str(row["id"])
    for row in rows:
        is_here = row["source"] == marks.source or row["folder"] == marks.folder
        if is_here and not (row["root"] and marks.root and row["root"] != marks.root):
            return str(row["id"])
    return None


def settle_id(sql: sqlite3.Connection, marks: Marks, named: str | None) -> str:
    """The harness's id, which the hub remembers from now on."""
    harness_id = named or known_id(sql, marks) or _new_id(sql, marks)
    here = (marks.source, marks.folder)
    sql.execute("delete from harnesses where source = ? and folder = ?", here)
    sql.execute("insert into harnesses values (?, ?, ?, ?)", (harness_id, *here, marks.root))
    return harness_id


def _new_id(sql: sqlite3.Connection, marks: Marks) -> str:
    if marks.root and (twin := sql.execute("select * from harnesses where root = ?", (marks.root,)).fetchone()):
        raise BadInputError(
            f"{marks.harness} shares its history with the harness at {twin['source']} but not its origin, so it may "
            f"be that one or a fork; push once with `--harness-id {twin['id']}` if it is the same, or with a new name."
        )
    # An address gives every machine the same id. A folder must not: elsewhere that path may hold another harness.
    seed = f"{platform.node()} {marks.source} {marks.root}" if os.path.isabs(marks.source) else marks.source
    return hashlib.sha256(seed.encode()).hexdigest()[:10]


def _main_folder(folder: Path) -> Path:
    common = git.ask(folder, "rev-parse", "--git-common-dir")
    real = Path(os.path.realpath(folder / (common or "")))
    return real.parent if real.name == ".git" else real
