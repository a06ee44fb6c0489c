"""A label's `sandbox`: the project as the hooks should find it."""

import posixpath
import re

from msgspec import Struct

from harness_retro.core import paths
from harness_retro.core.files import Json
from harness_retro.core.labels_file import SANDBOX_KEYS
from harness_retro.core.text import misspelled_key, shorten

# What `git check-ref-format --branch` refuses.
_NO_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/]|[/.]$|(?:^|/)\.|\.lock(?:/|$)|^(?:HEAD|@)?$")
_NAME_LIMIT = 255
_PATH_LIMIT = 500


class SandboxSpec(Struct, frozen=True):
    # Empty for the branch that the call was made on.
    branch: str
    # Path -> text.
    files: dict[str, str]
    # The corpus repeats it as it was written, with any notes of the owner's.
    written: Json


def sandbox_spec(written: object) -> SandboxSpec:
    """For a value in which `sandbox_fault` found none."""
    if not isinstance(written, dict):
        return SandboxSpec("", {}, {})
    return SandboxSpec((written.get("branch") or "").strip(), written.get("files") or {}, written)


def is_branch_name(name: str) -> bool:
    return _NO_BRANCH.search(name) is None


def file_path(name: str) -> str:
    """Relative and with forward slashes. It keeps a last slash, which makes it a folder."""
    slashed = name.strip().replace("\\", "/")
    return posixpath.normpath(slashed) + ("/" if slashed.endswith("/") else "")


def sandbox_fault(sandbox: object) -> str | None:
    """What is wrong with it, as the rest of a sentence about its label."""
    if sandbox is None:
        return None
    bad_shape = 'has a bad \'sandbox\' (write {"branch": "main", "files": {"docs/plan.md": "its text"}})'
    if not isinstance(sandbox, dict):
        return bad_shape
    branch, files = sandbox.get("branch") or "", sandbox.get("files") or {}
    if not (isinstance(branch, str) and isinstance(files, dict) and all(type(text) is str for text in files.values())):
        return bad_shape
    if fault := misspelled_key(sandbox, SANDBOX_KEYS):
        return f"has a sandbox that {fault}"
    if branch and not is_branch_name(branch.strip()):
        return f"has the sandbox branch {branch!r} (write a name that git accepts)"
    every_path = {file_path(name) for name in files}
    for name in files:
        if fault := _path_fault(file_path(name), every_path):
            return f"has the sandbox path {shorten(name, 200)!r}, which {fault}"
    return None


def _path_fault(path: str, every_path: set[str]) -> str | None:
    if len(path) > _PATH_LIMIT:
        return f"is longer than the limit of {_PATH_LIMIT} characters (shorten it)"
    parts = path.rstrip("/").split("/")
    if parts[0] in ("", "..", "~") or paths.is_windows(path):
        return "leaves the sandbox (write a path relative to the project's root)"
    if ".git" in map(str.lower, parts):
        return "lies in .git (name the branch under 'branch')"
    if parts == ["."] or not path.isprintable() or any(len(part.encode()) > _NAME_LIMIT for part in parts):
        return "is no file name (write one such as docs/plan.md)"
    if any(path[: slash.start()] in every_path for slash in re.finditer("/", path)):
        return "lies under another file (end a folder's name with a slash)"
    return None
