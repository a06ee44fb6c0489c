"""A finding's patch, as the step `patches` hands it to the draft and to `apply`."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from harness_retro.core.files import read_record
from harness_retro.core.step import Step
from harness_retro.patches.edits import Edit
from harness_retro.transcripts.events import Action


class StoppedCall(Struct, frozen=True):
    id: str
    session: str
    at: str
    call: Action


class Trial(Struct, frozen=True):
    """What the patch would have done to the period's calls."""

    effect: Literal["guard", "deny", "ask"]
    calls: int
    sessions: int
    # Those of them that nobody had refused.
    ran: int
    examples: list[StoppedCall]


class Patch(Struct, frozen=True):
    # The finding's number.
    id: str
    project: str
    edits: list[Edit]
    # Redacted, and with only the lines that change. Empty if the working tree has the patch already.
    diff: str
    trial: Trial | None = None


class _Target(Struct):
    file: str


class _WithEdits(Struct):
    edits: list[_Target]


class _Findings(Struct):
    findings: list[_WithEdits]


def files_to_patch(step: Step) -> list[Path]:
    """A change to one of them makes the patches stale. The engine asks on every run, so little is decoded."""
    path = step.paths["findings"]
    findings = read_record(path, _Findings).findings if path.exists() else []
    names = {edit.file for it in findings for edit in it.edits}
    files = (top / name for name in names for top in (step.harness, step.harness.parent, Path(step.project.path)))
    return sorted(set(filter(os.path.isfile, files)))
