"""The lines of a document that speak of the repository as it is, and not of an example."""

import re
from pathlib import Path

from msgspec import Struct

from harness_retro.harness.contents import Document, Place
from harness_retro.harness.finishing import date_of
from harness_retro.harness.markdown import CODE_SPAN, Line, body_lines

_SHELL_LANGUAGES = ("", "bash", "sh", "shell", "zsh", "console", "fish", "powershell")
_SUPPOSES = re.compile(
    r"\b(?:e\.g|examples?|such as|for instance|if (?:it |they |one |there )?(?:exists?|present|available|any)"
    r"|optional(?:ly)?|например|пример\w*)\b",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"\b(?:removed|deleted|renamed|retired|replace[sd]|moved|deprecated|legacy|former(?:ly)?|old|was|were"
    r"|previously|used to|no|not|never|instead of|todo|planned|future"
    r"|удал[её]н\w*|устарел\w*|переименован\w*|раньше|вместо|не|нет)\b|n['’]t\b",
    re.IGNORECASE,
)
_HEADING_OF_OTHER_THINGS = re.compile(
    r"\b(?:examples?|templates?|samples?|history|changelog|removed|deprecated|roadmap|пример\w*|шаблон\w*)\b",
    re.IGNORECASE,
)
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
# A longer line is data, and no instruction.
_LONGEST_LINE = 2000


class Passage(Struct, frozen=True):
    document: Document
    # The real path of the document.
    path: Path
    line: Line
    # Its code spans, or the whole of it in a block of commands.
    code: list[str]
    # The rest of it, or the comment after a command.
    prose: str
    # When it came in.
    since: str | None

    def expects(self, gone: str | None) -> bool:
        """Whether it takes a thing to exist. "`x` was removed" does not, unless it was written while `x` was there."""
        is_outdated = gone is not None and self.since is not None and self.since < gone
        return is_outdated or not _DENIES.search(_LINK_TARGET.sub("", self.prose))

    @property
    def place(self) -> Place:
        return Place(self.document.place.file, self.line.number)

    @property
    def is_main_instruction(self) -> bool:
        """Other documents are often written for any repository, or are templates for another one."""
        return self.document.loading == "at-start"


def passages_of(path: Path, document: Document, dates: list[str | None]) -> list[Passage]:
    found = []
    for line in body_lines(document.lines):
        if len(line.text) > _LONGEST_LINE or _HEADING_OF_OTHER_THINGS.search(line.heading):
            continue
        if line.language is None:
            code = [span[2].strip() for span in CODE_SPAN.finditer(line.text)]
            prose = CODE_SPAN.sub(" ", line.text)
        elif line.language in _SHELL_LANGUAGES:
            command, _, prose = f" {line.text}".partition(" #")
            code = [command.strip().removeprefix("$ ")]
        else:
            continue
        if not _SUPPOSES.search(_LINK_TARGET.sub("", prose)):
            found.append(Passage(document, path, line, code, prose, date_of(dates, line.number)))
    return found
