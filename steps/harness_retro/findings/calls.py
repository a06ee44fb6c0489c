"""For the rules about calls that did not succeed: what kind of call one was, and how it is shown."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice, takewhile

from harness_retro.core import paths
from harness_retro.core.text import places, shorten
from harness_retro.findings.cost import Cost, minutes_of
from harness_retro.findings.finding import Call, Case, Line
from harness_retro.findings.grouping import QUOTE_LENGTH
from harness_retro.findings.guidance import Guidance
from harness_retro.harness.contents import Permission
from harness_retro.harness.permission_rules import PermissionRule, Places
from harness_retro.shell import parser
from harness_retro.transcripts.causes import SHELLS
from harness_retro.transcripts.events import Action
from harness_retro.transcripts.highlights import Mishap

_BETWEEN_COMMANDS = re.compile(r"&&|\|\|?|[;\n]")
_QUOTED_OR_BETWEEN = re.compile(rf"""(?P<quoted>\\.|"[^"\n]*"|'[^'\n]*')|{_BETWEEN_COMMANDS.pattern}""")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_WORD = re.compile(r"[\w.-]*[^\W\d][\w.-]*")
# `gh pr diff` needs both words to say what it does.
_TWO_SUBCOMMANDS = ("gh", "gcloud", "aws", "az")
# To force a call past what stopped it is no form to recommend.
_FORCE = re.compile(r" (?:-[fD]|--force|--no-verify)\b|\bsudo ")
# A longer call is no form that anyone would copy.
_LONGEST_REMEDY = 200
_LEAST_LIKENESS, _REMEDIES_TRIED = 0.4, 20


def part_with(word: str, line: str) -> str:
    """A shell line from the command that has the word on, else all of it."""
    at_a_word = (it for it in places(word, line) if not line[it - 1 : it].isalnum()) if word else iter(())
    place = next(at_a_word, 0)
    found = takewhile(lambda it: it.end() <= place, _QUOTED_OR_BETWEEN.finditer(line))
    starts = [it.end() for it in found if not it["quoted"]]
    return line[starts[-1] :].strip() if starts else line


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
    """Only a timeout's time is counted. Any other call's may be that of its other commands."""
    waited = sum([it.milliseconds for it in mishaps if it.cause and it.cause.kind == "timeout"])
    return Cost(failed_calls=len(mishaps), minutes=minutes_of(waited))


def best_remedy(failures: Iterable[tuple[Mishap, str]]) -> str:
    """From the calls that worked next, the command that is most like the one that failed. Empty if none is.

    Each failure comes with a word of its failing command.
    """
    choices = []
    for mishap, culprit in islice((it for it in failures if it[0].remedy), _REMEDIES_TRIED):
        if mishap.tool in SHELLS and (_FORCE.search(mishap.subject) or not _FORCE.search(mishap.remedy)):
            failed = _words(_BETWEEN_COMMANDS.split(part_with(culprit, mishap.subject))[0])
            for part in map(str.strip, _BETWEEN_COMMANDS.split(mishap.remedy)):
                # With the failing command unchanged, the remedy lies in what stands before it.
                shown = part if part not in mishap.subject else mishap.remedy
                likeness = len(failed & _words(part)) / max(1, len(failed | _words(part)))
                # Another program with the same arguments: `grep -r total .` after `rg total`.
                is_a_substitute = bool(failed - {culprit}) and failed - _words(part) == {culprit}
                if (likeness >= _LEAST_LIKENESS or is_a_substitute) and len(shown) <= _LONGEST_REMEDY:
                    choices.append((likeness - len(shown) / _LONGEST_REMEDY, shown))
    return max(choices, default=(0, ""))[1]


def destructive_form(line: str, beginnings: Iterable[str]) -> str | None:
    """The first of the beginnings that a command of the line has. An option counts wherever it stands."""
    beginnings = [it for it in beginnings if all(word in line for word in it.split())]
    if not beginnings:
        return None
    commands = [text.split() for text in parser.spellings_in(line, re.compile(""), as_typed=False)]
    for beginning in beginnings:
        words = beginning.split()
        fixed = [word for word in words if not word.startswith("-")]
        if any(command[: len(fixed)] == fixed and set(words) <= set(command) for command in commands):
            return beginning
    return None


def rules_for(mishap: Mishap, permissions: Iterable[Permission]) -> list[Permission]:
    """Those that cover the call, as the client would match them."""
    arguments = dict.fromkeys(("command", "file_path", "url"), mishap.subject)
    folders = Places(mishap.cwd, mishap.cwd, paths.home_of(mishap.cwd) or "/")
    rules = ((it, PermissionRule.parse(it.rule)) for it in permissions)
    return [it for it, rule in rules if rule and rule.surely_matches(mishap.tool, arguments, folders)]


def line_that_teaches(command: str, guidance: Guidance) -> Line | None:
    """A line that every session loads and that has this as a command, not as words of a sentence."""
    pattern = re.compile(rf"(?:^\s*|`){re.escape(command)}(?:[ `]|$)")
    return next(guidance.lines_matching(pattern, guidance.at_start), None)


def _words(command: str) -> set[str]:
    return set(_WORD.findall(command))
