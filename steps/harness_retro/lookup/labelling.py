"""`corrections label`: asks the owner which candidates are corrections, and of what kind."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from harness_retro.core.asking import ask, show_fields
from harness_retro.core.console import say
from harness_retro.core.files import Json
from harness_retro.core.period import local_time
from harness_retro.core.text import one_line
from harness_retro.measures.candidates import Candidate, by_strength, strongest
from harness_retro.measures.correction_labels import CorrectionLabel, in_words, kind_of, put_correction_label

_INTRODUCTION = """\
A correction puts right how the agent works. A new task, a change of mind and a plain question are none.
Name the agent's fault in a few words, such as "skips the tests". A kind that repeats becomes a finding.
The likeliest come first and each answer is saved at once, so quit when they stop being corrections."""
_MENU = "[n]ot a correction, [m]ore context, [b]ack, Enter for later, [q]uit"
# What is typed, and what it means. `skip` is what the labels file and `hooks label` call a no.
_COMMANDS = {
    **dict.fromkeys(("n", "no", "nope", "nah", "not", "not really", "not a correction", "s", "skip", "нет"), "no"),
    **dict.fromkeys(("m", "more"), "more"),
    **dict.fromkeys(("b", "back"), "back"),
    **dict.fromkeys(("q", "quit", "exit"), "quit"),
    **dict.fromkeys(("", "later"), "later"),
    **dict.fromkeys(("k", "kinds", "?"), "kinds"),
}
# "No, fine" is a no, but "no tests" is a kind.
_CLAUSE_END = re.compile("[,.!]")
_NOT_A_CORRECTION = {"skip": "not a correction"}
_KINDS_SHOWN = 9
# A shorter answer is a slip of the finger, and these are answers to another question.
_SHORTEST_KIND, _NO_KINDS = 3, ("yes", "help")


class Sitting(Struct, frozen=True):
    labels_file: Path
    # The retro's candidates that have no label.
    waiting: Sequence[Candidate]
    # Of this retro and the others.
    earlier_labels: Sequence[CorrectionLabel]
    timezone: str
    # A candidate has only this many characters of the end of a reply.
    reply_limit: int
    # Prints the exchange around a candidate.
    show_more: Callable[[Candidate], None]


class Kinds:
    """Each keeps its number for the whole sitting, so that the fingers can learn it."""

    def __init__(self, labels: Iterable[CorrectionLabel]) -> None:
        uses = Counter(label.kind for label in labels if label.kind and not label.is_skipped)
        self._names = sorted(uses, key=lambda kind: (-uses[kind], kind))
        self._shown = set(self._names[:_KINDS_SHOWN])

    def choose(self, typed: str) -> str | None:
        """The kind with that number, or the one in those words, which may be new. None if it is neither."""
        kind = kind_of(typed)
        if not any(map(str.isalpha, kind)):
            numbered = {str(number): name for number, name in enumerate(self._names, start=1)}
            if (kind := numbered.get(kind, "")) == "":
                return None
        elif kind not in self._names:
            if len(kind) < _SHORTEST_KIND or kind in _NO_KINDS:
                return None
            self._names.append(kind)
        self._shown.add(kind)
        return kind

    def show_all(self) -> None:
        self._shown.update(self._names)

    def question(self) -> str:
        listed = [f"  {number:>2}  {in_words(it)}" for number, it in enumerate(self._names, 1) if it in self._shown]
        if hidden := len(self._names) - len(listed):
            listed.append(f"   k  list {hidden} more")
        ways = "Its number, or a new one in words" if self._names else "A few words"
        return "\n".join([*listed, f"Which kind? {ways}; {_MENU}"])


def ask_for_labels(sitting: Sitting) -> None:
    """Until the candidates or the input end, or the owner quits."""
    # In the draft's order. It shows the same words once a session, so their repeats come last.
    queue = list({it.id: it for it in [*strongest(sitting.waiting), *by_strength(sitting.waiting)]}.values())
    kinds, place = Kinds(sitting.earlier_labels), 0
    # By a candidate's id: what the file had for it before this sitting, such as a note.
    replaced: dict[str, Json | None] = {}
    say(_INTRODUCTION)
    while place < len(queue):
        candidate = queue[place]
        title = f"{local_time(candidate.at, sitting.timezone)}  {one_line(candidate.id)}  ({place + 1} of {len(queue)})"
        show_fields(title, _context_of(candidate, sitting))
        answer = _answer_for(candidate, kinds, sitting)
        if answer == "quit":
            return
        if isinstance(answer, dict):
            replaced[candidate.id] = put_correction_label(sitting.labels_file, candidate.id, answer)
            kind = answer.get("kind")
            say(f"Saved: a correction of the kind '{in_words(kind)}'." if kind else "Saved: not a correction.")
        place = max(place - 1, 0) if answer == "back" else place + 1
        if answer == "back" and queue[place].id in replaced:
            put_correction_label(sitting.labels_file, queue[place].id, replaced.pop(queue[place].id))
            say("Took that answer back.")


def _answer_for(candidate: Candidate, kinds: Kinds, sitting: Sitting) -> Json | str:
    """A label, or `later`, `back` or `quit`."""
    while True:
        typed = ask(f"\n{kinds.question()}")
        match command := _COMMANDS.get(_CLAUSE_END.split(typed.lower())[0].strip() or typed):
            case "more":
                sitting.show_more(candidate)
            case "kinds":
                kinds.show_all()
            case "no":
                return _NOT_A_CORRECTION
            case str():
                return command
            case None:
                if kind := kinds.choose(typed):
                    return {"kind": kind}
                say(f"'{typed}' is no kind, and none of the keys below.")


def _context_of(candidate: Candidate, sitting: Sitting) -> list[tuple[str, str]]:
    call = one_line(str(candidate.last_action or ""))
    fields = [("last said", candidate.end_of_reply(sitting.reply_limit))]
    if candidate.kind == "denial" or candidate.stopped_by == "owner":
        fields.append(("you denied", call or "a call"))
    else:
        fields.append(("was stopped" if candidate.stopped_by else "last called", call))
    if candidate.kind == "interruption":
        fields.append(("you", "interrupted"))
    is_later = candidate.has_words_of_next_prompt and not candidate.prompt_id
    return [*fields, ("later wrote" if is_later else "you wrote", candidate.owner_words)]
