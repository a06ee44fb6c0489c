"""Questions for the person at the terminal. The end of the input raises `EOFError`."""

import io
import sys
from collections.abc import Iterable

from harness_retro.core.console import say
from harness_retro.core.text import counted, one_line, shorten

_LINES_SHOWN, _LINE_WIDTH = 20, 400
_UNDECODED = "\ufffd"


def show_fields(title: str, fields: Iterable[tuple[str, object]]) -> None:
    """What a question is about: each field's lines beside its name. An empty field is left out."""
    shown = [(name, lines) for name, text in fields if (lines := str(text or "").strip().splitlines())]
    width = max((len(name) for name, _ in shown), default=0)
    say(f"\n{title}")
    for name, lines in shown:
        if len(lines) > _LINES_SHOWN:
            lines[_LINES_SHOWN:] = [f"… and {counted(len(lines) - _LINES_SHOWN, 'more line')}"]
        for number, line in enumerate(lines):
            say(f"  {'' if number else name:<{width}}  {shorten(line, _LINE_WIDTH)}")


def ask(question: str) -> str:
    say(question)
    if sys.stdin is None:
        raise EOFError
    # Some terminals erase only half of a letter such as `я`.
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "replace":
        sys.stdin.reconfigure(errors="replace")
    while _UNDECODED in (answer := input("> " if sys.stdin.isatty() else "")):
        say(f"That was not {sys.stdin.encoding} text; type it again.")
    return one_line(answer)


def ask_until_given(question: str) -> str:
    while not (answer := ask(question)):
        say("A few words are needed.")
    return answer
