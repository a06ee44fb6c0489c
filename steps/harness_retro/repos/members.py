"""The repositories of a project: its own, and those in the table of a workspace's CLAUDE.md."""

import os
import re
from pathlib import Path

from harness_retro.core import paths
from harness_retro.repos import git
from harness_retro.repos.layout import repositories_in
from harness_retro.repos.tables import Row, read_tables

TABLE_FILE = "CLAUDE.md"
_ABOUT_REPOSITORIES = re.compile(r"\brepo(?:s|sitor\w+)?\b|\bреп(?:о|ы|озитори\w+)\b", re.IGNORECASE)


def own_repository(project: Path) -> Path | None:
    """A folder that merely lies under some repository, such as one of dotfiles, is no part of it."""
    if os.path.exists(project / ".git"):
        return project
    return git.top_level(project) if git.ask(project, "ls-files", "--", ".") else None


def listed_repositories(workspace: Path, is_a_repository: bool) -> list[Path]:
    """A row that leads to no repository is listed too, so that the owner is told of it."""
    tables = read_tables(workspace / TABLE_FILE) if os.path.isfile(workspace / TABLE_FILE) else []
    if not tables:
        return []
    by_name = {folder.name: folder for folder in repositories_in(workspace)}
    listed = []
    for header, *rows in tables:
        found = [_repository_in(row, workspace, by_name) for row in rows]
        named = [column for column, cell in enumerate(header) if _ABOUT_REPOSITORIES.search(cell[-1])]
        columns = [hit[0] for hit in found if hit] or ([] if is_a_repository else named)
        for row, hit in zip(rows, found, strict=True):
            if hit:
                listed.append(hit[1])
            elif columns and (named or not is_a_repository) and row[columns[0]][0].strip("-—– "):
                listed.append(_place(row[columns[0]][0], workspace))
    return list(dict.fromkeys(listed))


def _repository_in(row: Row, workspace: Path, by_name: dict[str, Path]) -> tuple[int, Path] | None:
    """The column that names a repository, by its path or else by its folder's name, and that repository."""
    texts = [(column, text) for column, cell in enumerate(row) for text in cell if text.strip("./ ")]
    by_path = [(column, _place(text, workspace)) for column, text in texts]
    hits = [(column, place) for column, place in by_path if os.path.exists(place / ".git")]
    names = ((column, paths.file_name(text).removesuffix(".git")) for column, text in texts)
    return next(iter(hits), None) or next(((column, by_name[name]) for column, name in names if name in by_name), None)


def _place(text: str, workspace: Path) -> Path:
    return Path(os.path.normpath(workspace / os.path.expanduser(text.strip().replace("\\", "/"))))
