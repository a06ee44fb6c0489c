"""The owner keeps denying one kind of call, such as `npm install` or an edit of CLAUDE.md."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.core import paths
from harness_retro.findings.calls import destructive_form
from harness_retro.findings.finding import Case, Code, Proposal
from harness_retro.findings.grouping import EDITING_TOOLS, Occurrence, grouped, kind_of_call
from harness_retro.findings.patching import guarding_a_command
from harness_retro.findings.rule import Observed, Rule
from harness_retro.findings.rules.destructive_call import unguarded_denials
from harness_retro.measures import catalogue
from harness_retro.patches.edits import Edit
from harness_retro.transcripts.events import Action


class CallSettings(Struct, frozen=True):
    questions: list[str]
    with_subcommands: list[str]


def find(observed: Observed) -> Iterator[Proposal]:
    settings, corrections = observed.settings.get("findings.calls", CallSettings), observed.labelled.corrections
    forms = list(unguarded_denials(observed))
    kinds = (
        (_kind(candidate.last_action, settings), candidate)
        for candidate in corrections.all
        if candidate.kind == "denial" and candidate.last_action
    )
    for proposal in grouped(
        Occurrence(kind, kind, Case.of(it)) for kind, it in kinds if kind not in settings.questions
    ):
        if proposal.subject in observed.subjects_of("owner-denials") or not _is_destructive(proposal, forms):
            yield replace(proposal, edits=_edits(proposal))


def _edits(proposal: Proposal) -> list[Edit]:
    """Only for a shell command. The patch is dropped if its trial shows that most such calls were let through."""
    kind = proposal.values["subject"]
    tool, _, command = kind.text.partition(": ") if isinstance(kind, Code) else ("", "", "")
    return guarding_a_command(command, is_always_refused=True) if tool == "Bash" else []


def _is_destructive(proposal: Proposal, forms: list[str]) -> bool:
    """Whether `destructive-call` speaks of half of its cases. That knows them by the calls' ids, and not by ours."""
    actions = (it.candidate.last_action for it in proposal.cases if it.candidate and forms)
    return 2 * sum(bool(it and destructive_form(it.subject, forms)) for it in actions) >= len(proposal.cases)


def _kind(call: Action, settings: CallSettings) -> str:
    """Turning down edits of different files is ordinary review, so an edit's kind includes its file."""
    if call.tool in EDITING_TOOLS:
        return str(Action(call.tool, paths.file_name(call.subject)))
    return kind_of_call(call, settings.with_subcommands)


RULE = Rule(
    find=find,
    each_case_costs="prompts",
    version=2,
    shaped_by=(catalogue.owner_denials, "findings.calls.with_subcommands", "findings.calls.questions"),
    phrases={
        "title": "You keep denying {subject}",
        "counts": "You denied such a call {count:time}, in {sessions:session}.",
        "change": (
            "Put your reason into `CLAUDE.md`, so that the agent stops asking. If the answer is always no, add a rule "
            "to `permissions.deny` in `.claude/settings.json`."
        ),
        "action": "Write down when {subject} is not wanted",
    },
)
