"""A hook is there to guard something and never runs, so the owner relies on a guard that does not exist.

One finding for each cause, such as all the matchers that are written like permission rules.
"""

from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Codes, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.harness.contents import HookFault, HookifyRule, Place

# The plugin hookify runs this at the end of every turn, and the client records every Stop hook.
_HOOKIFY_STOP = "hooks/stop.py"
_LEAST_SESSIONS, _LINES_SHOWN = 3, 5


def find(observed: Observed) -> Iterator[Proposal]:
    faults = defaultdict[str, list[HookFault]](list)
    for fault in observed.harness.hook_faults:
        if fault.why != "twice":
            faults[fault.why].append(fault)
    for why, group in faults.items():
        first = group[0]
        values: Values = {
            "hooks": Codes(
                [(it.hook.script or it.hook.command).rpartition("/")[2][:60] for it in group[:_LINES_SHOWN]]
            ),
            "matcher": Code(first.hook.matcher),
            "event": Code(first.hook.event),
            "script": Code(first.hook.script),
            "instead": Code(first.instead),
            "hint": Phrase("hint") if first.instead else Text(""),
        }
        yield _proposal(why, [Line(it.hook.place, it.hook.command) for it in group], values, why, observed)
    if rules := [it for it in observed.harness.hookify_rules if it.enabled and (it.fault or _is_unseen(it, observed))]:
        values = {"hooks": Codes([it.name for it in rules[:_LINES_SHOWN]]), "why": Phrase(rules[0].fault or "unseen")}
        yield _proposal("hookify", [Line(it.place, it.pattern) for it in rules], values, "hookify", observed)


def _is_unseen(rule: HookifyRule, observed: Observed) -> bool:
    """Whether the latest sessions since the rule came in recorded Stop hooks, and none of them the plugin's."""
    since = (it for it in observed.sessions if (it.at or "") > (rule.place.since or ""))
    recorded = [stops for session in since if (stops := [it.command for it in session.hooks if it.event == "Stop"])]
    latest = recorded[-_LEAST_SESSIONS:]
    return len(latest) == _LEAST_SESSIONS and not any(_HOOKIFY_STOP in it for stops in latest for it in stops)


def _proposal(subject: str, lines: list[Line], values: Values, variant: str, observed: Observed) -> Proposal:
    cost = Cost(sessions=_sessions_without([it.place for it in lines], observed))
    return Proposal([Case(count=len(lines))], subject, values, variant, cost=cost, lines=lines[:_LINES_SHOWN])


def _sessions_without(places: list[Place], observed: Observed) -> int:
    return observed.recency.sessions_since(min(it.since or "" for it in places))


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
        "counts/script-missing": "The settings name {script}, which the repository no longer has. This holds for {count:hook}.",
        "change/script-missing": "Remove the entry, or point it at the script's new place.{hint}",
        "title/hookify": "Rules for the plugin hookify have no effect: {hooks}",
        "counts/hookify": "{why} This holds for {count:rule}, though they are marked as enabled.",
        "unseen": "The latest sessions recorded their Stop hooks, and the plugin's was not among them, so it is not on.",
        "plugin-disabled": "The plugin is turned off in the settings.",
        "plugin-not-enabled": "No settings file turns the plugin on.",
        "misnamed": "The plugin reads only files named `hookify.*.local.md`.",
        "misplaced": "The plugin reads only the files that lie directly in `.claude/`.",
        "bad-pattern": "The pattern is no valid regular expression.",
        "change/hookify": "Mend that and try a call that the rule should stop. If you no longer want the rule, delete it.",
        "action/hookify": "Make {hooks} take effect, or delete it",
    },
)
