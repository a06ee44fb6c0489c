"""How a session stands, going by the end of its transcript."""

from typing import Literal

from msgspec import Struct


class Ending(Struct, frozen=True):
    """The last thing that the main agent or the owner did."""

    # A `step` is in the middle of a turn, and an `answer` ends one. After `moved`, another session has the work.
    kind: Literal["prompt", "step", "answer", "error", "moved"]
    at: float
    # Of a prompt or an error, not redacted.
    text: str = ""
    # The client's code for an error.
    error: str = ""
    # The model that answered last, if any did.
    model: str = ""
