"""For the rules about calls that did not succeed: what kind of call one was, and how it is shown."""

import re
from collections.abc import Collection, Iterable, Sequence

from harness_retro.core.text import shorten
from harness_retro.findings.causes import SHELLS
from harness_retro.findings.cost import Cost, minutes_of
from harness_retro.findings.finding import Call, Case
from harness_retro.findings.grouping import QUOTE_LENGTH
from harness_retro.shell import parser
from harness_retro.transcripts.events import Action
from harness_retro.transcripts.highlights import Mishap

_BETWEEN_COMMANDS = re.compile(r"&&|\|\|?|[;\n]")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_WORD = re.compile(r"[\w.-]+")
# `gh pr diff` needs both words to say what it does.
_TWO_SUBCOMMANDS = ("gh", "gcloud", "aws", "az")
# A longer call is no form that anyone would copy.
_LONGEST_REMEDY = 200


def part_with(word: str, line: str) -> str:
    """The command of a shell line that has the word, else all the line."""
    wanted = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])" if word.strip("-") != word else re.escape(word))
    return next((part.strip() for part in _BETWEEN_COMMANDS.split(line) if wanted.search(part)), line)


def command_name(line: str, with_subcommands: Collection[str]) -> str:
    """The main program of a shell line, with its subcommands if it has those: `git push`."""
    command = parser.main_command(line)
    program, *arguments = [command.program, *command.words[1:]] if command else parser.first_words(line) or [""]
    most = (1 + (program in _TWO_SUBCOMMANDS or arguments[:1] == ["run"])) * (program in with_subcommands)
    words = [program]
    for argument in arguments[:most]:
        if not _SUBCOMMAND.fullmatch(argument):
            break
        words.append(argument)
    return " ".join(words)


def case_of(mishap: Mishap, quote: str, shown: str = "") -> Case:
    call = Call(Action(mishap.tool, shown or mishap.subject))
    return Case(mishap.session, mishap.at, values={"call": call}, quote=shorten(quote, QUOTE_LENGTH), id=mishap.id)


def cost_of(mishaps: Sequence[Mishap]) -> Cost:
    """Only a timeout's time is counted. Any other call's may be that of its other commands, or of a wait for the owner."""
    waited = sum([it.milliseconds for it in mishaps if "Command timed out" in it.error])
    return Cost(failed_calls=len(mishaps), minutes=minutes_of(waited))


def best_remedy(mishaps: Iterable[Mishap]) -> Mishap | None:
    """The failure whose next call shows best what to do: that call is short, and differs least."""

    def likeness(mishap: Mishap) -> float:
        failed, worked = set(_WORD.findall(mishap.subject)), set(_WORD.findall(mishap.remedy))
        return len(failed & worked) / len(failed | worked)

    shown = (it for it in mishaps if it.tool in SHELLS and 0 < len(it.remedy) <= _LONGEST_REMEDY)
    return max(shown, key=likeness, default=None)
