"""Asks the owner for the missing labels, a block at a time."""

from pathlib import Path

from harness_retro.core.asking import ask, ask_until_given, show_fields
from harness_retro.core.console import say
from harness_retro.core.files import json_bytes
from harness_retro.core.text import counted, one_line
from harness_retro.hooks.export import Row
from harness_retro.hooks.labels import Label, add_label, labels_path

_MENU = "[a]llow, [b]lock, [s]kip, [k]nown (allow, but not mended yet), Enter for later, [q]uit"
_ANSWERS = ("allow", "block", "skip", "known", "quit")


def interview(unlabelled: dict[Path, list[Row]]) -> None:
    """Each answer is saved at once, so the owner may stop at any point."""
    waiting = [(labels_path(export), row) for export, rows in unlabelled.items() for row in rows]
    saved = 0
    try:
        for number, (path, row) in enumerate(waiting, start=1):
            _show(row, f"{number} of {len(waiting)}")
            if label := _ask_for_label():
                add_label(path, row.id, label)
                saved += 1
                say(f"Saved in {path.name}.")
    except EOFError:
        pass
    finally:
        left = f"{len(waiting) - saved} left; this command goes on with them" if saved < len(waiting) else None
        say(f"\n{counted(saved, 'block')} labelled, {left or 'none left; run the retro again'}.")


def _show(row: Row, position: str) -> None:
    rest = {key: value for key, value in row.input.items() if key not in ("command", "file_path", "description")}
    fields = {
        "hook": row.hook or "not named",
        "call": row.action,
        "with": json_bytes(rest, indent=None).decode() if 0 < len(rest) < len(row.input) else None,
        "in": f"{row.cwd}" + (f", on the branch {row.branch}" if row.branch else ""),
        "message": row.message,
        "note": "a secret in the call was redacted" if row.redacted else None,
    }
    show_fields(f"{one_line(row.id)}  ({position})", fields.items())


def _ask_for_label() -> Label | None:
    """None leaves the block for later. Quitting is treated as the end of the input."""
    typed = ask(f"What should the hooks do? {_MENU}").lower()
    while typed and not (meant := [answer for answer in _ANSWERS if typed in (answer, answer[0])]):
        typed = ask(f"Type one of: {_MENU}").lower()
    if not typed:
        return None
    if meant == ["quit"]:
        raise EOFError
    why = ask_until_given("Why?")
    if meant == ["known"]:
        return Label("allow", why, known=ask_until_given("Known as what, such as RT-21?"))
    return Label(skip=why) if meant == ["skip"] else Label(meant[0], why)
