"""What a replay found. The step `hook_replay` writes a list of these, or null for a harness with no hook settings."""

from msgspec import Struct

from harness_retro.transcripts.events import Action


class Result(Struct, frozen=True):
    id: str
    # The hook that blocked the recorded call.
    hook: str | None
    call: Action
    expected: str
    # `allow`, `block`, `error` or `unreplayable`.
    got: str
    why: str
    known: str | None
    # A line for each of today's hooks that said something, and for each that failed or could not be run.
    said: list[str]
    faults: list[str]
    # Its hook belongs to a place that this machine lacks, such as the user's settings in a CI.
    is_left_out: bool = False

    @property
    def is_as_expected(self) -> bool:
        return self.got == self.expected

    @property
    def fails(self) -> bool:
        return not self.is_as_expected and not self.known and not self.is_left_out
