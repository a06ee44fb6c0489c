"""Setbacks that came again and again: one block, denials of one kind of call, one failing command."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from harness_retro.core import paths
from harness_retro.core.files import Json
from harness_retro.core.text import one_line, shorten
from harness_retro.findings.false_blocks import by_hook
from harness_retro.findings.finding import REPEATS, Finding, finding_from, key_word
from harness_retro.hooks.export import describe_call
from harness_retro.transcripts.events import ClassifierDenial, CommandFailure, HookRefusal

# What a setback is known by, its name for a reader, and the case itself.
_Setback = tuple[str, str, Json]

# Whichever folder was not found, the cause is one: the shell stays where the last call left it.
_WRONG_FOLDER = "wrong-folder"
_END = 80
_EDITING = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_NAME_LENGTH, _WORDS_IN_A_KEY, _TEXT_SHOWN = 70, 10, 200
# Numbers and ids differ from one time to the next.
_STABLE_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{1,20}\d?(?![^\W_])")
_SETUP = re.compile(r"""(?>(?:cd\s++(?:"[^"]*+"|'[^']*+'|\S+?)\s*+(?:&&|;|\n)|\w++=\S*+(?=\s)|sudo(?=\s))\s*+)*+""")
_PROGRAM = re.compile(r"(\S*)(?: +([a-z][a-z-]*)(?!\S))?")
_SHELL_PREFIX = re.compile(r"^(?:\S*sh: (?:line )?\d+: |\(eval\):(?:\d+: )?|\S*sh: )")
_FAILED_CD = re.compile(r"cd:.{0,200}no such file or directory", re.IGNORECASE)
_PATH = re.compile(r"\S*[/\\]\S*")


def _grouped(rule: str, setbacks: Iterable[_Setback]) -> Iterator[Finding]:
    groups: defaultdict[str, list[tuple[str, Json]]] = defaultdict(list)
    for identity, name, case in sorted(setbacks, key=lambda setback: setback[2]["at"]):
        groups[_subject(identity)].append((name, case))
    for subject, group in groups.items():
        if subject:
            name = shorten(one_line(group[0][0]), _NAME_LENGTH)
            yield finding_from(rule, subject, [case for _, case in group], name=name)


def _subject(identity: str) -> str:
    """Long ones keep both ends, since paths begin alike and messages end alike."""
    ends = identity if len(identity) <= 2 * _END else f"{identity[:_END]} {identity[-_END:]}"
    words, half = _STABLE_WORD.findall(ends.lower()), _WORDS_IN_A_KEY // 2
    return "-".join(words if len(words) <= _WORDS_IN_A_KEY else words[:half] + words[-half:])


def _case(session: str, at: str, call: str, text: str = "") -> Json:
    return {"session": session, "at": at, "call": call, "text": shorten(text, _TEXT_SHOWN)}


def repeated_blocks(refusals: Iterable[HookRefusal]) -> Iterator[Finding]:
    """For each hook, its commonest first line, whatever paths that names.

    All the hook's refusals are watched, or a reworded message would pass for a cure.
    """

    def setback(refusal: HookRefusal) -> _Setback:
        opening = refusal.message.strip().replace("\\n", "\n").partition("\n")[0][:_TEXT_SHOWN]
        name = f"{refusal.hook}: {opening}" if refusal.hook else opening
        call = describe_call({"tool": refusal.tool, "input": refusal.input})
        return f"said {_PATH.sub('', opening)}", name, _case(refusal.session, refusal.at, call, refusal.message)

    for hook, own in by_hook(refusals).items():
        setbacks, subject = list(map(setback, own)), key_word(hook)
        worst = max(_grouped("repeated-block", setbacks), key=lambda finding: finding.count)
        watch, measured = f"{REPEATS}.repeated-block/{subject}", [case for _, _, case in setbacks]
        yield replace(worst, subject=subject, watch=watch, measured=measured)


def classifier_denials(denials: Iterable[ClassifierDenial], rule: Json) -> Iterator[Finding]:
    cases = (_case(denial.session, denial.at, str(denial.action), denial.reason or "") for denial in denials)
    return _by_kind("classifier-denials", ((_kind_of_call(case["call"], rule), case) for case in cases))


def owner_denials(candidates: Iterable[Json], rule: Json) -> Iterator[Finding]:
    def kind_of(call: str) -> str:
        """To turn down edits of different files is to review them, so the file is part of the kind."""
        tool, _, path = call.partition(": ")
        return f"{tool}: {paths.file_name(path)}" if tool in _EDITING else _kind_of_call(call, rule)

    kinds = ((kind_of(it["last_action"] or ""), it) for it in candidates if it["kind"] == "denial")
    return _by_kind("owner-denials", ((kind, it) for kind, it in kinds if kind not in rule["questions"]))


def _by_kind(rule: str, cases: Iterable[tuple[str, Json]]) -> Iterator[Finding]:
    return _grouped(rule, ((kind, kind, case) for kind, case in cases))


def _kind_of_call(call: str, rule: Json) -> str:
    """`Bash: git push`, or the bare tool."""
    tool, _, command = call.partition(": ")
    if tool not in ("Bash", "PowerShell"):
        return tool
    program, word = _program(command)
    return f"{tool}: {program} {word}" if word and program in rule["with_subcommands"] else f"{tool}: {program}"


def _program(command: str) -> tuple[str, str | None]:
    found = _PROGRAM.match(_without_setup(command))
    return (found[1].rpartition("/")[2], found[2]) if found else ("", None)


def _without_setup(command: str) -> str:
    return _SETUP.sub("", command.strip(), count=1)


def failing_commands(failures: Iterable[CommandFailure], rule: Json) -> Iterator[Finding]:
    """An agent seldom types a command the same way twice, so failures with one complaint are one too."""

    def setback(failure: CommandFailure) -> _Setback:
        is_telling = failure.complaint and "timed out" not in failure.complaint
        name = _SHELL_PREFIX.sub("", failure.complaint) if is_telling else _without_setup(failure.command)
        return (
            _WRONG_FOLDER if _FAILED_CD.match(name) else name,
            name,
            _case(failure.session, failure.at, failure.command, failure.complaint),
        )

    def is_an_answer(failure: CommandFailure) -> bool:
        return failure.exit_code == 1 and not failure.complaint and _program(failure.command)[0] in rule["searches"]

    for finding in _grouped("failing-command", (setback(it) for it in failures if not is_an_answer(it))):
        is_explained = any(case["text"] for case in finding.examples)
        finding.variant = _WRONG_FOLDER if finding.subject == _WRONG_FOLDER else "" if is_explained else "unexplained"
        yield finding
