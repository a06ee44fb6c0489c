"""The one place that runs git."""

import io
import os
import re
import subprocess
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.process import run_limited
from harness_retro.core.system import path_from
from harness_retro.core.text import one_line, shorten
from harness_retro.redaction.redactor import Redactor

REMOTES = "refs/remotes/"
REMOTE = f"{REMOTES}origin/"
LOCAL = "refs/heads/"

# Set when we run inside a git hook; they would point every call at that hook's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
# Reading would otherwise refresh the index, start a file monitor, or fetch what a partial clone lacks.
_ONLY_READ = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_PLAIN = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "color.ui=false")
_NEVER_ASK = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_URL_CREDENTIALS = re.compile(r"(?<=://)\S*@|\?[^\s']*")
# What `git cat-file --batch` prints before an object. For a name that it cannot find, it prints some other line.
_OBJECT_HEADER = re.compile(rb"([0-9a-f]+) (\w+) (\d+)\n?")


class GitError(BadInputError):
    """What git said, on one line and without credentials."""

    def __str__(self) -> str:
        # Worked out only now, because redaction is slow to start and most failures are merely a "no".
        lines = [line for line in self.args[0].splitlines() if line.strip() and not line.startswith("hint:")]
        telling = [line for line in lines if line.startswith(("fatal:", "error:", " ! ", "ssh:"))][:1] or lines[-1:]
        # "pre-receive hook declined" says nothing without the forge's own reason.
        reasons = [line for line in lines if re.match(r"remote: +\S", line) and "declined" in "".join(telling)]
        said = re.sub(r"^(?:fatal|error): ", "", _URL_CREDENTIALS.sub("", " ".join(telling + reasons[:2])))
        return shorten(one_line(Redactor()(said)), 300).rstrip(".") or "git failed and said nothing"


def run(folder: Path, *arguments: str, stdin: str = "", variables: Mapping[str, str] | None = None) -> str:
    """What git prints, without its last newline."""
    command, environment = ["git", "-C", str(folder), *arguments], _environment(variables or {})
    try:
        done = subprocess.run(command, input=as_bytes(stdin), capture_output=True, env=environment, check=False)
    except FileNotFoundError:
        raise GitError("git is not installed") from None
    if done.returncode:
        raise GitError((done.stderr or done.stdout).decode(errors="replace"))
    return done.stdout.decode(errors="surrogateescape").removesuffix("\n")


def as_bytes(text: str) -> bytes:
    """What `run` decoded, byte for byte. `os.fsdecode` would not do: on Windows it refuses what is not UTF-8."""
    return text.encode(errors="surrogateescape")


def read(folder: Path, *arguments: str, stdin: str = "") -> str:
    """As `run`, with no write to the repository and no network."""
    return run(folder, *_PLAIN, *arguments, stdin=stdin, variables=_ONLY_READ)


def ask(folder: Path, *arguments: str) -> str | None:
    """As `read`, with None for any failure."""
    try:
        return read(folder, *arguments)
    except GitError:
        return None


def run_unattended(folder: Path, *arguments: str, seconds: int) -> str:
    """Talks to a remote without ever asking for a password."""
    ended = run_limited(["git", *arguments], folder, _environment(_NEVER_ASK), seconds)
    if ended.exit_code != 0:
        raise GitError(f"no answer in {seconds} s" if ended.exit_code is None else ended.stderr)
    return ended.stdout


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return inherited | {"LANGUAGE": "en", **variables}


def top_level(folder: Path) -> Path | None:
    found = ask(folder, "rev-parse", "--show-toplevel")
    return Path(found) if found else None


def lines(items: Iterable[str]) -> str:
    """For `--stdin`."""
    return "".join(f"{item}\n" for item in items)


def branch_name(ref: str) -> str:
    return ref.removeprefix(LOCAL if ref.startswith(LOCAL) else REMOTE)


def current_ref(folder: Path) -> str:
    """The full ref of the branch that is checked out. Empty on a detached HEAD, and outside a repository."""
    return ask(folder, "symbolic-ref", "--quiet", "HEAD") or ""


class Object(Struct, frozen=True):
    id: str
    kind: str
    content: bytes


def objects(repository: Path, names: Collection[str]) -> list[Object | None]:
    """In the order of the names, with one call of git. None for one that is missing."""
    stream = io.BytesIO(as_bytes(read(repository, "cat-file", "--batch", stdin=lines(names))) if names else b"")
    found: list[Object | None] = []
    for _ in names:
        if header := _OBJECT_HEADER.fullmatch(stream.readline()):
            found.append(Object(header[1].decode(), header[2].decode(), stream.read(int(header[3]))))
            # A newline follows each object.
            stream.read(1)
        else:
            found.append(None)
    return found


class Worktree(Struct, frozen=True):
    path: Path
    # The full ref; empty when detached.
    branch: str
    # Such as `bare`, `locked` and `prunable`.
    marks: frozenset[str]


def worktrees(repository: Path) -> list[Worktree]:
    """The main checkout, then the linked worktrees."""
    records = (ask(repository, "worktree", "list", "--porcelain") or "").split("\n\n")
    fields = [dict(line.partition(" ")[::2] for line in record.split("\n")) for record in records]
    return [Worktree(Path(it["worktree"]), it.get("branch", ""), frozenset(it)) for it in fields if "worktree" in it]


def is_on_default_branch(repository: Path, path: Path) -> bool:
    """Whether the remote's default branch, or the local branch of that name, has the file."""
    inside, branch = path_from(repository, path), default_branch(repository)
    refs = (REMOTE + branch, LOCAL + branch) if branch else ("HEAD",)
    return any(ask(repository, "cat-file", "-e", f"{ref}:./{inside}") is not None for ref in refs)


def default_branch(repository: Path) -> str | None:
    """What origin/HEAD names, else a branch with a usual name, else the remote's only branch."""
    named = (ask(repository, "symbolic-ref", "--quiet", f"{REMOTE}HEAD") or "").removeprefix(REMOTE)
    names = list(filter(None, (named, "main", "master", ask(repository, "config", "init.defaultBranch"))))
    existing = (ask(repository, "for-each-ref", "--format=%(refname)", LOCAL, REMOTE) or "").split("\n")
    remote = [ref.removeprefix(REMOTE) for ref in existing if ref.startswith(REMOTE)]
    found = [name for name in names if name in remote] or [name for name in names if LOCAL + name in existing]
    return found[0] if found else remote[0] if len(remote) == 1 else None


def named_head(listing: str) -> str | None:
    """The default branch in the output of `git ls-remote --symref origin HEAD`."""
    found = re.search(rf"^ref: {LOCAL}(.+)\tHEAD$", listing, re.MULTILINE)
    return found[1] if found else None
