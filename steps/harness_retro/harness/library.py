"""Collects the documents as they are read, each once, and redacts their lines."""

import difflib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from harness_retro.harness.contents import Document, Loading
from harness_retro.harness.files import Files, Text


class Library:
    def __init__(self, files: Files, redact: Callable[[str], str]) -> None:
        self.files, self._redact = files, redact
        # By the real path, since links may lead to one file from several places.
        self.documents: dict[Path, Document] = {}

    def has(self, path: Path) -> bool:
        return self.files.disk.real(path) in self.documents

    def add(
        self, text: Text, kind: Literal["instructions", "skill", "command", "agent"], loading: Loading, **traits: Any
    ) -> Document:
        """`traits` are further fields of the document. Its dates are filled in later, for all files at once."""
        document = Document(text.place(), self.redacted(text.lines), [], kind, text.scope, loading, **traits)
        self.documents[self.files.disk.real(text.path)] = document
        return document

    def redacted(self, lines: list[str]) -> list[str]:
        """The text is redacted as a whole, since a secret may span lines. Every line keeps its number."""
        clean = self._redact("\n".join(lines)).split("\n")
        if len(clean) == len(lines):
            return clean
        aligned = [""] * len(lines)
        for _, start, end, clean_start, clean_end in difflib.SequenceMatcher(None, lines, clean).get_opcodes():
            for index, line in zip(range(start, end), clean[clean_start:clean_end], strict=False):
                aligned[index] = line
        return aligned
