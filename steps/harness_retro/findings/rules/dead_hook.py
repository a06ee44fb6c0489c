"""A hook is there to guard something and never runs, so the owner relies on a guard that does not exist.

One finding for each cause, such as all the matchers that are written like permission rules.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from harness_retro.core.paths import file_name
from harness_retro.findings import patching
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Codes, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.harness.contents import HookFault, HookifyRule
from harness_retro.patches.edits import Edit, MendMatcher
from harness_retro.shell.scripts import short_name

# The plugin hookify runs this at the end of every turn, and the client records every Stop hook.
_HOOKIFY_STOP = "hooks/stop.py"
_BLOCKS_WITH_1 = re.compile(r"\b(?:blocked|not allowed|forbidden|denied)\b.{0,400}?\bexit[ (]+1\b", re.I | re.DOTALL)
# Exit code 2, one that is worked out or is another program's, or an answer in JSON.
_MAY_BLOCK = re.compile(r"\bexit[ (]+(?![ (]*[01]\b)\S|\breturn 2\b|\bexec |[dD]ecision|\bsource ")
_MAY_ALLOW = re.compile(r"""["'](?:allow|approve)\\?["']""")
_LEAST_SESSIONS, _SHOWN = 3, 5


def find(observed: Observed) -> Iterator[Proposal]:
    yield from _wrongly_registered(observed)
    yield from _never_started(observed)
    yield from _unable_to_block(observed)
    yield from _idle_hookify_rules(observed)


def _wrongly_registered(observed: Observed) -> Iterator[Proposal]:
    faults = defaultdict[str, list[HookFault]](list)
    for fault in observed.harness.hook_faults:
        if fault.why != "twice":
            faults[fault.why].append(fault)
    for why, group in faults.items():
        first = group[0]
        values: Values = {
            "hooks": _names([it.hook.script or short_name(it.hook.command) for it in group]),
            "matcher": Code(first.hook.matcher),
            "event": Code(first.hook.event),
            "script": Code(first.hook.script),
            "instead": Code(first.instead),
            "hint": Phrase("hint") if first.instead else Text(""),
        }
        proposal = _proposal(why, [Line(it.hook.place, it.hook.command) for it in group], values, observed)
        yield replace(proposal, edits=[edit for it in group for edit in _mended_matcher(it, observed)])


def _mended_matcher(fault: HookFault, observed: Observed) -> list[Edit]:
    """Only where it is plain which calls were meant, and where no hook under that matcher could allow one."""
    hook, is_miscased = fault.hook, fault.hook.matcher.lower() == fault.instead.lower()
    is_a_rule = re.fullmatch(rf"{re.escape(fault.instead)}\([^()|]+\)", hook.matcher) and ".*" not in hook.matcher
    if fault.why != "never-matches" or not (fault.instead and (is_miscased or is_a_rule)):
        return []
    beside = [it for it in observed.harness.hooks if (it.event, it.matcher) == (hook.event, hook.matcher)]
    scripts = {it.place.file: "\n".join(it.lines) for it in observed.harness.hook_scripts}
    may_allow = (it.script not in scripts or _MAY_ALLOW.search(it.command + scripts[it.script]) for it in beside)
    if hook.event in ("PreToolUse", "PermissionRequest") and any(may_allow):
        return []
    return patching.editing_a_hook(hook, MendMatcher, tools=fault.instead, condition=hook.matcher if is_a_rule else "")


def _never_started(observed: Observed) -> Iterator[Proposal]:
    """For scripts whose settings cannot be read. Only older clients record every start of a hook, without its time."""
    scripts = observed.harness.unaccounted_scripts
    since = max((it.since or "" for it in scripts), default="")
    later = [it for it in observed.sessions if (it.at or "") > since] if scripts else []
    telling = [it for it in later if any(run.event == "PreToolUse" and not run.milliseconds for run in it.hooks)]
    commands = {run.command for session in later for run in session.hooks}
    has_run = any(file_name(it.file) in command for it in scripts for command in commands)
    if scripts and len(telling) >= _least_sessions("never-started", observed) and not has_run:
        values: Values = {"hooks": _names([it.file for it in scripts]), "recorded": len(telling)}
        yield _proposal("never-started", list(map(Line, scripts)), values, observed)


def _unable_to_block(observed: Observed) -> Iterator[Proposal]:
    """A guard that says that it blocks, and has no way to do so but exit code 1."""
    guards, lines = {it.script for it in observed.harness.hooks if it.event == "PreToolUse"}, []
    for script in observed.harness.hook_scripts:
        text = "\n".join(script.lines)
        if script.place.file in guards and not _MAY_BLOCK.search(text) and (found := _BLOCKS_WITH_1.search(text)):
            number = text.count("\n", 0, found.end()) + 1
            lines.append(Line(script.place_of(number), script.lines[number - 1].strip()))
    if lines:
        proposal = _proposal("exit-1", lines, {"hooks": _names([it.place.file for it in lines])}, observed)
        exits = ((it, found[0]) for it in lines if (found := re.search(r"(?:[\w.]+\.)?exit[ (]+1", it.text)))
        yield replace(
            proposal, edits=[edit for it, old in exits for edit in patching.replacing(it, old, f"{old[:-1]}2")]
        )


def _idle_hookify_rules(observed: Observed) -> Iterator[Proposal]:
    idle = defaultdict[str, list[HookifyRule]](list)
    for rule in observed.harness.hookify_rules:
        if rule.enabled and (rule.fault or _is_unseen(rule, observed)):
            idle[rule.fault or "plugin-unseen"].append(rule)
    for why, rules in idle.items():
        values: Values = {"hooks": _names([it.name for it in rules]), "why": Phrase(why)}
        proposal = _proposal(why, [Line(it.place, it.pattern) for it in rules], values, observed)
        # Nobody relies on a rule that would only have warned.
        is_a_guard = any(it.action == "block" for it in rules)
        yield replace(
            proposal, variant=f"{why.partition('-')[0]} hookify", cost=proposal.cost if is_a_guard else Cost()
        )


def _is_unseen(rule: HookifyRule, observed: Observed) -> bool:
    """Whether the latest sessions since the rule came in recorded Stop hooks, and none of them the plugin's."""
    since = (it for it in observed.sessions if (it.at or "") > (rule.place.since or ""))
    recorded = [stops for session in since if (stops := [it.command for it in session.hooks if it.event == "Stop"])]
    latest = recorded[-_LEAST_SESSIONS:]
    return len(latest) >= _least_sessions("plugin-unseen", observed) and not any(
        _HOOKIFY_STOP in it for stops in latest for it in stops
    )


def _least_sessions(why: str, observed: Observed) -> int:
    """A finding that was raised stands until the hook is seen to run, since a lack of records is no cure."""
    return 0 if why in observed.subjects_of("dead-hook") else _LEAST_SESSIONS


def _names(paths: list[str]) -> Codes:
    return Codes(list(dict.fromkeys(map(file_name, paths)))[:_SHOWN])


def _proposal(why: str, lines: list[Line], values: Values, observed: Observed) -> Proposal:
    cost = Cost(sessions=observed.recency.sessions_since(min(it.place.since or "" for it in lines)))
    return Proposal([Case(count=len(lines))], why, values, why, cost=cost, lines=lines[:_SHOWN])


RULE = Rule(
    find=find,
    is_standing=True,
    per=None,
    phrases={
        "title": "A matcher can never match, so {hooks} never ran",
        "counts": "A matcher sees only the tool's name, and no tool is named {matcher}. This holds for {count:hook}.",
        "change": (
            "Make the matcher the name of the tool.{hint} To narrow a hook to some commands, give its handler an `if` "
            'in the syntax of a permission rule, as in `"if": "Bash(git commit *)"`.'
        ),
        "hint": " Here that is {instead}.",
        "action": "Make {hooks} run",
        "title/unknown-event": "{hooks} waits for an event that does not exist",
        "counts/unknown-event": "The client has no event {event}. This holds for {count:hook}.",
        "change/unknown-event": "Move it under the event that was meant.{hint}",
        "title/script-missing": "The script of a hook is gone: {hooks}",
        "counts/script-missing": (
            "The settings name {script}, which the repository no longer has. This holds for {count:hook}."
        ),
        "change/script-missing": "Remove the entry, or point it at the script's new place.{hint}",
        "title/never-started": "No session has been seen to run {hooks}",
        "counts/never-started": (
            "Since they came in, {recorded:session} recorded every start of a hook, and none of these was among them. "
            "The settings that should register them are not here to be read."
        ),
        "change/never-started": (
            "Look them up with `/hooks`. If they are there, check each matcher: it sees only the tool's name, so "
            "`Bash` matches and `Bash(git push *)` never does. If you no longer use them, delete them."
        ),
        "title/exit-1": "{hooks} means to block, and lets the call through",
        "counts/exit-1": "Only exit code 2 blocks a call. The client takes 1 for a fault of the hook, and goes on.",
        "change/exit-1": "Where it means to block, write the reason to standard error and end with exit code 2.",
        "action/exit-1": "Make {hooks} block",
        "title/hookify": "Rules for the plugin hookify have no effect: {hooks}",
        "counts/hookify": "{why} This holds for {count:rule} marked as enabled.",
        "plugin-unseen": (
            "The latest sessions recorded their Stop hooks, and the plugin's was not among them, so it is not on."
        ),
        "plugin-disabled": "The plugin is turned off in the settings.",
        "plugin-not-enabled": "No settings file turns the plugin on.",
        "misnamed": "The plugin reads only files named `hookify.*.local.md`.",
        "misplaced": "The plugin reads only the files that lie directly in `.claude/`.",
        "no-pattern": "A rule with neither a `pattern` nor `conditions` matches nothing.",
        "bad-pattern": "The pattern is no valid regular expression.",
        "change/hookify": "Correct the rule's file, or delete it if you no longer want the rule.",
        "change/plugin": "Turn the plugin on with `/plugin`, or delete the rules if you no longer want them.",
        "action/hookify": "Make {hooks} take effect, or delete it",
    },
)
