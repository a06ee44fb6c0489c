"""A check with its date, and how it was kept in a period, as the steps hand them on."""

from msgspec import Struct

from harness_retro.core.files import read_record
from harness_retro.core.step import Step
from harness_retro.harness.contents import Place
from harness_retro.transcripts.events import Action

# One check as the settings have it. The keys that may hold a list always do here.
Written = dict[str, str | list[str]]


class DatedCheck(Struct, frozen=True, omit_defaults=True):
    name: str
    written: Written
    # The line of its instruction. It counts from the day on which that came in.
    source: Place | None = None
    # The settings name a source, and there is no such line.
    has_lost_source: bool = False
    # It is not in the settings; the retro has drawn it from an instruction.
    is_proposed: bool = False
    # The skill whose calls the retro has made an exception of.
    spares: str = ""

    @property
    def has_kept_form(self) -> bool:
        """Whether some calls keep it. If not, it is a plain ban, and each of its chances is a breach."""
        return not self.written.keys() <= {"never", "says", "source"}


class Breach(Struct, frozen=True, array_like=True, gc=False):
    id: str
    session: str
    at: str
    call: Action
    # False if the owner, a permission rule or a hook other than the guard refused the call.
    has_run: bool
    is_denied_by_owner: bool
    # The skill or command that the session had last been given.
    skill: str


class CheckCount(Struct, frozen=True):
    check: DatedCheck
    # By session.
    chances: dict[str, int]
    # Oldest first.
    breaches: list[Breach]
    # Calls that the guard refused for it. They are no chances.
    stopped: int
    # Calls of the form that it asks for, and those of them that failed.
    tries: int
    failed_tries: int

    @property
    def figures(self) -> dict[str, int]:
        return {"chances": sum(self.chances.values()), "broken": len(self.breaches), "stopped": self.stopped}


def read_counts(step: Step) -> list[CheckCount]:
    """Those of the settings' checks, then those of the proposed ones."""
    files = (step.paths["check_counts"], step.paths["check_proposals"])
    return [count for file in files for count in read_record(file, list[CheckCount])]
