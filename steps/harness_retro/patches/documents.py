"""The edits of instructions, commands and scripts."""

import json
import re

from harness_retro.core.text import inert, one_line, shorten
from harness_retro.harness.markdown import CODE_SPAN, imports_in
from harness_retro.patches import edits
from harness_retro.patches.edits import PlaceChangedError

_DESCRIPTION_LIMIT = 100
_ENDS_A_LIST = ("#", "```", "~~~", "<!--")
_FILE_REFERENCE = re.compile(r"(?<![^\s*_~(\[>])@(?=\S)")
# The client runs a shell line after these, and fills in the variables.
_SHELL_LINE = re.compile(r"!(?=`)|(?:(?<=```)|(?<=~~~))[ !]*!")
_VARIABLE = re.compile(r"\\*\$(?=ARGUMENTS|\d|\{CLAUDE_)")


def with_kept_line(text: str, edit: edits.KeepLine) -> str:
    if edit.text not in map(str.strip, text.split("\n")):
        raise PlaceChangedError("no longer has the line that the patch rests on")
    return text


def with_replacement(text: str, edit: edits.ReplaceInLine) -> str:
    """Another patch may have moved the line. It is taken if it is at its number, or stands just once."""
    old, lines = re.compile(rf"(?<![\w./-]){re.escape(edit.old)}(?![\w/-]|\.\w)"), text.split("\n")

    def replaced(line: str) -> str:
        return old.sub(lambda _: edit.new, line)

    places = [number for number, line in enumerate(lines) if line.strip() == edit.text]
    places = [edit.line - 1] if edit.line - 1 in places else places
    if len(places) == 1 and old.search(edit.text):
        lines[places[0]] = replaced(lines[places[0]])
    elif places or replaced(edit.text) not in map(str.strip, lines):
        raise PlaceChangedError(f"has changed at line {edit.line}")
    return "\n".join(lines)


def with_line(text: str, edit: edits.AddLine) -> str:
    """The lines of all patches gather under one heading, so that none falls into a section about something else."""
    item, heading, lines = f"- {_as_text(one_line(edit.text), edit.file)}", f"## {edit.heading}", text.split("\n")
    if item in map(str.strip, lines):
        return text
    if heading not in lines:
        return _with_paragraph(text, f"{heading}\n\n{item}")
    start = lines.index(heading)
    end = next((at for at in range(start + 1, len(lines)) if lines[at].lstrip().startswith(_ENDS_A_LIST)), len(lines))
    last = max(at for at in range(start, end) if lines[at].strip())
    return "\n".join([*lines[: last + 1], item, *lines[last + 1 :]])


def with_import(text: str, edit: edits.AddImport) -> str:
    if edit.imported in imports_in(text.split("\n")):
        return text
    return _with_paragraph(text, "@" + edit.imported.replace(" ", "\\ "))


def command_file(text: str, edit: edits.AddCommand) -> str:
    body = _as_text(inert(edit.request).strip(), edit.file)
    varying = re.compile(rf"(?<![\w.$-]){re.escape(edit.varying)}(?![\w-]|\.\d)" if edit.varying else "(?!)")
    description = shorten(one_line(varying.sub("N", body)), _DESCRIPTION_LIMIT)
    fields = [f"description: {json.dumps(description, ensure_ascii=False)}"]
    fields += ["disable-model-invocation: true"] if edit.is_for_the_owner_alone else []
    wanted = "\n".join(["---", *fields, "---", "", varying.sub("$ARGUMENTS", body), ""])
    if text not in ("", wanted):
        raise PlaceChangedError("exists already")
    return wanted


def _as_text(words: str, file: str) -> str:
    """So that the client shows them to the agent, and imports, runs, fills in and hides nothing."""
    words = _SHELL_LINE.sub(lambda found: "! " if words.startswith("`", found.end()) else "", words)
    words = words.replace("<!--", "<\\!--")
    if re.search(r"(?:^|/)(?:commands|skills)/", file):
        return _FILE_REFERENCE.sub(r"\\@", _VARIABLE.sub(r"\\$", words))
    # In instructions, a code span imports nothing.
    spans = [found.span() for found in CODE_SPAN.finditer(words)]
    return _FILE_REFERENCE.sub(lambda it: "@" if any(a < it.start() < b for a, b in spans) else "\\@", words)


def _with_paragraph(text: str, paragraph: str) -> str:
    gap = "" if not text.strip() or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return f"{text}{gap}{paragraph}\n"
