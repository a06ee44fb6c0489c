"""For the rules about hooks: what each program that is run as a hook did in the period."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Case, Code, Decimal, Line, Phrase, Text, Value
from harness_retro.findings.grouping import QUOTE_LENGTH, subject_of_file
from harness_retro.findings.recency import Recency
from harness_retro.harness.contents import Harness, Hook
from harness_retro.shell.scripts import short_name
from harness_retro.transcripts.events import SessionDigest
from harness_retro.transcripts.highlights import HookIncident
from harness_retro.transcripts.notes import HookSum

_CLIENT_PREFIX = re.compile(r"^Failed with non-blocking status code: ")
_SESSIONS_WITHOUT_IT = 3


class HookProgram(Struct):
    """A script, or a program with all its subcommands: one tool is mostly hooked to several events."""

    # Fit for a key.
    subject: str
    # With the session of each.
    sums: list[tuple[SessionDigest, HookSum]] = field(default_factory=list)
    # The latest first.
    incidents: list[HookIncident] = field(default_factory=list)

    def name_of(self, command: str) -> str:
        return next(it.name for _, it in self.sums if it.command == command)

    def ended(self, *endings: str) -> list[HookIncident]:
        return [it for it in self.incidents if it.ending in endings]


def hook_programs(sessions: Iterable[SessionDigest], incidents: Sequence[HookIncident]) -> list[HookProgram]:
    programs, by_command = dict[str, HookProgram](), dict[str, HookProgram]()
    for session in sessions:
        for it in session.hooks:
            if it.command not in by_command and it.name:
                subject = _subject_of_name(it.name)
                by_command[it.command] = programs.setdefault(subject, HookProgram(subject))
            if it.name:
                by_command[it.command].sums.append((session, it))
    for incident in reversed(incidents):
        if program := by_command.get(incident.command):
            program.incidents.append(incident)
    return list(programs.values())


def subject_of_command(command: str) -> str:
    return _subject_of_name(short_name(command))


def _subject_of_name(name: str) -> str:
    return subject_of_file(name.partition(" ")[0].lower())


def by_hook(incidents: Iterable[HookIncident]) -> dict[tuple[str, str], list[HookIncident]]:
    """By event and command."""
    groups = defaultdict[tuple[str, str], list[HookIncident]](list)
    for it in incidents:
        groups[it.event, it.command].append(it)
    return groups


def registered(harness: Harness, event: str, command: str) -> Hook | None:
    return next((it for it in harness.hooks if (it.event, it.command) == (event, command)), None)


def is_gone(program: HookProgram, harness: Harness, recency: Recency) -> bool:
    """Whether no settings that can be read have it any more, and the latest sessions did not run it."""
    last = max(session.at or "" for session, _ in program.sums)
    is_registered = any(subject_of_command(it.command) == program.subject for it in harness.hooks)
    return recency.sessions_since(last) >= _SESSIONS_WITHOUT_IT and not is_registered


def lines_of(harness: Harness, hooks: Iterable[tuple[str, str]]) -> list[Line]:
    """`hooks` are events with commands."""
    return [Line(hook.place, hook.command) for it in hooks if (hook := registered(harness, *it))]


def whereabouts(harness: Harness, event: str, command: str) -> Value:
    """A sentence on where to look for a hook that the harness's files do not show."""
    if registered(harness, event, command):
        return Text("")
    return Phrase("findings.hook_of_a_plugin" if "CLAUDE_PLUGIN_ROOT" in command else "findings.hook_elsewhere")


def case_of(incident: HookIncident) -> Case:
    values: dict[str, Value] = {"event": Code(incident.event), "seconds": Decimal(incident.milliseconds / 1000)}
    quote = shorten(error_of(incident), QUOTE_LENGTH)
    return Case(incident.session, incident.at, values=values, quote=quote, id=incident.id)


def error_of(incident: HookIncident) -> str:
    return _CLIENT_PREFIX.sub("", incident.error)
