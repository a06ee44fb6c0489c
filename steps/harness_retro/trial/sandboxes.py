"""The sandboxes of one side. Each is laid out once, and serves all the calls made in its folder and on its branch.

Nobody knows which files the project had when a call was made. So a hook that looks at files is asked twice: in a *bare*
sandbox, which has only the hooks' own files, and in a *furnished* one, which has all that it might look for.
"""

import re
import tempfile
import threading
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from harness_retro.core.errors import DiskFullError
from harness_retro.core.scratch import is_out_of_room
from harness_retro.hooks.export import Block
from harness_retro.hooks.replay.bases import Bases
from harness_retro.hooks.replay.sandbox import Sandbox
from harness_retro.hooks.replay.scripts import HOME
from harness_retro.hooks.replay.setup import Setup
from harness_retro.hooks.sandbox_spec import SandboxSpec, is_branch_name
from harness_retro.shell import parser
from harness_retro.trial.needs import Needs

_PLAIN_PATH = re.compile(r"[\w./][\w./@+-]*")


class Sandboxes:
    def __init__(self, setup: Setup, folder: Path) -> None:
        self._folder, self._bases = folder, Bases(setup, folder)
        self._made: dict[Hashable, Sandbox] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def bare(self, call: Block) -> Sandbox:
        return self._sandbox(call, None)

    def furnished(self, call: Block, needs: Needs) -> Sandbox:
        """It also has the files that the call names."""
        sandbox = self._sandbox(call, needs)
        with self._locks.setdefault(sandbox.places.top, threading.Lock()):
            if _add_files(sandbox, _files_named(call, sandbox), needs) and needs.asks_git:
                sandbox.stage_all()
        return sandbox

    def _sandbox(self, call: Block, needs: Needs | None) -> Sandbox:
        key = call.root, call.home, call.started_in, call.cwd, call.branch, needs and needs.code
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                # Where the branch is unknown, the bare sandbox is on the default branch.
                spec = SandboxSpec("" if needs is None or has_a_branch(call) else "some-work", {}, {})
                sandbox = self._bases.sandbox_for(call, spec, Path(tempfile.mkdtemp(dir=self._folder)))
                if needs:
                    _furnish(sandbox, needs)
                self._made[key] = sandbox
            return self._made[key]


def has_a_branch(call: Block) -> bool:
    return is_branch_name(call.branch or "")


def _furnish(sandbox: Sandbox, needs: Needs) -> None:
    """The files are staged and not committed, so that a hook which asks git for changes finds some."""
    places = sandbox.places
    in_project = dict.fromkeys((places.root, places.project, places.cwd))
    paths = [
        folder / re.sub(r"[*?]+|\[.*?\]", "x", mention.pattern)
        for mention in needs.named
        for folder in ([places.home] if mention.start == HOME else in_project)
    ]
    _add_files(sandbox, [*paths, places.root / "changed.txt"], needs)
    sandbox.stage_all()


def _files_named(call: Block, sandbox: Sandbox) -> Iterator[Path]:
    """The file of an edit or a read, and the arguments of a shell line that look like paths."""
    arguments, cwd = sandbox.places.moved(call.input), sandbox.places.cwd
    if isinstance(path := arguments.get("file_path") or arguments.get("notebook_path"), str):
        yield cwd / path
    commands = parser.commands_of_call(str(arguments.get("command")), str(cwd), None) if call.tool == "Bash" else []
    for command in commands:
        for word in filter(_PLAIN_PATH.fullmatch, command.words[1:]):
            if "/" in word or "." in word or command.program in ("rm", "mv", "cp"):
                # A name with no ending is more often a folder's, and git knows a folder only by a file in it.
                yield Path(command.folder, word, "" if "." in Path(word).name else "file")


def _add_files(sandbox: Sandbox, paths: Iterable[Path], needs: Needs) -> bool:
    """Each holds the hook's own code, which has any word that the hook searches for; as comments, should it be run.

    True if any was new.
    """
    has_added = False
    for path in paths:
        try:
            real = path.resolve()
            if not real.exists() and real.is_relative_to(sandbox.places.top) and ".git" not in real.parts:
                real.parent.mkdir(parents=True, exist_ok=True)
                real.write_text(re.sub(r"(?m)^", "# ", needs.code), encoding="utf-8", errors="replace")
                has_added = True
        except (OSError, ValueError) as error:
            # Otherwise the name is impossible, or lies under another file.
            if is_out_of_room(error):
                raise DiskFullError(sandbox.places.top.parent) from None
    return has_added
