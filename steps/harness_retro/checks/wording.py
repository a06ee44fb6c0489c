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
_HERE = r"(?:in|for) this (?:project|repo\w*)"
# Any other words after a banned command narrow the ban, as in "pytest fixtures" or "`npm install` globally".
_AFTER_A_BAN = re.compile(
    r"(?P<verb> (?:install|run|add|test|exec|i)\b)?"
    rf"(?: (?:directly|here|ever|anywhere|commands?|at all|{_HERE}|for (?:\w+ )?(?:packages|dependencies|management)"
    r"|for (?:running|install\w*|all|any\w*|every\w*)\b[\w -]*|напрямую|здесь))*"
    r"(?:\s*(?:$|[.,;:!(—–])| - | (?:because|since|as|but|потому)\b)",
    re.I,
)
# A sentence with one of these holds only sometimes.
_CONDITION = re.compile(
    r"\b(?:if|when(?:ever)?|unless|except|without|while|until|only|если|когда|кроме|без|только)\b"
    rf"|^\W*(?:\d+\W+)?(?!{_HERE})(?:in|inside|for|on|during|within|under|в|для|на)\b",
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
    r"\b(?:optional(?:ly)?|consider|may|can|no need|not|don['’]t|never|avoid|remove|automatically|runs|можно|не)\b",
    re.I,
)
_SPANS = rf"(?P<spans>{_SPAN}(?:(?:,? (?:and|or|then|and then|и|или) |, ){_SPAN})*)"
# A code span alone may be a branch, a file or an agent. These say that it is to be run.
_ORDERS = [
    re.compile(
        rf"\b(?:run|execute|запус\w+|выполн\w+)(?:[\w ]{{0,30}}?(?: with| via| using| \(|:))? ?{_SPANS}"
        r"(?! (?:sub)?agent| skill)",
        re.I,
    ),
    re.compile(rf"{_SPANS} (?:(?:must|should) (?:pass|succeed|be run)|pass(?:es)?\b)", re.I),
]
_ITEM = re.compile(rf"\s*(?:[-*+]|\d+[.)]) (?:[Rr]un )?({_SPAN})(?:\s*$|\s*[-—–:(.]| to )")
_SENTENCE_END = re.compile(r"(?<=[^.][.!?;])\s+(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)")
_SHELL_BLOCKS = ("", "sh", "bash", "zsh", "shell", "console")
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
    if _CONDITION.search(_prose(sentence)):
        return
    if _TO_MAIN.search(sentence):
        yield "no commit on main", {"never": ["Bash(git commit *)"], "on_branch": ["main", "master"]}
    found = next(filter(None, (it.search(sentence) for it in _BANS)), None)
    if found is None or not (ending := _AFTER_A_BAN.match(sentence, found.end())):
        return
    # "Never use npm install" bans no more than that.
    bad = [it + (ending["verb"] or "") * (" " not in it) for it in _commands_in(found["bad"])]
    offered = found if "good" in found.groupdict() else _ALTERNATIVE.search(whole_line.replace(found[0], ""))
    good = _commands_in(offered["good"] if offered else "")
    if bad and (good or offered is not found):
        # `npm test` would also spare the `npm test --watch` that it stands in for.
        spared = [it for it in good[:1] if not any(f"{banned} ".startswith(f"{it} ") for banned in bad)]
        instead: Written = {"instead": [f"Bash({spared[0]} *)"]} if spared else {}
        yield f"no {bad[0]}", {"never": [pattern for it in bad for pattern in banning(it)], **instead}


def _orders(sentence: str, line: Line, following: Sequence[Line]) -> Iterator[Stated]:
    before = (name for name, (words, _) in _OCCASIONS.items() if re.search(f"{_BEFORE}(?:{words})", sentence, re.I))
    if not (occasion := next(before, "")) or _is_no_plain_order(sentence):
        return
    trigger, spans = (
        _OCCASIONS[occasion][1],
        " ".join(it["spans"] for order in _ORDERS for it in order.finditer(sentence)),
    )
    named = [(line.number, line.text, it) for it in _steps_in(spans)] or list(_listed(line, following))
    is_either = re.search(r"` (?:or|или) `|\b(?:one|any) of\b|\beither\b", sentence) is not None
    for group in [named] if named and is_either else ([it] for it in named):
        number, text, command = group[0]
        needs = list(dict.fromkeys(pattern for *_, it in group for pattern in running(it)))
        written: Written = {"before": [f"Bash({trigger} *)"], "needs": needs, "after_edits_to": edits_before(command)}
        if not command.startswith((trigger, "cd ")):
            yield Stated(number, text, f"{command} before {occasion}", written)


def _is_no_plain_order(text: str) -> bool:
    return bool(_NO_ORDER.search(_prose(text)) or _CONDITION.search(_prose(text)))


def _listed(lead: Line, following: Sequence[Line]) -> Iterator[tuple[int, str, str]]:
    """The commands of the code block or the list that a line such as "Before pushing, run:" introduces."""

    def is_an_item(line: Line) -> bool:
        return line.language in _SHELL_BLOCKS or (line.language is None and _ITEM.match(line.text) is not None)

    if not (lead.text.rstrip("* ").endswith(":") or lead.text.startswith("#")):
        return
    start = next((place for place, it in enumerate(following[:_LEAD_LINES]) if is_an_item(it)), None)
    if start is None or any(_is_no_plain_order(it.text) or it.text.startswith("#") for it in following[:start]):
        return
    for item in takewhile(is_an_item, following[start:]):
        listed = _ITEM.match(item.text) if item.language is None else None
        code, _, remark = item.text.partition(listed[1] if listed else " #")
        for command in [] if _is_no_plain_order(remark) else _steps_in(listed[1] if listed else f"`{code}`"):
            if command.startswith("cd "):
                # What follows is about one part of the project.
                return
            yield item.number, "", command


def _prose(text: str) -> str:
    return re.sub(_SPAN, "code", text)


def _commands_in(text: str) -> list[str]:
    named = (as_command(found.strip("`")) for found in re.findall(_ONE, text, re.I))
    return list(dict.fromkeys(filter(None, named)))


def _steps_in(spans: str) -> list[str]:
    """To be told to run `a && b` is to be told to run each."""
    return _commands_in(spans.replace("&&", "` `"))
