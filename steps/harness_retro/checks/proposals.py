"""Draws checks from the instructions that plainly name a command. What takes judgement is left to the owner's agent."""

import re
from collections.abc import Iterable, Iterator, Sequence

from harness_retro.checks.counts import DatedCheck, Written
from harness_retro.checks.wording import Stated, stated_in
from harness_retro.core.text import one_line, shorten
from harness_retro.harness.contents import Harness, HookifyRule, Place
from harness_retro.harness.finishing import date_of
from harness_retro.harness.markdown import body_lines
from harness_retro.redaction.mark import REDACTED

_SAYS_LIMIT, _NAME_LIMIT = 240, 60
_MARKUP = re.compile(r"^[\s>#]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ x]\]\s+)?|\*\*")
# A pattern for hookify that is only the first words of a command.
_PLAIN_PATTERN = re.compile(r"(?:\^|\\b)?([a-z][\w-]*(?:(?:\\s[+*]?| )[\w-]+)*)(?:\\s[+*]?|\\b| )?")


def propose_checks(harness: Harness, declared: Sequence[DatedCheck]) -> list[DatedCheck]:
    """Each once, from the first line that states it, unless the settings have it or another check for that line."""
    proposed: list[DatedCheck] = []
    names, lines = {it.name for it in declared}, {str(it.source) for it in declared}
    # A line that names what is gone must be corrected before it can be enforced.
    stale = {str(it.place) for it in harness.dead_references}
    for check in (it for it in _all_stated(harness) if str(it.source) not in stale):
        is_known = any(is_same_rule(check.written, it.written) for it in (*declared, *proposed))
        # A line that states several rules may have had only one of them taken up.
        is_covered = str(check.source) in lines and not _has_sibling(check, declared)
        if not (is_known or is_covered or check.name in names):
            proposed.append(check)
            names.add(check.name)
    return proposed


def checks_in(file: str, lines: list[str], dates: list[str | None]) -> Iterator[DatedCheck]:
    for stated in stated_in(list(body_lines(lines))):
        place = Place(file, stated.line, date_of(dates, stated.line))
        if REDACTED not in repr(stated):
            yield _check(stated, place)


def is_same_rule(one: Written, other: Written) -> bool:
    """An owner may have added alternatives and conditions to a proposed check."""
    keys = ("never", "before", "after", "needs")
    return all(key in other and not set(one[key]).isdisjoint(other[key]) for key in keys if key in one)


def _has_sibling(check: DatedCheck, declared: Iterable[DatedCheck]) -> bool:
    """Whether the line's check in the settings is one that was proposed, and so does not stand for the whole line."""
    ending = re.search(r"-before-.*|^no-", check.name)
    return any(str(it.source) == str(check.source) and ending and ending[0] in it.name for it in declared)


def _all_stated(harness: Harness) -> Iterator[DatedCheck]:
    """What a skill or a subfolder's file says holds only there, and the user's own file is no part of the harness."""
    for it in harness.documents:
        if it.kind == "instructions" and it.scope == "project" and it.loading in ("at-start", "never"):
            yield from checks_in(it.place.file, it.lines, it.dates)
    for rule in harness.hookify_rules:
        if rule.enabled:
            yield from _of_hookify(rule)


def _of_hookify(rule: HookifyRule) -> Iterator[DatedCheck]:
    """The plugin matches the line's text, so `cd app && …` and `git -C app …` get past a rule that a check holds."""
    plain = _PLAIN_PATTERN.fullmatch(rule.pattern)
    if plain and rule.action == "block" and rule.event == "bash" and len(rule.conditions) < 2:
        command = re.sub(r"\\s[+*]?", " ", plain[1])
        stated = Stated(0, "", f"no {command}", {"never": [f"Bash({command} *)"]})
        yield _check(stated, Place(rule.place.file, 0, date_of(rule.dates, 0)))
    else:
        yield from checks_in(rule.place.file, rule.lines, rule.dates)


def _check(stated: Stated, place: Place) -> DatedCheck:
    says = shorten(one_line(_MARKUP.sub("", stated.text)), _SAYS_LIMIT)
    name = "-".join(re.findall(r"[a-z0-9]+", stated.title.lower()))[:_NAME_LIMIT].rstrip("-")
    written: Written = {**stated.written, **({"says": says} if says else {}), "source": str(place)}
    return DatedCheck(name, written, place, is_proposed=True)
