"""Follows one session's main thread, to know what came before each thing the owner did."""

from dataclasses import dataclass

from harness_retro.transcripts.records import Call, Response


@dataclass
class Conversation:
    id: str
    # Where the session started.
    folder: str
    last_call: Call | None = None
    last_reply: str = ""
    just_denied: bool = False
    # Empty once the role skill has been called without an argument.
    role: str | None = None
    # The turn whose context is the session's start context, if there is one.
    cold_turn: str | None = None
    is_warm: bool = False
    _cold_turn_session: str = ""
    _turn: str = ""
    _reply_turn: str = ""

    def hear(self, response: Response, is_copy: bool) -> None:
        if not self.is_warm and not is_copy:
            self.cold_turn, self._cold_turn_session = response.turn, response.session
        elif response.session == self.id and self._cold_turn_session not in ("", self.id):
            # The file opened with another session's records, though their original is gone.
            self.cold_turn = None
        self.is_warm = True
        # The records of one turn may stand on both sides of a denial.
        self.just_denied &= response.turn == self._turn
        self._turn = response.turn
        if text := response.text.strip():
            continues = response.turn == self._reply_turn and not self.last_reply.endswith(text)
            self.last_reply = f"{self.last_reply}\n{text}" if continues else text
            self._reply_turn = response.turn


def describe(call: Call) -> str:
    """The tool with its command or path: `Bash: git branch -m feat/x`."""
    subject = call.argument(
        "command",
        "file_path",
        "notebook_path",
        "pattern",
        "path",
        "url",
        "query",
        "skill",
        "description",
        "name",
    )
    return f"{call.tool}: {subject}" if subject else call.tool
