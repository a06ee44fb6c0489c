"""Claude Code's side of the `Reader` interface."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from harness_retro.core.project import Project
from harness_retro.core.settings import Settings
from harness_retro.transcripts.claude import folders
from harness_retro.transcripts.ending import Ending
from harness_retro.transcripts.files import Head, TranscriptFile
from harness_retro.transcripts.interpreting import Interpreter
from harness_retro.transcripts.log import Shrink, TakenNotes
from harness_retro.transcripts.notes import FullCall, Notes
from harness_retro.transcripts.sources import Memory


class ClaudeReader:
    """The code that opens a file is imported on first use, because a rerun with nothing new only lists files."""

    root = staticmethod(folders.root)
    folder_name = staticmethod(folders.slug)
    may_hold = staticmethod(folders.may_hold)
    is_surely_of = staticmethod(folders.is_surely_of)
    transcript_names = staticmethod(folders.transcript_names)
    session_of = staticmethod(folders.session_of)

    def measure_memory(self, project: Project, folders: Sequence[Path]) -> Memory:
        from harness_retro.transcripts.claude.memory import measure_memory

        return measure_memory(project, folders)

    def read_head(self, file: TranscriptFile) -> Head:
        from harness_retro.transcripts.claude.head import read_head

        return read_head(file)

    def read_ending(self, path: str) -> Ending | None:
        from harness_retro.transcripts.claude.ending import read_ending

        return read_ending(path)

    def take_notes(self, head: Head, stream: BinaryIO, earlier: Notes | None, shrink: Shrink) -> TakenNotes:
        from harness_retro.transcripts.claude.note_taking import take_notes

        return take_notes(head, stream, earlier, shrink)

    def redact_error(self, text: str, redact: Callable[[str], str]) -> str:
        from harness_retro.transcripts.claude.wording import redact_error

        return redact_error(text, redact)

    def subject_of(self, call: FullCall) -> str:
        from harness_retro.transcripts.claude.wording import subject_of

        return subject_of(call)

    def interpreter(self, settings: Settings) -> Interpreter:
        from harness_retro.transcripts.claude.interpreter import ClaudeInterpreter

        return ClaudeInterpreter(settings)
