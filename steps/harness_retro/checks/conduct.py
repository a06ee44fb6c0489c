"""What a call means for a check, and whether a session keeps the check. Counting, `try` and the guard all go by it."""

import fnmatch
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from harness_retro.checks.acts import Act, Call, Surroundings, acts_of, matches, meets, patterns_for
from harness_retro.checks.check import Check

# `subject`: a call that the check is about. `exempt`: one that the check lets pass, which is a chance all the same.
Effect = Literal["subject", "exempt", "needed", "edit"]
# `idle`: nothing has happened that would make the needed call due.
State = Literal["idle", "due", "done"]
Outcome = Literal["kept", "broken"]

_ADDED = ("new_string", "content", "new_source")


def effects_of(check: Check, call: Call, surroundings: Surroundings) -> list[Effect]:
    """In the order of the call's acts, so that `cargo fmt && git commit` differs from `git commit && cargo fmt`."""
    effects: list[Effect] = []
    for act in acts_of(call, patterns_for(call.tool, check.patterns)):
        if meets(check.needs, act, surroundings):
            effects.append("needed")
        elif matches(check.instead, act, surroundings):
            effects.append("exempt")
        elif matches(check.calls, act, surroundings):
            if holds := _conditions_hold(check, call, act, surroundings):
                effects.append("subject")
            elif holds is False and check.kind == "never":
                effects.append("exempt")
        if matches(check.edits, act, surroundings):
            effects.append("edit")
    return effects


def first_state(check: Check) -> State:
    return "due" if check.kind == "before" and not check.edits else "idle"


def advance(check: Check, state: State, effects: Sequence[Effect]) -> tuple[Outcome | None, State]:
    """What the call does to the check, and the state that it leaves if it runs. None if it is no chance.

    An `after` check is kept by the needed call. It is broken only by the end of the session, in the state `due`.
    """
    outcomes: set[Outcome] = set()
    for effect in effects:
        if check.kind == "never":
            outcomes.add("broken" if effect == "subject" else "kept")
        elif effect == "edit" or (effect == "subject" and check.kind == "after"):
            state = "due"
        elif effect == "needed" and state == "due":
            outcomes.update(["kept"] if check.kind == "after" else [])
            state = "done"
        elif effect == "subject" and state != "idle":
            outcomes.add("broken" if state == "due" else "kept")
            # Those edits are committed now, and a later commit is not about them.
            state = "idle" if check.edits else state
    return "broken" if "broken" in outcomes else "kept" if outcomes else None, state


def _conditions_hold(check: Check, call: Call, act: Act, surroundings: Surroundings) -> bool | None:
    """None if that cannot be told, and the call is then neither counted nor refused."""
    # A commit in another repository has nothing to do with this one's edits.
    if check.edits and "$" not in act.folder and surroundings.inside(act.folder) is None:
        return None
    answers = [
        _is_on_branch(check.branches, act, surroundings) if check.branches else True,
        _is_outside(check.outside, act, surroundings) if check.outside else True,
        _has_text(check.with_text, call, only_added=True) if check.with_text else True,
        _negated(_has_text(check.without_text, call, only_added=False)) if check.without_text else True,
    ]
    return False if False in answers else None if None in answers else True


def _negated(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def _is_on_branch(branches: Sequence[str], act: Act, surroundings: Surroundings) -> bool | None:
    branch = "" if act.follows_a_checkout or "$" in act.folder else surroundings.branch_at(act.folder)
    return any(fnmatch.fnmatchcase(branch, it) for it in branches) if branch else None


def _is_outside(folders: Sequence[str], act: Act, surroundings: Surroundings) -> bool | None:
    if "$" in act.folder or (place := surroundings.inside(act.folder)) is None:
        return None
    return not any(f"{place}/".lower().startswith(f"{folder}/".lower()) for folder in folders)


def _has_text(expression: str, call: Call, only_added: bool) -> bool | None:
    """With `only_added`, an edit that merely keeps such a text where it was does not have it."""
    find = re.compile(expression, re.MULTILINE).findall
    for new, old in _texts(call.input):
        if len(find(new)) > (len(find(old)) if only_added else 0):
            return True
    return None if call.is_cut else False


def _texts(arguments: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """What a call writes, each with what that replaces; else its command or its prompt; else every text of it."""
    edits = arguments.get("edits")
    if isinstance(edits, list):
        yield from (pair for edit in edits if isinstance(edit, dict) for pair in _texts(edit))
    elif field := next((it for it in (*_ADDED, "command", "prompt") if isinstance(arguments.get(it), str)), None):
        yield str(arguments[field]), str(arguments.get("old_string") or "")
    else:
        yield from ((value, "") for value in arguments.values() if isinstance(value, str))
