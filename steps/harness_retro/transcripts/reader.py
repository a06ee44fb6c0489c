"""All that the product needs to know of one client's transcripts, and the choice of that client.

To read another agent's transcripts, write a `Reader` in a folder beside `claude/` and choose it below.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, Protocol

from harness_retro.core.project import Project
from harness_retro.core.settings import Settings
from harness_retro.transcripts.claude.reader import ClaudeReader
from harness_retro.transcripts.ending import Ending
from harness_retro.transcripts.files import Head, TranscriptFile
from harness_retro.transcripts.interpreting import Interpreter
from harness_retro.transcripts.log import Shrink, TakenNotes
from harness_retro.transcripts.notes import FullCall, Notes
from harness_retro.transcripts.sources import Memory


class Reader(Protocol):
    # Finding the files.

    def root(self, client_dir: Path) -> Path:
        """The folder whose subfolders hold the transcripts."""

    def folder_name(self, project_path: str) -> str:
        """The subfolder in which the client would keep the sessions that begin in this folder."""

    def may_hold(self, project: Project, folder_name: str) -> bool:
        """Whether the subfolder is worth listing. The heads of its files then tell whose they are."""

    def is_surely_of(self, project: Project, folder_name: str) -> bool:
        """Whether a file in it is the project's even if its head cannot say so."""

    def transcript_names(self, folder: str) -> Iterable[str]:
        """The paths of the transcripts in a subfolder, from there."""

    def measure_memory(self, project: Project, folders: Sequence[Path]) -> Memory:
        """`folders` are the subfolders of every project."""

    # Reading one.

    def session_of(self, file_name: str, session_id: str | None) -> tuple[str, bool]:
        """A head's `session` and `is_subagent`, from what the store keeps of it."""

    def read_head(self, file: TranscriptFile) -> Head: ...

    def take_notes(self, head: Head, stream: BinaryIO, earlier: Notes | None, shrink: Shrink) -> TakenNotes:
        """Reads from the stream's position to the file's listed size. `earlier` are the notes up to that position."""

    def read_ending(self, path: str) -> Ending | None:
        """None if nothing has been said in the session."""

    # Making sense of the notes.

    def redact_error(self, text: str, redact: Callable[[str], str]) -> str:
        """Redacts a tool's error result so that the interpreter can still tell who refused the call."""

    def subject_of(self, call: FullCall) -> str:
        """Its command, path, pattern or the like; empty if it has none."""

    def interpreter(self, settings: Settings) -> Interpreter: ...


_CHOSEN: Reader = ClaudeReader()


def reader() -> Reader:
    return _CHOSEN
