"""Replays cases in parallel, each in a sandbox of its own. The recorded call itself is never run."""

import json
import os
import re
import tempfile
import threading
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from harness_retro.core.errors import BadInputError
from harness_retro.core.process import run_limited
from harness_retro.core.text import one_line, shell_word, shorten
from harness_retro.harness.hooks import Handler, refuse_miscased_tools
from harness_retro.harness.matching import sees
from harness_retro.hooks.corpus import Case
from harness_retro.hooks.export import action_of
from harness_retro.hooks.replay.bases import Bases
from harness_retro.hooks.replay.breakage import breakage, mentions_an_absent_file
from harness_retro.hooks.replay.decision import ALLOW, ERROR, UNREPLAYABLE, Answer, answer_of, outcome
from harness_retro.hooks.replay.inputs import HarnessHooks
from harness_retro.hooks.replay.results import Result
from harness_retro.hooks.replay.sandbox import Sandbox
from harness_retro.hooks.sandbox_spec import file_path
from harness_retro.redaction.redactor import Redactor
from harness_retro.shell.scripts import script_name
from harness_retro.transcripts.events import Action

_SHOWN = 300
_REMEDY = "add a hook's own file to the setting hooks.files, and a project's file to the label's sandbox"


def replay(cases: list[Case], hooks: HarnessHooks, redact: Redactor) -> list[Result]:
    refuse_miscased_tools(hooks.client.handlers, {case.tool or "" for case in cases} - {""})
    stop = threading.Event()
    # More threads than cores, because a hook mostly waits for the programs that it starts.
    pool = ThreadPoolExecutor(max(8, 2 * (os.cpu_count() or 1)))
    with tempfile.TemporaryDirectory(prefix="bases-", dir=_sandboxes_folder()) as folder:
        bases = Bases(hooks.kit, Path(folder).resolve())
        try:
            return list(pool.map(_Replay(hooks, bases, _lacking_files(cases, hooks), redact, stop).result, cases))
        finally:
            # Hooks have no terminal, so Ctrl-C does not reach them by itself.
            stop.set()
            pool.shutdown(cancel_futures=True)


def _lacking_files(cases: list[Case], hooks: HarnessHooks) -> list[str]:
    """Files that hooks name and that neither the kit nor any label gives. A hook may pass silently without them."""
    given = {file_path(name) for case in cases for name in case.sandbox.files}
    return sorted(set(map(str, hooks.kit.withheld)) - given)


def _sandboxes_folder() -> Path | None:
    """The cache folder, because many hooks let anything under /tmp pass. None stands for the temporary folder."""
    folder = platformdirs.user_cache_path("harness-retro", appauthor=False).resolve()
    if shell_word(str(folder)) != str(folder):
        # A space in it would split the words of the recorded commands.
        return None
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class _Replay(Struct, frozen=True):
    hooks: HarnessHooks
    bases: Bases
    lacking_files: list[str]
    redact: Redactor
    stop: threading.Event

    def result(self, case: Case) -> Result:
        with tempfile.TemporaryDirectory(prefix="case-", dir=_sandboxes_folder(), ignore_cleanup_errors=True) as top:
            sandbox = Sandbox(case, Path(top).resolve(), self.hooks.kit, self.hooks.client.variables)
            answers = self._answers(case, sandbox)
        said, faults = ([] if answers else ["no handler matches this call"]), list[str]()
        for answer in answers:
            if answer.decision != ALLOW or answer.message:
                line = self._shown(sandbox.places.as_recorded(f"{answer.hook}: {answer.message or answer.decision}"))
                (faults if answer.decision in (ERROR, UNREPLAYABLE) else said).append(line)
        if answers and self.lacking_files:
            faults.append(self._shown(f"the sandbox lacks {', '.join(self.lacking_files[:3])}; {_REMEDY}"))
        elif any(answer.lacks_a_file for answer in answers):
            faults.append(f"the sandbox may lack a file; {_REMEDY}")
        call = action_of(case.tool, self.redact.value(case.input))
        return Result(
            id=case.id,
            hook=case.hook,
            call=Action(self._shown(call.tool), self._shown(call.subject)),
            expected=case.expected,
            got=outcome(answers, was_blocked_by_a_script=bool(case.hook)),
            why=case.why,
            known=case.known,
            said=said,
            faults=faults,
        )

    def _shown(self, text: str) -> str:
        return shorten(one_line(self.redact(text)), _SHOWN)

    def _answers(self, case: Case, sandbox: Sandbox) -> list[Answer]:
        call, places = sandbox.hook_input(), sandbox.places
        if not call.tool_name:
            return [Answer("the case", UNREPLAYABLE, "the transcript did not have the call; label it with skip")]
        handlers: dict[Hashable, Handler] = {}
        for handler in self.hooks.client.handlers:
            if sees(handler, call, places.root, places.home):
                handlers.setdefault(handler.identity, handler)
        try:
            if handlers:
                sandbox.lay_out(self.bases.base_for(case, sandbox.base_key))
        except (OSError, ValueError, BadInputError) as error:
            return [Answer("the sandbox", ERROR, f"it cannot be laid out: {error}")]
        # As the client writes it: hooks that have no JSON parser look for `"command":"`.
        stdin = json.dumps(to_builtins(call), ensure_ascii=False, separators=(",", ":")).encode(
            errors="backslashreplace"
        )
        return [self._ask(handler, sandbox, stdin + b"\n") for handler in handlers.values()]

    def _ask(self, handler: Handler, sandbox: Sandbox, stdin: bytes) -> Answer:
        if handler.type != "command":
            return Answer(f"a handler of type {handler.type}", UNREPLAYABLE, "this type cannot be replayed")
        name = script_name(" ".join([handler.command, *map(shell_word, handler.args or ())])) or "an inline hook"
        if missing := self.hooks.scripts[handler.identity].missing:
            return Answer(name, ERROR, f"{missing[0]} is not in the harness")
        seconds = handler.timeout or self.hooks.timeout
        try:
            command = _command(handler, sandbox)
            ended = run_limited(command, sandbox.places.cwd, sandbox.environment, seconds, stdin, self.stop)
        except (OSError, ValueError) as error:
            return Answer(name, ERROR, f"it cannot be started: {error}")
        if ended.exit_code is None:
            limit = "its timeout" if handler.timeout else "the setting hooks.timeout"
            return Answer(name, ERROR, f"it gave no answer in {seconds:g} s, {limit}, and was ended")
        answer = answer_of(name, ended, breakage(ended.stderr, sandbox.places.cwd))
        return replace(answer, lacks_a_file=answer.decision == ERROR and mentions_an_absent_file(ended.stderr))


def _command(handler: Handler, sandbox: Sandbox) -> list[str]:
    if handler.args is None:
        return ["sh", "-c", sandbox.with_own_scripts(handler.command)]
    # With no shell, the client itself fills in its path placeholders.
    return [
        re.sub(r"\$\{(CLAUDE_\w+)\}", lambda found: sandbox.environment.get(found[1], found[0]), word)
        for word in map(sandbox.with_own_scripts, (handler.command, *handler.args))
    ]
