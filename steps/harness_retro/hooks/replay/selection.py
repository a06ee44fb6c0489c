"""Which of a setup's handlers the client would start for a recorded call."""

from collections.abc import Hashable
from functools import lru_cache

from harness_retro.checks.refusal import checks_named_in
from harness_retro.checks.registration import is_guard
from harness_retro.core import paths
from harness_retro.core.text import shell_word
from harness_retro.harness.hooks import Handler
from harness_retro.harness.matching import is_for_tool, sees
from harness_retro.harness.permission_rules import Places
from harness_retro.harness.permissions import Request
from harness_retro.hooks.export import Block
from harness_retro.shell.scripts import script_name, short_name


@lru_cache(maxsize=1000)
def recorded_name(handler: Handler) -> str | None:
    """What an export would have under `hook` if this handler blocked a call."""
    line = " ".join([handler.command, *map(shell_word, handler.args or ())])
    return script_name(line) if handler.type in ("command", "powershell") else None


def name_of(handler: Handler) -> str:
    if handler.type != "command":
        return f"a handler of type {handler.type}"
    return recorded_name(handler) or f"an inline hook ({short_name(handler.line)})"


def request_of(call: Block) -> Request:
    root = call.root or call.cwd or "/project"
    return Request(call.tool or "", call.input, Places(call.cwd or root, root, call.home or paths.home_of(root) or "~"))


def handlers_for(call: Block, request: Request, handlers: list[Handler]) -> list[Handler]:
    """Each once, even if it stands under two matchers or in two files."""
    chosen: dict[Hashable, Handler] = {}
    for handler in at_work(call, handlers):
        if sees(handler, request):
            chosen.setdefault(handler.identity, handler)
    return list(chosen.values())


def at_work(call: Block, handlers: list[Handler]) -> list[Handler]:
    """An agent's hooks run only in that agent, and a skill's from its first use to the end of the session."""
    known = [it for it in handlers if not (it.agent or it.skill) or _is_in_use(it, call)]
    if call.hook is None or call.hook in map(recorded_name, known):
        return known
    # The hook that blocked the call was at work, even if the transcript does not show why.
    return known + [it for it in handlers if recorded_name(it) == call.hook]


def suspects(call: Block, handlers: list[Handler]) -> list[Handler]:
    """Those that may be the one which blocked the recorded call. A refusal in JSON does not name its hook."""
    if call.hook:
        return [it for it in handlers if recorded_name(it) == call.hook]
    # The guard sees every tool, but its refusals are known by their words.
    is_the_guards = bool(checks_named_in(call.message or ""))
    matching = (it for it in at_work(call, handlers) if is_for_tool(it, call.tool or ""))
    return [it for it in matching if is_guard(it.line) == is_the_guards]


def _is_in_use(handler: Handler, call: Block) -> bool:
    if handler.agent:
        return handler.agent == call.agent_type
    # A plugin's skill may be called without the plugin's name.
    return not {handler.skill, handler.skill.rpartition(":")[2]}.isdisjoint(call.skills)
