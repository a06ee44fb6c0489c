"""For the rules about something that comes again and again: tells which cases are the same thing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from harness_retro.findings.finding import Case, Code, Proposal
from harness_retro.transcripts.events import Action

# Characters of what a hook or a command said that an example quotes.
QUOTE_LENGTH = 200
EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_END, _NAME_LENGTH, _WORDS_IN_A_KEY = 80, 70, 10
# Leaves out numbers and ids, which differ from one time to the next.
_STABLE_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{1,20}\d?(?![^\W_])")
_SUBCOMMAND = re.compile(r"[a-z][a-z-]*")


class Occurrence(NamedTuple):
    # Cases are the same thing if this has the same words.
    identity: str
    # What the title calls it. The oldest case's name stands for its group.
    name: str
    case: Case


def grouped(occurrences: Iterable[Occurrence]) -> Iterator[Proposal]:
    groups: defaultdict[str, list[Occurrence]] = defaultdict(list)
    for occurrence in sorted(occurrences, key=lambda it: it.case.at):
        groups[subject_of(occurrence.identity)].append(occurrence)
    for subject, group in groups.items():
        if subject:
            name = Code(group[0].name, _NAME_LENGTH)
            yield Proposal([it.case for it in group], subject, {"subject": name})


def subject_of(identity: str) -> str:
    """Its words, fit for a key. A long one keeps both ends, since paths begin alike and messages end alike."""
    ends = identity if len(identity) <= 2 * _END else f"{identity[:_END]} {identity[-_END:]}"
    words, half = _STABLE_WORD.findall(ends.lower()), _WORDS_IN_A_KEY // 2
    return "-".join(words if len(words) <= _WORDS_IN_A_KEY else words[:half] + words[-half:])


def subject_of_file(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).lstrip("._")


def kind_of_call(call: Action, with_subcommands: Collection[str]) -> str:
    """The tool, and for a shell call its program, with the subcommand if it has those: `Bash: git push`."""
    words = call.words
    has_subcommand = len(words) > 1 and words[0] in with_subcommands and _SUBCOMMAND.fullmatch(words[1])
    return str(Action(call.tool, " ".join(words[: 2 if has_subcommand else 1])))
