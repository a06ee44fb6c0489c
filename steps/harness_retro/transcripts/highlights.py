"""Highlights: the few entries of a log that the finding rules need.

They are picked when a file is stored, so that a retro need not open any log. They are made from redacted text, and
their fields are kept by position, as those of the notes are.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from harness_retro.core.period import Period, moment_of

# `hidden`: the client saw a success. The others say who stopped the call; `nobody` if it was only called off.
Fate = Literal["failed", "hidden", "hook", "rule", "classifier", "owner", "nobody"]


class Highlight(Struct, array_like=True, omit_defaults=True, gc=False):
    # What `show` takes.
    id: str
    at: str
    # Filled in by a slice.
    session: str

    @property
    def identities(self) -> list[tuple[object, ...]]:
        """Its copy in another file has one of these too. A call keeps its id there."""
        return [(type(self), self.id, self.at)]


class Cause(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    kind: str
    # What tells it from others of its kind, such as the missing program.
    name: str
    # The line of the output that shows it.
    line: str
    # A word by which the failing part of a shell line is found.
    culprit: str = ""


class Mishap(Highlight, gc=False):
    """A call that was stopped, or that failed for a cause that will be met again."""

    tool: str
    # Its command, path, pattern or the like.
    subject: str
    cwd: str
    # The beginning of the telling lines of its output.
    error: str
    fate: Fate
    milliseconds: int = 0
    # The subject of a like call that succeeded straight afterwards.
    remedy: str = ""
    # The skill or command that the session had last been given.
    skill: str = ""
    cause: Cause | None = None


class HookIncident(Highlight, gc=False):
    """A hook's run that was slow, or did not end well."""

    event: str
    command: str
    ending: Literal["slow", "blocked", "failed", "timed-out"]
    milliseconds: int = 0
    error: str = ""
    # A fork gives the copy of a record a new id, and names the old one.
    original: str = ""

    @property
    def identities(self) -> list[tuple[object, ...]]:
        return [(it, self.command) for it in (self.id, self.original) if it]


class Loaded(Highlight, gc=False):
    """As a `Load` of the log, for the main agent. With the kind `client`, it names the client's version."""

    kind: str
    # With a line break between them.
    names: str
    characters: int
    # It came before the session's first turn.
    is_at_start: bool = False

    @property
    def identities(self) -> list[tuple[object, ...]]:
        """What a fork was given with the copied records is in its own context too."""
        return [(self.id or self.session, self.at, self.kind, self.characters)]


class Launched(Highlight, gc=False):
    """A subagent whose launch named no model."""

    type: str


class RedCheck(Highlight, gc=False):
    """A job of the project's CI that the agent saw fail."""

    job: str
    # Empty if the output did not name it.
    step: str = ""

    @property
    def identities(self) -> list[tuple[object, ...]]:
        return [(self.id, self.at, self.job, self.step)]


class Highlights(Struct, array_like=True, omit_defaults=True):
    mishaps: list[Mishap] = []
    hooks: list[HookIncident] = []
    loads: list[Loaded] = []
    launches: list[Launched] = []
    checks: list[RedCheck] = []

    @property
    def parts(self) -> tuple[list[Highlight], ...]:
        return msgspec.structs.astuple(self)


class HighlightSifter:
    """Takes the highlights of a period from those of whole files, each once."""

    def __init__(self, period: Period) -> None:
        self._start, self._end = moment_of(period.start), moment_of(period.end)
        self._seen: set[tuple[object, ...]] = set()

    def add(self, of_a_file: Highlights, to: Highlights, session: str, stopped_by: Mapping[str, Fate]) -> None:
        for mishap in of_a_file.mishaps:
            if mishap.id in stopped_by:
                mishap.fate, mishap.cause = stopped_by[mishap.id], None
        of_a_file.mishaps = [it for it in of_a_file.mishaps if it.cause or it.fate not in ("failed", "nobody")]
        for found, kept in zip(of_a_file.parts, to.parts, strict=True):
            for it in found:
                if self._start <= it.at < self._end:
                    it.session = session
                    if self._seen.isdisjoint(identities := it.identities):
                        kept.append(it)
                    self._seen.update(identities)


def read_highlights(path: Path) -> Highlights:
    """Of all the sessions together, oldest session first. The file has a line for each session that has any."""
    whole = Highlights()
    for session in msgspec.json.Decoder(Highlights).decode_lines(path.read_bytes()):
        for all_of_a_kind, own in zip(whole.parts, session.parts, strict=True):
            all_of_a_kind += own
    return whole
