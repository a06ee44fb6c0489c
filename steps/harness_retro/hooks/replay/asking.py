"""Gives one call to one handler in a sandbox, and to the permission rules. The call itself is never run."""

import json
import re
import tempfile
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from os import cpu_count
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from harness_retro.core.errors import DiskFullError
from harness_retro.core.process import run_limited
from harness_retro.core.scratch import is_out_of_room, require_room
from harness_retro.harness.hooks import Handler
from harness_retro.harness.permissions import Request, Rule, stopping_rule
from harness_retro.hooks.export import Block
from harness_retro.hooks.replay.breakage import breakage, mentions_an_absent_file
from harness_retro.hooks.replay.decision import UNREPLAYABLE, Answer, answer_of, failed
from harness_retro.hooks.replay.sandbox import Sandbox
from harness_retro.hooks.replay.selection import name_of


@contextmanager
def workers() -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """Threads to ask in, and the event that ends their hooks. Those have no terminal, so Ctrl-C does not reach them."""
    # More threads than cores, because a hook mostly waits for the programs that it starts.
    pool, stop = ThreadPoolExecutor(max(8, 2 * (cpu_count() or 1))), threading.Event()
    try:
        yield pool, stop
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def ask(
    handler: Handler, call: Block, sandbox: Sandbox, stop: threading.Event, transcript: Path | None = None
) -> Answer:
    """`transcript` takes the place of the sandbox's empty one."""
    name, fails_closed = name_of(handler), handler.blocks_on_failure
    if handler.type != "command":
        return Answer(name, UNREPLAYABLE, fault="this type cannot be replayed")
    # As the client writes it: hooks that have no JSON parser look for `"command":"`.
    payload = json.dumps(to_builtins(sandbox.hook_input(call, transcript)), ensure_ascii=False, separators=(",", ":"))
    stdin, environment = f"{payload}\n".encode(errors="backslashreplace"), sandbox.environment_of(handler)
    seconds, cwd = handler.timeout or sandbox.setup.settings.timeout, sandbox.places.cwd
    try:
        ended = run_limited(_command(handler, sandbox, environment), cwd, environment, seconds, stdin, stop)
    except (OSError, ValueError) as error:
        # The payload goes through a file in the temporary folder.
        if is_out_of_room(error):
            raise DiskFullError(tempfile.gettempdir()) from None
        return failed(name, f"it cannot be started: {error}", fails_closed)
    if ended.exit_code is None:
        limit = "its timeout" if handler.timeout else "the setting hooks.timeout"
        answer = failed(name, f"it gave no answer in {seconds:g} s, {limit}, and was ended", fails_closed)
        return replace(answer, has_timed_out=True)
    answer, as_recorded = answer_of(name, ended, fails_closed), sandbox.places.as_recorded
    missing = [f"{word} is not in the harness" for word in sandbox.setup.scripts[handler.identity].missing]
    fault = next(iter(missing), None) or breakage(ended.stderr, cwd) or answer.fault
    if fault:
        require_room(sandbox.places.top, ended.stderr)
    return replace(
        answer,
        message=as_recorded(answer.message),
        fault=as_recorded(fault),
        fails_closed=fails_closed and answer.decision == "deny",
        lacks_a_file=not missing and mentions_an_absent_file(ended.stderr),
        new_input=answer.new_input and json.loads(as_recorded(json.dumps(answer.new_input, ensure_ascii=False))),
    )


def ask_rules(rules: list[Rule], request: Request, answers: list[Answer]) -> list[Answer]:
    """They apply whatever the hooks answered, and to the input as those left it."""
    if new_input := next((answer.new_input for answer in reversed(answers) if answer.new_input), None):
        request = Request(request.tool, new_input, request.places)
    rule = stopping_rule(rules, request)
    return [Answer(str(rule), rule.effect, f"in {rule.file}")] if rule else []


def _command(handler: Handler, sandbox: Sandbox, environment: Mapping[str, str]) -> list[str]:
    if handler.args is None:
        return ["sh", "-c", sandbox.with_own_scripts(handler.command)]
    # With no shell, the client itself fills in its path placeholders.
    return [
        re.sub(r"\$\{(CLAUDE_\w+)\}", lambda found: environment.get(found[1], found[0]), word)
        for word in map(sandbox.with_own_scripts, (handler.command, *handler.args))
    ]
