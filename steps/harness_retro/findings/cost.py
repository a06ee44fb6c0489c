"""What a finding has cost the owner, and what that is worth beside another's cost."""

from msgspec import Struct


class Cost(Struct, frozen=True, omit_defaults=True):
    # That the owner typed and need not have.
    prompts: int = 0
    # That failed or were stopped.
    failed_calls: int = 0
    # Of waiting.
    minutes: float = 0
    # At list prices.
    dollars: float = 0
    # That ran without something that the harness was meant to give them.
    sessions: int = 0
    # Calls that ran against an instruction.
    breaches: int = 0

    def worth(self, rates: "Rates") -> float:
        return (
            self.prompts * rates.prompt
            + self.failed_calls * rates.failed_call
            + self.minutes * rates.minute
            + self.dollars * rates.dollar
            + self.sessions * rates.session
            + self.breaches * rates.breach
        )


class Rates(Struct, frozen=True):
    """What one of each counts for in the ranking."""

    prompt: int
    failed_call: int
    minute: int
    dollar: int
    session: int
    breach: int


def minutes_of(milliseconds: int) -> float:
    return milliseconds / 60_000
