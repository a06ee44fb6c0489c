"""Every look that the harness's reader takes at the disk or at git. They are noted, so that the next run can repeat
them and, if all come out the same, keep the last result.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from msgspec import DecodeError, Raw, Struct, json

from harness_retro.core import limits
from harness_retro.core.memo import key_of
from harness_retro.repos import git

Question = Literal["kind", "real", "content", "names", "files", "head", "ignored", "servers"]
Kind = Literal["file", "folder", "other", "dead-link", "absent"]


class Folders(Struct, frozen=True):
    # It need not be on this machine.
    project: Path
    harness: Path
    users: tuple[Path, ...]
    # Where the retros are written.
    retros: Path


class Look(Struct, frozen=True, array_like=True):
    question: Question
    # A path, and whatever else the question needs, each behind a NUL.
    subject: bytes
    # Of the answer.
    digest: bytes


class Disk:
    def __init__(self) -> None:
        self._answers: dict[tuple[Question, str], bytes | OSError] = {}

    @property
    def looks(self) -> list[Look]:
        return [Look(asked, os.fsencode(path), _digest(answer)) for (asked, path), answer in self._answers.items()]

    def is_as_it_was(self, looks: Iterable[Look]) -> bool:
        return all(_digest(self._answer(it.question, os.fsdecode(it.subject))) == it.digest for it in looks)

    def kind(self, path: Path) -> str:
        """`file`, `folder`, `other`, `dead-link` or `absent`. Links are followed."""
        return self._text("kind", path)

    def real(self, path: Path) -> Path:
        return Path(self._text("real", path) or path)

    def content(self, path: Path) -> bytes:
        """One byte more than the limit, at most."""
        if isinstance(answer := self._answer("content", str(path)), OSError):
            raise answer
        return answer

    def names(self, folder: Path) -> list[str]:
        return self._list("names", folder)

    def fault_in_listing(self, folder: Path) -> str:
        answer = self._answer("names", str(folder))
        return (answer.strerror or "") if isinstance(answer, OSError) else ""

    def files(self, folder: Path, but: str) -> list[str]:
        """Those below the folder that git tracks or would offer to add. Ignored trees are never walked."""
        return self._list("files", f"{folder}\0{but}")

    def head(self, folder: Path) -> str:
        """Whether the clone is shallow, and its commit, on a line each. Empty without git or a commit."""
        return self._text("head", folder)

    def ignored(self, folder: Path, paths: Iterable[str]) -> set[str]:
        asked = sorted(set(paths))
        return set(self._list("ignored", "\0".join([str(folder), *asked]))) if asked else set()

    def servers(self, state_file: Path, project: Path) -> list[tuple[str, str]]:
        """The scope and the name of each MCP server in the client's `.claude.json`."""
        return [it.partition(" ")[::2] for it in self._list("servers", f"{state_file}\0{project}")]

    def _list(self, question: Question, subject: Path | str) -> list[str]:
        return sorted(set(self._text(question, subject).split("\0")) - {""})

    def _text(self, question: Question, subject: Path | str) -> str:
        answer = self._answer(question, str(subject))
        return "" if isinstance(answer, OSError) else os.fsdecode(answer)

    def _answer(self, question: Question, subject: str) -> bytes | OSError:
        if (question, subject) not in self._answers:
            answer: bytes | OSError
            try:
                answer = os.fsencode(_ANSWERERS[question](subject))
            except OSError as error:
                answer = error
            except (git.GitError, ValueError, DecodeError, RecursionError):
                # No repository, nothing ignored, a file that the client is just writing, or an impossible path.
                answer = b""
            self._answers[question, subject] = answer
        return self._answers[question, subject]


def _digest(answer: bytes | OSError) -> bytes:
    return key_of(answer) if isinstance(answer, bytes) else str(answer.errno).encode()


def _kind(path: str) -> Kind:
    if os.path.isfile(path):
        return "file"
    if not os.path.lexists(path):
        return "absent"
    return "folder" if os.path.isdir(path) else "other" if os.path.exists(path) else "dead-link"


def _content(path: str) -> bytes:
    # Opening a pipe would wait for ever.
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as stream:
        return stream.read(limits.SMALL_FILE + 1)


def _files(subject: str) -> str:
    folder, _, but = subject.partition("\0")
    left_out = [f":(exclude,literal){but}"] if but else []
    return git.read(Path(folder), "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *left_out)


class _ClientState(Struct, rename="camel"):
    """The part of `.claude.json` that is decoded. The rest holds the account, and changes with every session."""

    mcp_servers: dict[str, Raw] = {}
    projects: "dict[str, _ClientState]" = {}


def _servers(subject: str) -> str:
    path, _, project = subject.partition("\0")
    state = json.decode(Path(path).read_bytes(), type=_ClientState) if os.path.isfile(path) else _ClientState()
    local = state.projects.get(project, _ClientState())
    return "\0".join([*(f"user {it}" for it in state.mcp_servers), *(f"local {it}" for it in local.mcp_servers)])


def _ignored(subject: str) -> str:
    folder, _, paths = subject.partition("\0")
    return git.read(Path(folder), "check-ignore", "--no-index", "--stdin", "-z", stdin=paths + "\0")


_ANSWERERS: dict[Question, Callable[[str], str | bytes]] = {
    "kind": _kind,
    "real": os.path.realpath,
    "content": _content,
    "names": lambda folder: "\0".join(sorted(os.listdir(folder))),
    "files": _files,
    "servers": _servers,
    "head": lambda folder: git.read(Path(folder), "rev-parse", "--is-shallow-repository", "HEAD"),
    "ignored": _ignored,
}
