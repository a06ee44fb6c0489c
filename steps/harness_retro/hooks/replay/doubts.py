"""Why a case that today's hooks let pass may not count as allowed: the hook that blocked it was perhaps not asked."""

import re

from msgspec import Struct

from harness_retro.harness.hooks import Handler
from harness_retro.harness.matching import is_for_tool
from harness_retro.hooks.export import Block
from harness_retro.hooks.replay.mentions import paths_in
from harness_retro.hooks.replay.selection import at_work, suspects
from harness_retro.hooks.replay.setup import Setup

# A sandbox holds each recorded folder under its whole Unix path, and runs hooks with `sh`.
NOT_ON_WINDOWS = "hooks are not replayed on Windows; use Linux, macOS or WSL for that"
_PLACES = {"user": "the user's own files", "local": "the local settings", "plugin": "a plugin"}
_REMEDY = "register it again, correct `hook` in the export if it was renamed, or label the case with skip"


class Doubt(Struct, frozen=True):
    why: str
    # The hook belongs to a place that this machine lacks, as a CI lacks the user's settings, or cannot run here.
    is_elsewhere: bool = False


def doubt_about(case: Block, setup: Setup) -> Doubt | None:
    handlers, tool = setup.client.handlers, case.tool or ""
    found = suspects(case, handlers) or [it for it in at_work(case, handlers) if _starts(it, case.hook, setup)]
    absent = [_PLACES[scope] for scope in _PLACES if scope in case.hook_scopes and scope in setup.client.absent]
    if absent and not (case.hook and found):
        hook = f"{case.hook} is" if case.hook else "its hook may be"
        return Doubt(f"{hook} in {' or '.join(absent)}, which this machine lacks", is_elsewhere=True)
    if not found and case.hook:
        return Doubt(f"{case.hook} is not registered anywhere that was read; {_REMEDY}")
    if not found:
        return Doubt(f"no hook is registered for {tool}; register the one that blocked it, or label the case with skip")
    if not any(is_for_tool(it, tool) for it in found) and any(_is_miscased(it, tool) for it in found):
        return Doubt(f"the matcher of {case.hook} has {tool} in another letter case, so the client passes over it")
    return None


def _starts(handler: Handler, script: str | None, setup: Setup) -> bool:
    """A hook may have been put behind another script, which runs it."""
    trees = {kit.tree.top: kit.tree for kit in setup.kits}
    own = (trees[top].code_of(it.file) for top, it in setup.scripts[handler.identity].found)
    named = (mention.pattern.rpartition("/")[2] for code in (handler.line, *own) for mention in paths_in(code))
    return script is not None and script in named


def _is_miscased(handler: Handler, tool: str) -> bool:
    return re.search(handler.matcher.pattern, tool, re.IGNORECASE) is not None
