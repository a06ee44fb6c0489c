"""Widens a proposed check where the harness itself does the thing another way, so that the guard would not be wrong."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from harness_retro.checks.commands import running
from harness_retro.checks.counts import CheckCount, DatedCheck
from harness_retro.harness.contents import Harness

_MAKE_RULE = re.compile(r"^([\w-]+):(?!=).*\n((?:\t.*\n?)+)", re.MULTILINE)
_THREE_WORDS = re.compile(r"(?<![\w/.-])(?=([a-z]{2,}:? [a-z]{2,}:? [a-z]{2,})(?![\w/.-]))", re.IGNORECASE)
# A phrase marks a skill's calls if so many have it, and this share of those that have it are the skill's.
_LEAST_CALLS, _LEAST_SHARE = 3, 0.75


def with_make_tasks(check: DatedCheck, makefile: str) -> DatedCheck:
    """`make test` meets a need for `cargo test` if that is a whole line of its recipe."""
    needs = list(check.written.get("needs", []))
    tasks = [
        f"Bash(make {task} *)"
        for task, recipe in _MAKE_RULE.findall(makefile if needs else "")
        for line in (it.strip().lstrip("@") for it in recipe.splitlines())
        if line and " -" not in line and running(line)[0] in needs
    ]
    return replace(check, written=check.written | {"needs": list(dict.fromkeys(needs + tasks))}) if tasks else check


def without_a_skills_calls(count: CheckCount, harness: Harness) -> DatedCheck:
    """A release command may commit to main, which is banned otherwise. Words of its own text then mark those calls."""
    check, by_skill = count.check, defaultdict[str, Counter[str]](Counter)
    for breach in count.breaches if "never" in check.written else ():
        by_skill[breach.skill].update(set(_THREE_WORDS.findall(breach.call.subject)))
    in_all = sum(by_skill.values(), Counter[str]())
    banned = set(re.findall(r"\w+", " ".join(check.written.get("never", []))))
    marks = [
        (times, phrase, document.name)
        for document in harness.documents
        if document.name in by_skill and document.name and (text := "\n".join(document.lines))
        for phrase, times in by_skill[document.name].items()
        if times >= max(_LEAST_CALLS, _LEAST_SHARE * in_all[phrase]) and phrase in text
        if banned.isdisjoint(phrase.split())
    ]
    if not marks:
        return check
    _, phrase, skill = max(marks)
    return replace(check, written={**check.written, "without": phrase}, spares=skill)
