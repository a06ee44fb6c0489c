"""What the owner is told besides the calls: what has changed, which hooks are started, and what has no effect."""

from collections.abc import Iterator

from harness_retro.checks.check import SETTINGS_FILE
from harness_retro.checks.reading import read_checks
from harness_retro.checks.registration import COMMAND
from harness_retro.core.errors import BadInputError
from harness_retro.core.text import counted
from harness_retro.harness.hooks import Handler
from harness_retro.harness.in_force import LOCAL_SETTINGS
from harness_retro.harness.matchers import mended_matcher
from harness_retro.harness.permission_rules import TOOLS_WITH_PATTERNS, PermissionRule
from harness_retro.harness.permissions import is_never_consulted
from harness_retro.hooks.replay.decision import STOPPING
from harness_retro.hooks.replay.selection import name_of, request_of
from harness_retro.hooks.replay.setup import is_the_guard
from harness_retro.redaction.redactor import Redactor
from harness_retro.trial.base import unversioned
from harness_retro.trial.change import Change, Side
from harness_retro.trial.judging import Judged
from harness_retro.trial.report import shown
from harness_retro.trial.sifting import Affected

_FILES_NAMED = 3


def differences(change: Change) -> list[str]:
    """A line for each hook, check and rule that was added, changed or removed."""
    before, after = (_names_only_in(change, side) for side in change.sides)
    kept = [_names_in(side) for side in change.sides]
    lines = [f"{'changed' if name in kept[0] else 'added'} {name}" for name in after]
    lines += [f"{'changed' if name in kept[1] else 'removed'} {name}" for name in before]
    return list(dict.fromkeys(lines))


def _names_only_in(change: Change, side: Side) -> list[str]:
    checks = (f"the check {check.name}" for check in change.checks_only_in(side))
    return [*map(_hook, change.handlers_only_in(side)), *checks, *map(str, change.rules_only_in(side))]


def _names_in(side: Side) -> set[str]:
    return {*map(_hook, side.setup.client.handlers), *(f"the check {check.name}" for check in side.setup.checks)}


def _hook(handler: Handler) -> str:
    name = name_of(handler)
    return "the guard" if is_the_guard(handler) else name if name.startswith(("a ", "an ")) else f"the hook {name}"


def hooks_to_start(change: Change, affected: list[Affected], redact: Redactor) -> list[str]:
    """Each with its command, the file that registers it, and the most calls that it will get."""
    counts: dict[tuple[str, str, str], int] = {}
    for it in affected:
        groups = [
            (change.after, it.after.handlers, f"as in {change.after.name}"),
            (change.before, it.before.handlers, f"as at {change.before.name}"),
            (change.after, it.shared, "unchanged, only where the answer changes"),
        ]
        for side, handlers, how in groups:
            for key in (
                (handler.line, side.place_of(handler), how) for handler in handlers if handler.type == "command"
            ):
                counts[key] = counts.get(key, 0) + 1
    return [
        f"{shown(line, redact)}  ({shown(place, redact)}; {how}; up to {counted(count, 'call')})"
        for (line, place, how), count in counts.items()
    ]


def notes(change: Change, partial_sessions: int) -> Iterator[str]:
    yield from _of_checks(change)
    yield from _of_idle_entries(change)
    setup = change.after.setup
    new, same = unversioned(setup)
    yield from (f"git ignores {file}, so all that it holds counts as new." for file in new)
    has_own_local = not (change.before.setup.where.harness / LOCAL_SETTINGS).exists()
    same += (
        [LOCAL_SETTINGS] if has_own_local and "local" not in setup.client.absent and LOCAL_SETTINGS not in new else []
    )
    if same:
        files = ", ".join(map(str, sorted(same)[:_FILES_NAMED])) + ", …" * (len(same) > _FILES_NAMED)
        yield f"the same on both sides, as no commit has it: {files}."
    yield from (f"left out {place}." for place in setup.client.left_out)
    if partial_sessions:
        yield f"an earlier release stored {counted(partial_sessions, 'session')} without the calls that succeeded."


def notes_on_hooks(change: Change, affected: list[Affected], results: list[Judged]) -> Iterator[str]:
    """A dead hook changes nothing, and so does a harmless one. Only the owner can tell which was meant."""
    for identity, handler in {it.identity: it for it in change.handlers_only_in(change.after)}.items():
        pairs = [pair for pair in zip(affected, results, strict=True) if handler in pair[0].after.handlers]
        answers = [(it.past.call, it.answers[identity]) for _, it in pairs if identity in it.answers]
        stopped = [call for call, answer in answers if answer.decision in STOPPING]
        if answers and not stopped and not any(judged.reason == "files" for _, judged in pairs):
            said = next((f"; it says: {answer.message}" for _, answer in answers if answer.message), ".")
            yield f"{_hook(handler)} stops none of the {counted(len(answers), 'call')} that it was given{said}"
        rule, requests = PermissionRule.parse(handler.condition), map(request_of, stopped)
        if rule and (strays := sum(not rule.surely_matches(it.tool, it.input, it.places) for it in requests)):
            yield (
                f"{_hook(handler)} stops {counted(strays, 'call')} that its `if` does not name: the client also runs "
                "a hook for any line with a $(…) or a variable, so check the command in the script too."
            )


def _of_checks(change: Change) -> Iterator[str]:
    before, after = (side.setup for side in change.sides)
    if not after.has_guard and (checks := read_checks(after.where.harness / SETTINGS_FILE)):
        try:
            have_changed = checks != read_checks(before.where.harness / SETTINGS_FILE)
        except BadInputError:
            have_changed = True
        if have_changed:
            yield (
                "the checks have changed, but the guard is registered nowhere, so they stop nothing; "
                f"add `{COMMAND}` as a PreToolUse hook."
            )
    for check in change.checks_only_in(change.after):
        if check.kind == "after":
            yield f"the check {check.name} is about what must follow a call; a retro counts it, but it stops nothing."


def _of_idle_entries(change: Change) -> Iterator[str]:
    """A change that the client would pass over looks just like one that is harmless."""
    spellings = {tool.lower(): tool for tool in TOOLS_WITH_PATTERNS}
    for rule in change.rules_only_in(change.after):
        tool = rule.written.partition("(")[0].strip()
        if spellings.get(tool.lower(), tool) != tool:
            yield f"{rule} matches nothing; the client spells the tool {spellings[tool.lower()]}."
        elif is_never_consulted(rule):
            yield f"the client never applies {rule}; a path goes in Read(…) or Edit(…), and an MCP tool takes none."
    for handler in change.handlers_only_in(change.after):
        written = handler.matcher.pattern.removeprefix("^(?:").removesuffix(")$")
        if (meant := mended_matcher(written)) is not None:
            yield f"the matcher '{written}' of {_hook(handler)} matches no tool" + (
                f"; write {meant}." if meant else "."
            )
