"""Finds a finding's examples in the store, and picks the few steps around each. `show` prints many more."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import islice

from harness_retro.core.text import one_line, shorten
from harness_retro.findings.finding import Case
from harness_retro.findings.surroundings import Around, Remark, RemarkKind
from harness_retro.lookup.timeline import Called, Happening, Said, ids_of, is_prompt, timeline
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.interpreting import ByOwner, Interpreter
from harness_retro.transcripts.log import Ending, Log, Wanted
from harness_retro.transcripts.outcomes import REFUSALS
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.rows import beginnings_of

_STEPS_EACH_WAY = 2
# A little less than the store keeps of a first reply, so that one which it has cut ends in an ellipsis.
_TEXT_SHOWN = 195


class Neighbours:
    def __init__(self, store: Store, interpreter: Interpreter, secret_patterns: Sequence[str]) -> None:
        self._store, self._interpreter = store, interpreter
        # What is stored has been redacted, but some of the owner's own patterns may be held back from the store.
        self._redact: Callable[[str], str] = Redactor(secret_patterns) if secret_patterns else str

    def around(self, example: Case) -> Around:
        """Empty if the store no longer has it."""
        return self._around_record(example) if example.id else self._opening_of(example.session)

    def _opening_of(self, session: str) -> Around:
        """For an example that is a whole session."""
        heads = (row.head for row in self._store.rows_that_may_have([session], session) if not row.head.is_subagent)
        for head in (it for it in heads if it.session == session):
            said = timeline(self._store.brief(head.file), Log(), self._interpreter)
            if isinstance(first := next(filter(is_prompt, said), None), Said):
                return Around(after=[Remark("opening", self._shown(first.text))])
        return Around()

    def _around_record(self, example: Case) -> Around:
        beginnings = beginnings_of(example.id)
        # Most files are named after their session, and it is far quicker to look only in those.
        rows = self._store.rows_that_may_have(beginnings, example.session) or self._store.rows_that_may_have(beginnings)
        for head in (row.head for row in rows if row.head.session == example.session):
            notes = self._store.brief(head.file)
            # Hook runs are many, so they are unpacked only if the id is nothing else's.
            for wanted in (Wanted(calls=True), Wanted(calls=True, hooks=True)):
                happenings = timeline(notes, self._store.log(head.file, wanted), self._interpreter)
                if (place := _place_of(example, happenings)) is not None:
                    return self._around(example, happenings, place)
        return Around()

    def _around(self, example: Case, happenings: list[Happening], place: int) -> Around:
        target, earlier = happenings[place], happenings[:place][::-1]
        steps = _first_steps(earlier, target)[::-1]
        asked = None if any(map(is_prompt, [*steps, target])) else next(filter(is_prompt, earlier), None)
        before = [Remark("asked", text)] if isinstance(asked, Said) and (text := self._shown(asked.text)) else []
        before += [remark for it in steps for remark in self._remarks(it, keeps_end=True)]
        after = [remark for it in _first_steps(happenings[place + 1 :], target) for remark in self._remarks(it)]
        # A candidate's own line tells of its denial. Any other example has only the call, or only the owner's words.
        if isinstance(target, Called) and target.outcome == REFUSALS[ByOwner] and not example.candidate:
            if example.id == target.result_id:
                before += self._remarks(target)[:1]
            else:
                after.insert(0, Remark("denial", self._shown(target.feedback)))
        return Around(before, after)

    def _remarks(self, step: Said | Called, keeps_end: bool = False) -> list[Remark]:
        """The owner answers the end of a reply, so that is the part to show of one that came before."""
        if isinstance(step, Called):
            call = step.logged.call
            remark = Remark(_kind_of(step), self._shown(self._interpreter.subject_of(call)), self._shown(call.tool))
            return [remark, Remark("prompt", self._shown(step.feedback))] if step.feedback else [remark]
        if step.kind == "reply":
            return [Remark("reply", self._shown(step.text, keeps_end))]
        return [Remark("interruption", "") if step.kind == "interruption" else Remark("prompt", self._shown(step.text))]

    def _shown(self, text: str, keeps_end: bool = False) -> str:
        text = self._redact(text)
        return one_line(shorten(text[::-1], _TEXT_SHOWN)[::-1] if keeps_end else shorten(text, _TEXT_SHOWN))


def _kind_of(called: Called) -> RemarkKind:
    if called.outcome in REFUSALS.values():
        return "denied-call" if called.outcome == REFUSALS[ByOwner] else "stopped-call"
    return "failed-call" if called.logged.ending >= Ending.ERROR else "call"


def _place_of(example: Case, happenings: list[Happening]) -> int | None:
    """The nearest in time, where several have its id."""
    moment = datetime.fromisoformat(example.at)
    found = [
        (abs(at - moment), place)
        for place, it in enumerate(happenings)
        for identity, at in ids_of(it)
        if identity == example.id and at
    ]
    return min(found)[1] if found else None


def _first_steps(happenings: Iterable[Happening], target: Happening) -> list[Said | Called]:
    """Those of the same agent. Subagents work side by side, and some clients write them all into one file."""
    agent, steps = _agent_of(target), (it for it in happenings if isinstance(it, Said | Called))
    own = (it for it in steps if is_prompt(it) or (_agent_of(it) == agent and _is_a_step(it)))
    return list(islice(own, _STEPS_EACH_WAY))


def _agent_of(it: Happening) -> tuple[bool, str]:
    call = it.logged.call if isinstance(it, Called) else None
    return (True, call.agent_id) if call and call.in_subagent else (False, "")


def _is_a_step(it: Said | Called) -> bool:
    return isinstance(it, Called) or it.kind == "interruption" or (it.kind == "reply" and bool(it.text.strip()))
