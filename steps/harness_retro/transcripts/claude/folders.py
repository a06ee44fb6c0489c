"""Where Claude Code keeps a project's transcripts, and how it names them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from harness_retro.core import paths
from harness_retro.core.project import Project

# The client cuts a longer slug here and adds a hash.
_SLUG_LIMIT = 200
_ORPHANED = ".orphaned-"


def root(client_dir: Path) -> Path:
    return client_dir / "projects"


def slug(project_path: str) -> str:
    """The name of a project's folder: its path, with a dash for each UTF-16 unit that is no ASCII letter or digit."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", project_path)


def is_slug(folder_name: str) -> bool:
    """A slug starts with the dash of `/`, or with a drive."""
    return re.match(r"-|[A-Za-z]--", folder_name) is not None


def may_hold(project: Project, folder_name: str) -> bool:
    """Sessions that began in a subfolder or a worktree lie in folders whose names start with the project's slug.

    A name that is no slug was chosen with `CLAUDE_CODE_PROJECT_DIR_NAME`, and may be any project's.
    """
    name = folder_name.lower()
    return (
        _matches(project, folder_name, exact=False)
        or any(name.startswith(slug(start).lower()[:_SLUG_LIMIT]) for start in project.also_beginnings)
        or not is_slug(name)
    )


def is_surely_of(project: Project, folder_name: str) -> bool:
    """Whether the name is that of the project's own folder or a worktree's. `-p-repo-tools` may be anyone's."""
    name = folder_name.lower()
    slugs = [slug(spelling).lower() for spelling in project.spellings]
    return any(name == own or name.startswith((f"{own}--", f"{own}-wt-")) for own in slugs)


def _matches(project: Project, name: str, exact: bool) -> bool:
    def matches(name: str, spelling: str) -> bool:
        wanted = slug(spelling)
        if paths.is_windows(spelling):
            name, wanted = name.lower(), wanted.lower()
        return name == wanted if exact and len(wanted) <= _SLUG_LIMIT else name.startswith(wanted[:_SLUG_LIMIT])

    return any(matches(name, spelling) for spelling in project.spellings)


def session_of(file_name: str, session_id: str | None) -> tuple[str, bool]:
    """A session is named by its file, because records copied from another session keep that one's `sessionId`.

    Only an `agent-*.jsonl` beside the sessions has nothing else to go by.
    """
    first, is_nested, _ = file_name.partition("/")
    if is_orphaned(file_name):
        return first.partition(_ORPHANED)[0].encode(errors="replace").decode(), True
    is_subagent = bool(is_nested) or first.startswith("agent-")
    if is_subagent and not is_nested and session_id:
        return session_id, True
    return first.removesuffix(".jsonl").encode(errors="replace").decode(), is_subagent


def is_orphaned(file_name: str) -> bool:
    """An earlier transcript of a session, which the client set aside. It is no session, but the owner speaks in it."""
    return _ORPHANED in file_name and "/" not in file_name


def transcript_names(folder: str, inside: str = "") -> Iterator[str]:
    """Those at the top, and those at any depth under `<session>/subagents/`."""
    depth = inside.count("/")
    try:
        with os.scandir(f"{folder}/{inside}") as listing:
            entries = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing]
    except OSError:
        # Listed as if it were a file, so that the run names it as unreadable.
        yield inside.removesuffix("/")
        return
    for name, is_folder in entries:
        # A workflow's journal lies among its agents' files but is no transcript.
        if name.endswith(".jsonl") and (depth == 0 or (depth > 1 and name != "journal.jsonl")):
            yield inside + name
        elif is_folder and (depth != 1 or name == "subagents"):
            yield from transcript_names(folder, f"{inside}{name}/")


def is_named_after(project: Project, folder_name: str) -> bool:
    return _matches(project, folder_name, exact=True)
