"""What is wrong with the hooks as they are registered."""

import difflib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from harness_retro.harness.contents import HookFault
from harness_retro.harness.files import Files
from harness_retro.harness.hook_commands import runs_of
from harness_retro.harness.hook_scripts import script_paths
from harness_retro.harness.matchers import TOOL_EVENTS, mended_matcher, overlap
from harness_retro.harness.registrations import Registration

# These fire every time, and the client ignores their matcher.
_UNMATCHED_EVENTS = (
    *("UserPromptSubmit", "Stop", "PostToolBatch", "TeammateIdle", "TaskCreated", "TaskCompleted", "WorktreeCreate"),
    *("WorktreeRemove", "MessageDisplay", "CwdChanged"),
)
_EVENTS = (
    *TOOL_EVENTS,
    *_UNMATCHED_EVENTS,
    *("SessionStart", "SessionEnd", "Setup", "UserPromptExpansion", "Notification", "SubagentStart", "SubagentStop"),
    *("StopFailure", "InstructionsLoaded", "ConfigChange", "DirectoryAdded", "FileChanged", "PreCompact"),
    *("PostCompact", "PreModelSwitch", "PostModelSwitch", "Elicitation", "ElicitationResult"),
)
_BY_LETTERS = {event.lower(): event for event in _EVENTS}
_INVENTED_EVENT = re.compile(
    r"(pre|before|post|after)(?:commit|push|merge|(?:file)?(?:edit|write|save)|bash|tool(?:call)?)"
)
_CHECKS_FIRST = re.compile(r"(?:\[|\btest) +(?:! +)?-[efrsx] ")


def find_hook_faults(files: Files, registered: list[Registration]) -> list[HookFault]:
    """A plugin's own faults are its author's, and are left out."""
    faults, working = [], []
    for registration in registered:
        if (fault := _never_fires(registration) or _lacks_script(files, registration)) is None:
            working.append(registration)
        elif registration.hook.scope != "plugin":
            faults.append(fault)
    return [*faults, *_registered_twice(files, working)]


def _never_fires(registration: Registration) -> HookFault | None:
    hook = registration.hook
    if hook.event not in _EVENTS and (event := _meant_event(hook.event)):
        return HookFault(hook, "unknown-event", instead=event)
    if hook.event in TOOL_EVENTS and (matcher := mended_matcher(hook.matcher)) is not None:
        return HookFault(hook, "never-matches", instead=matcher)
    return None


def _meant_event(event: str) -> str | None:
    """The client gains events, so only a slip of spelling, or a name that people often make up, counts."""
    letters = re.sub(r"[-_ ]", "", event).lower()
    if invented := _INVENTED_EVENT.fullmatch(letters):
        return "PreToolUse" if invented[1] in ("pre", "before") else "PostToolUse"
    # A leading `_` is how people switch a part of JSON off.
    near = [] if event.startswith("_") else difflib.get_close_matches(letters, _BY_LETTERS, n=1, cutoff=0.9)
    return _BY_LETTERS[near[0]] if near else None


def _lacks_script(files: Files, registration: Registration) -> HookFault | None:
    """The user's hooks serve every project, and a clone lacks the scripts that were never committed."""
    hook = registration.hook
    if hook.scope not in ("project", "local") or _CHECKS_FIRST.search(hook.command):
        return None
    for path in script_paths(files, registration):
        checkout = files.checkout_of(path)
        if checkout is None or not checkout.is_in_git or files.disk.kind(path) != "absent":
            continue
        inside = checkout.inside(path)
        if checkout.ignored([inside]):
            continue
        is_surely_meant = files.has_project and inside.startswith(".claude/")
        if is_surely_meant or inside in checkout.removals.of_paths:
            missing = replace(hook, script=files.name_of(path))
            return HookFault(missing, "script-missing", instead=checkout.successor_of(inside))
    return None


def _registered_twice(files: Files, registered: list[Registration]) -> Iterator[HookFault]:
    by_work: dict[Hashable, list[Registration]] = defaultdict(list)
    for registration in registered:
        hook = registration.hook
        if not hook.only_in and (runs := runs_of(files, registration)):
            # The parser drops variables and redirections, which may make two runs of one script differ.
            marks = re.findall(r"(?<![\w-])[A-Z_]+=\S*|>>? *(?!/dev/null)[\w~$/.\"]\S*", hook.command)
            alike = by_work[hook.event, hook.condition, tuple(runs), tuple(marks)]
            if other := next((it for it in alike if _both_run(it, registration)), None):
                # The fault is laid at the one that the owner can edit.
                first, second = (hook, other.hook) if hook.scope == "plugin" else (other.hook, hook)
                if second.scope != "plugin":
                    yield HookFault(second, "twice", first.place)
            alike.append(registration)


def _both_run(one: Registration, another: Registration) -> bool:
    first, second = one.hook, another.hook
    # The client runs identical commands once, unless one of them is a plugin's.
    if first.command == second.command and one.plugin_folder == another.plugin_folder:
        return False
    # Two users' folders, or a project and a harness beside it, are never loaded together.
    if first.scope == second.scope and one.source != another.source:
        return False
    return first.event in _UNMATCHED_EVENTS or overlap(first.matcher, second.matcher)
