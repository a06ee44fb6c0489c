"""The sentences, in English and Russian, that state a rule about a command."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from harness_retro.checks.commands import as_command, banning, edits_before, running
from harness_retro.checks.counts import Written
from harness_retro.core.text import one_line
from harness_retro.harness.markdown import Line

_SPAN = r"`[^`]+`"
# These are taken for commands even without backticks.
_BARE = r"(?:p?npm|npx|yarn|bunx?|pip3?|uv|poetry|conda|python3?|pytest|sudo|rg|grep)\b(?![-.]\w)"
_ONE = rf"(?:{_SPAN}|{_BARE})"
_SOME = rf"{_ONE}(?:(?:,? (?:or|nor|and|или|и) |, | ?/ ?){_ONE})*"
_NEVER = r"\b(?:never|do not|don['’]t|must not|никогда не|не)"
_USE = r"\b(?:always use|use|run|prefer|(?:всегда )?используй(?:те)?|запускай(?:те)?)"
_INSTEAD = r"(?:instead of|rather than|not|never|вместо|а не)"
_PLAIN = r"(?:(?:use|bare|plain|direct|raw) )?"
_BANS = [
    re.compile(rf"(?:{_USE} |^\W*)(?P<good>{_ONE})[^`.;]{{0,40}}?\W{_INSTEAD} {_PLAIN}(?P<bad>{_SOME})", re.I),
    re.compile(rf"{_NEVER} (?:(?:use|run|call|используй|запускай)(?:те)? )?{_PLAIN}(?P<bad>{_SOME})", re.I),
]
_ALTERNATIVE = re.compile(rf"{_USE} (?P<good>{_ONE})", re.I)
# After a command, these make the ban hold only sometimes.
_QUALIFIED = re.compile(
    r"(?: \w+)?,? \(?(?:unless|without|when|while|if|except|on|in|inside|from|to|for|with|after|before|during|until"
    r"|against|outside|если|без|когда|кроме|в|на|для|после|перед)\b(?! (?:running|this (?:project|repo)))",
    re.I,
)
_TO_MAIN = re.compile(
    rf"{_NEVER} (?:commit(?: or push)?|коммить(?:те)?) (?:directly |напрямую )?(?:to|on|в) "
    r"(?:the )?`?(?:main|master)\b",
    re.I,
)
_BEFORE = r"\b(?:before|prior to|перед) (?:(?:you|every|each|any|a|the|making|каждым) )*"
_OCCASIONS = {
    "commit": (r"commit(?:s|ting)?\b(?! to\b)|коммитом", "git commit"),
    "push": (r"push(?:es|ing)?\b|пушем", "git push"),
    "pr": (r"(?:(?:open|creat|submitt?)(?:e|ing)? )?(?:a |any |the )?(?:PR|pull request)s?\b", "gh pr create"),
}
_NO_ORDER = re.compile(
    r"\b(?:if|when|unless|optional(?:ly)?|consider|may|can|no need|do not|don['’]t|automatically|runs|если|можно|не)\b",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[^.][.!?;])\s+(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)")
_LONGEST_LINE = 600
# Between "Before pushing:" and its list of commands.
_LEAD_LINES = 4


class Stated(NamedTuple):
    line: int
    text: str
    # In a few words, for the check's name.
    title: str
    written: Written


def stated_in(lines: Sequence[Line]) -> Iterator[Stated]:
    for place, line in enumerate(lines):
        if line.language is not None or len(line.text) > _LONGEST_LINE:
            continue
        text = re.sub(r"\*\*|__(?=\w+\W)(?![^`]*`)", "", one_line(line.text))
        for sentence in _SENTENCE_END.split(text):
            yield from (Stated(line.number, text, *it) for it in _bans(sentence, text))
            yield from _orders(sentence, line, lines[place + 1 : place + 20])


def _bans(sentence: str, whole_line: str) -> Iterator[tuple[str, Written]]:
    if (found := _TO_MAIN.search(sentence)) and not re.search(r"\b(?:unless|without|except)\b", sentence):
        yield "no commit on main", {"never": ["Bash(git commit *)"], "on_branch": ["main", "master"]}
    found = next(filter(None, (it.search(sentence) for it in _BANS)), None)
    if found is None or _QUALIFIED.match(sentence, found.end()) or re.match(r"\W*(?:if|when|если)\b", sentence, re.I):
        return
    # "Never use npm install" bans no more than that.
    verb = re.match(r" (install|run|add|test|exec|i)\b", sentence[found.end() :])
    bad = [f"{it} {verb[1]}" if verb and " " not in it else it for it in _commands_in(found["bad"])]
    offered = found if "good" in found.groupdict() else _ALTERNATIVE.search(whole_line.replace(found[0], ""))
    good = [it for it in _commands_in(offered["good"] if offered else "") if it not in bad]
    if bad and (good or offered is not found):
        instead: Written = {"instead": [f"Bash({good[0]} *)"]} if good else {}
        yield f"no {bad[0]}", {"never": [pattern for it in bad for pattern in banning(it)], **instead}


def _orders(sentence: str, line: Line, following: Sequence[Line]) -> Iterator[Stated]:
    occasion = next(
        (it for it, (words, _) in _OCCASIONS.items() if re.search(f"{_BEFORE}(?:{words})", sentence, re.I)), ""
    )
    if not occasion or _NO_ORDER.search(re.sub(_SPAN, "", sentence)):
        return
    trigger = _OCCASIONS[occasion][1]
    named = [(line.number, line.text, it) for span in re.findall(_SPAN, sentence) for it in _commands_in(span)]
    is_either = len(named) > 1 and re.search(r"` (?:\(?or|или) `", sentence) is not None
    for group in [named] if is_either else ([it] for it in named or _listed(line, following)):
        number, text, command = group[0]
        if command != trigger and not command.startswith("cd "):
            needs = [pattern for *_, it in group for pattern in running(it)]
            written: Written = {"before": [f"Bash({trigger} *)"], "needs": needs}
            yield Stated(
                number, text, f"{command} before {occasion}", written | {"after_edits_to": edits_before(command)}
            )


def _listed(lead: Line, following: Sequence[Line]) -> Iterator[tuple[int, str, str]]:
    """The commands of the code block or the list that a line such as "Before pushing, run:" introduces."""

    def is_an_item(line: Line) -> bool:
        return line.language is not None or re.match(r"\s*(?:[-*+]|\d+[.)]) (?:[Rr]un )?`", line.text) is not None

    if not (lead.text.rstrip("* ").endswith(":") or lead.text.startswith("#")):
        return
    start = next((place for place, it in enumerate(following[:_LEAD_LINES]) if is_an_item(it)), None)
    between = following[:start]
    if start is None or any(_NO_ORDER.search(it.text) or it.text.startswith("#") for it in between):
        return
    for item in takewhile(is_an_item, following[start:]):
        code = item.text.partition(" #")[0] if item.language is not None else re.findall(_SPAN, f"{item.text} `.`")[0]
        for command in _commands_in(f"`{code.strip('`')}`"):
            if command.startswith("cd "):
                # What follows is about one part of the project.
                return
            yield item.number, "", command


def _commands_in(text: str) -> list[str]:
    """`a && b` in one span is two."""
    pieces = (part for found in re.findall(_ONE, text, re.I) for part in found.strip("`").split("&&"))
    return list(dict.fromkeys(filter(None, map(as_command, pieces))))
