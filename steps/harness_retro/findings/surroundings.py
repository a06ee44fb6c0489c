"""What happened just before and after an example of a finding, so that a reader can judge it at a glance."""

from typing import Literal

from msgspec import Struct

from harness_retro.findings.finding import Case

# `asked` is the prompt that began the work, where other steps lie between it and those that are shown.
RemarkKind = Literal[
    "opening",
    "asked",
    "prompt",
    "interruption",
    "denial",
    "reply",
    "call",
    "failed-call",
    "stopped-call",
    "denied-call",
]


class Remark(Struct, frozen=True):
    kind: RemarkKind
    # Of a call, its command, path, pattern or the like.
    text: str
    tool: str = ""


class Around(Struct, frozen=True):
    before: list[Remark] = []
    after: list[Remark] = []


# By `key_of` an example.
Surroundings = dict[str, Around]


def key_of(example: Case) -> str:
    """Behind a gateway, many calls have one id."""
    return f"{example.id or example.session}@{example.at}"
