"""What a retro was read from: the transcripts of its slice, and the project's memory files."""

from msgspec import Struct


class Sources(Struct):
    dirs: list[str]
    sessions: int
    # Those of them whose transcripts are gone.
    stored_only: int
    bytes: int
    bad_lines: int
    # Path -> the reason.
    unreadable: dict[str, str]
    # The oldest record of the project, in the period or not.
    history_starts: str | None
    first_record: str | None
    last_record: str | None


class Memory(Struct, frozen=True):
    """The notes that the agent keeps for itself on a project. The index is the file that every session loads."""

    found: bool
    index_bytes: int
    files: int
    bytes: int
    index_lines: int


class Lookalike(Struct, frozen=True):
    """A folder that looks like the project's repository, and whose sessions were left out."""

    folder: str
    sessions: int
