"""A finding and its cases, as a rule hands them to the draft."""

from msgspec import Struct

from harness_retro.findings.cost import Cost
from harness_retro.harness.contents import Place
from harness_retro.measures.candidates import Candidate
from harness_retro.measures.metrics_file import Direction
from harness_retro.patches.edits import Edit
from harness_retro.transcripts.events import Action


class Text(Struct, frozen=True, tag=True):
    text: str


class Code(Struct, frozen=True, tag=True):
    text: str
    # It is cut to so many characters.
    limit: int | None = None


class Call(Struct, frozen=True, tag=True):
    action: Action


class Size(Struct, frozen=True, tag=True):
    bytes: int


class Phrase(Struct, frozen=True, tag=True):
    """The name of another phrase of the rule, or `group.name` for one of the phrase table."""

    key: str


class Decimal(Struct, frozen=True, tag=True):
    """Shown with one decimal at most."""

    number: float


class Day(Struct, frozen=True, tag=True):
    moment: str


class Codes(Struct, frozen=True, tag=True):
    """Shown with commas between them."""

    texts: list[str]


class Line(Struct, frozen=True):
    """A line of the harness that a finding is about."""

    place: Place
    # Empty if the whole file is meant.
    text: str = ""


class Listed(Struct, frozen=True, tag=True):
    """The phrase `group.name`, filled in once for each item, with commas between them."""

    key: str
    items: list[dict[str, int | Code | Phrase]]


Value = int | Text | Code | Codes | Call | Size | Phrase | Decimal | Day | Listed
# What fills the places of a rule's phrases, by name. The type says how it is escaped and shown.
Values = dict[str, Value]


class Case(Struct, frozen=True, omit_defaults=True):
    """One time that something went wrong, or several in one session."""

    # Empty for what belongs to no session, such as a leftover branch.
    session: str = ""
    at: str = ""
    count: int = 1
    # For the rule's phrase `example`, besides `when` and `count`.
    values: Values = {}
    # What a hook, a command or the owner said. It is quoted under the example.
    quote: str = ""
    # If there is one, it is shown in place of all that.
    candidate: Candidate | None = None
    # What `show` takes. Two findings whose cases have the same ids have one cause.
    id: str = ""

    @classmethod
    def of(cls, candidate: Candidate) -> "Case":
        return cls(candidate.session, candidate.at, candidate=candidate, id=candidate.id)


class Proposal(Struct, frozen=True):
    """What a rule has seen, however slight. The thresholds decide whether it becomes a finding."""

    # The best examples first.
    cases: list[Case]
    # What tells it from the rule's other findings; empty if the rule has but one.
    subject: str = ""
    # For the rule's phrases, besides `count` and `sessions`.
    values: Values = {}
    # Where the rule has a phrase `<name>/<variant>`, that takes the place of `<name>`. Of several variants with
    # spaces between them, the first that has such a phrase holds.
    variant: str = ""
    # Only if it is not what the rule usually watches.
    watch: str = ""
    # Only if it is not what each of the rule's cases usually costs.
    cost: Cost | None = None
    lines: list[Line] = []
    # Its patch, if one can be made. patching.py has the usual ones.
    edits: list[Edit] = []


class Finding(Struct, frozen=True):
    rule: str
    subject: str
    count: int
    sessions: int
    examples: list[Case]
    values: Values
    variant: str
    # The path of the metric that the next retro judges it by.
    watch: str
    direction: Direction
    cost: Cost
    lines: list[Line]
    edits: list[Edit]

    @property
    def key(self) -> str:
        return key_of(self.rule, self.subject)


class Raised(Struct, frozen=True):
    """What the step `findings` hands on."""

    # The costliest first.
    findings: list[Finding]
    # By key, then by session: the cases of each finding, new or earlier, that has no metric of its own.
    repeats: dict[str, dict[str, int]]
    # The fingerprints of those counts.
    counting: dict[str, str]


def key_of(rule: str, subject: str) -> str:
    """What a finding is known by from one run and one retro to the next."""
    return f"{rule}/{subject}".removesuffix("/")
