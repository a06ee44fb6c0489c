"""What `search` and `show` print. All of it is for people, so none of it is public."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from harness_retro.core.period import local_time, moment_of
from harness_retro.core.text import counted, lowered_in_place, one_line, shorten
from harness_retro.lookup.exchange import Exchange
from harness_retro.lookup.search import Case, texts_in
from harness_retro.lookup.timeline import Called, Happening, Said, is_prompt, outcome_of
from harness_retro.transcripts.interpreting import Interpreter
from harness_retro.transcripts.log import HookEnding, HookRun, Load

# Characters shown of a command, of the words around a match, and of a prompt or reply that was not asked for.
_LINE, _BEFORE_A_MATCH, _PARAGRAPH = 200, 60, 700
_ERROR_LINES_IN_A_LIST = 2
_SESSION_SHOWN, _NAMES_SHOWN = 8, 4
_SPEAKERS = {"prompt": "You", "interruption": "You", "skill": "You", "reply": "Agent", "action": "Call"}
_INDENT = " " * 15


class Wording:
    def __init__(self, interpreter: Interpreter, timezone: str) -> None:
        self._interpreter, self._timezone = interpreter, timezone

    def case(self, case: Case, text: str) -> Iterator[str]:
        """`text` is what was searched for. Whatever is shown of a long case has it."""
        it = case.what
        if isinstance(it, Said):
            remark, line, error = "prompt", _around(it.text, text), ""
        elif isinstance(it, Called):
            remark, line, error = _remark(it), self._call(it, text), it.error
        else:
            remark, line, error = _hook_remark(it), f"{it.event} hook: {_around(it.command, text)}", it.error
        yield f"{self._time(case.at)}  {one_line(case.session[:_SESSION_SHOWN])}  {one_line(case.id)}  {remark}"
        yield f"    {line}"
        lines = error.splitlines()
        lines = [it for it in lines if text and text in it.lower()] or lines
        yield from (f"    ! {_around(it, text)}" for it in lines[:_ERROR_LINES_IN_A_LIST])

    def _call(self, called: Called, text: str = "") -> str:
        call = called.logged.call
        subject = self._interpreter.subject_of(call) or (
            json.dumps(call.input, ensure_ascii=False) if call.input else ""
        )
        line = f"{one_line(call.tool) or 'A call'}: {_around(subject, text)}".removesuffix(": ")
        if text and text not in f"{call.tool} {subject} {called.error}".lower():
            line += "".join([f"\n    … {_around(it, text)}" for it in texts_in(call.input) if text in it.lower()][:1])
        return line

    def exchange(self, exchange: Exchange, around: int) -> Iterator[str]:
        head, place, everything = exchange.head, exchange.place, exchange.happenings
        whose = "A subagent of session" if head.is_subagent and not any(map(is_prompt, everything)) else "Session"
        yield one_line(f"{whose} {head.session} in {head.cwd or 'an unknown folder'}")
        target = None if place is None else everything[place]
        telling = [it for it in everything if it is target or _is_telling(it, target)]
        stretches = _outline(telling) if target is None else _window(telling, target, around)
        day = ""
        for it in stretches:
            if isinstance(it, int):
                yield f"{_INDENT}… {it:,} more"
                continue
            at = it.logged.call.at if isinstance(it, Called) else it.at
            when = self._time(at) if at else ""
            if when and when[:10] != day:
                yield f"\n{(day := when[:10])} ({self._timezone})"
            label, lines = self._lines(it, it is target)
            first, *rest = "\n".join(lines).split("\n")
            yield f"{'>' if it is target else ' '} {when[11:]:5}  {label:5} {first}".rstrip()
            yield from (f"{_INDENT}{line}".rstrip() for line in rest)

    def _lines(self, it: Happening, is_whole: bool) -> tuple[str, list[str]]:
        if isinstance(it, Said):
            if it.kind == "compaction":
                return "", ["The conversation was compacted."]
            return _SPEAKERS[it.kind], [it.text if is_whole else shorten(it.text, _PARAGRAPH)]
        if isinstance(it, Load):
            names = ", ".join(it.names[:_NAMES_SHOWN]) + (f", … ({len(it.names):,})" * (len(it.names) > _NAMES_SHOWN))
            return "Load", [one_line(f"{it.kind}, {counted(it.characters, 'character')}: {names}")]
        if isinstance(it, HookRun):
            command = it.command if is_whole else _around(it.command, "")
            return "Hook", [f"{it.event}: {command}", f"  {_hook_remark(it)}", *_marked(it.error)]
        call = it.logged.call
        opening = [one_line(call.tool), *_whole_input(call.input)] if is_whole else [self._call(it)]
        where = [f"  in {call.cwd}" + (f", on {call.branch}" if call.branch else "")] if is_whole and call.cwd else []
        return "Call", [*opening, *where, f"  {_remark(it)}  {one_line(call.id)}", *_marked(it.error)]

    def _time(self, at: datetime) -> str:
        return local_time(moment_of(at), self._timezone)


def _is_telling(it: Happening, target: Happening | None) -> bool:
    """Hooks run all the time. One is shown if something came of it, or if it ran for the call that was asked for."""
    if isinstance(target, Called) and isinstance(it, HookRun | Load) and it.trigger == target.logged.call.id:
        return True
    if isinstance(it, HookRun):
        return it.ending > HookEnding.SUCCESS
    return not (isinstance(it, Load) and it.trigger)


def _window(happenings: list[Happening], target: Happening, around: int) -> list[Happening | int]:
    """With the prompt that led to it, however far back that is. A number stands for what is left out."""
    place = next(number for number, it in enumerate(happenings) if it is target)
    start, end = max(0, place - around), place + around + 1
    prompt = max((number for number in range(place + 1) if is_prompt(happenings[number])), default=start)
    before: list[Happening | int] = [prompt, happenings[prompt], start - prompt - 1] if prompt < start else [start]
    return [it for it in (*before, *happenings[start:end], max(0, len(happenings) - end)) if it != 0]


def _outline(happenings: Sequence[Happening]) -> Iterator[Happening | int]:
    """A whole session, with the runs of calls that succeeded left out."""
    for is_routine, alike in groupby(
        happenings, lambda it: isinstance(it, Called) and it.outcome == "ok" and not it.logged.launch
    ):
        stretch = list(alike)
        yield from [len(stretch)] if is_routine and len(stretch) > 3 else stretch


def _remark(called: Called) -> str:
    logged, call = called.logged, called.logged.call
    parts = [called.outcome.replace("failed-unflagged", "failed, but not flagged").replace("-", " ")]
    if logged.exit_code is not None:
        parts.append(f"exit {logged.exit_code}")
    parts += _took(logged.milliseconds)
    if logged.launch:
        parts.append(f"started {logged.launch.type or 'a subagent'} on {logged.launch.model}".removesuffix(" on "))
    if call.in_subagent:
        parts.append(f"in subagent {call.agent_id}" if call.agent_id else "in a subagent")
    if call.skill:
        parts.append(f"in the skill {call.skill}")
    return one_line(", ".join(parts))


def _hook_remark(run: HookRun) -> str:
    outcome = "outcome unknown" if run.ending == HookEnding.UNKNOWN else outcome_of(run).replace("-", " ")
    return ", ".join([outcome, *_took(run.milliseconds)])


def _took(milliseconds: int | None) -> list[str]:
    return [] if milliseconds is None else [f"{milliseconds / 1000:,.1f} s"]


def _marked(error: str) -> list[str]:
    return [f"  ! {line}" for line in error.splitlines()]


def _whole_input(arguments: dict[str, object]) -> Iterator[str]:
    for name, value in arguments.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield f"  {name}:\n{textwrap.indent(text, '    ')}" if "\n" in text else f"  {name}: {text}"


def _around(whole: str, text: str) -> str:
    """One line of it, which has the text if the whole does."""
    place = lowered_in_place(whole).find(text) if text else 0
    start = place - _BEFORE_A_MATCH if place + len(text) > _LINE else 0
    return shorten("…" * (start > 0) + one_line(whole[max(0, start) : max(0, start) + 10 * _LINE]), _LINE)
