"""Every metric, in the order of the metrics file. docs/architecture.md says how to add one.

The metrics file, the table, the report, fingerprints and verdicts all follow from this file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from harness_retro.core.text import suggest
from harness_retro.measures.metric import Catalogue, Measured, breakdown_of, share, total_of
from harness_retro.measures.variation import by_session, median_of
from harness_retro.transcripts.events import NONE

# Every run reads the catalogue, and few need the code that counts.
if TYPE_CHECKING:
    from harness_retro.measures.labelled import BlockFigures, Reviewed
    from harness_retro.measures.session import Session
    from harness_retro.measures.totals import Totals

CATALOGUE = Catalogue()

_BLOCKS = ("denials.hook_patterns", "block_marker")
_CODEGRAPH = ("code.shell_tools", "code.explore_tools")
_CODE_READS = ("code", "code_paths")
_CORRECTIONS = ("prompts", "denials.owner_patterns", "corrections")
_LEFTOVERS = ("leftovers.keep", "leftovers.started_days")


@CATALOGUE.from_totals("sources.sessions", "Sessions")
def sessions(totals: Totals) -> int:
    """Sessions with a record in the period."""
    return totals.sources.sessions


@CATALOGUE.from_totals("sources.stored_only", "Sessions from the event store alone")
def stored_sessions(totals: Totals) -> int:
    """Sessions whose transcripts are gone."""
    return totals.sources.stored_only


@CATALOGUE.from_totals("sources.bytes", "Transcripts, size", unit="bytes")
def transcript_bytes(totals: Totals) -> int:
    """The size of the period's lines, copies included."""
    return totals.sources.bytes


@CATALOGUE.from_totals("sources.bad_lines", "Broken lines")
def bad_lines(totals: Totals) -> int:
    """Lines that are not JSON, or are past a limit."""
    return totals.sources.bad_lines


@CATALOGUE.per_session("metrics.prompts", "Owner's prompts", per="session", shaped_by=("prompts",))
def prompts(session: Session) -> int:
    """Messages that the owner typed."""
    return session.count_inputs("prompt")


@CATALOGUE.per_session("metrics.interruptions", "Interruptions", per="prompt", shaped_by=("prompts.interruptions",))
def interruptions(session: Session) -> int:
    """Times that the owner stopped the agent."""
    return session.count_inputs("interruption")


@CATALOGUE.per_session(
    "metrics.reread_prompts", "Prompts to reread memory or context", per="prompt", shaped_by=("prompts", "reread")
)
def reread_prompts(session: Session) -> int:
    """Prompts that send the agent back to its memory, its context or a document."""
    return len(session.rereads)


@CATALOGUE.per_session("metrics.turns", "Model turns", per="prompt", is_plentiful=True)
def turns(session: Session) -> int:
    """Responses of a model, however many records each spans."""
    return sum(it.count for it in session.events.turns)


@CATALOGUE.per_session("metrics.compactions", "Compactions", per="session")
def compactions(session: Session) -> int:
    """Times that the client compacted a conversation."""
    return session.events.compactions


@CATALOGUE.per_session("metrics.tool_calls.total", "Tool calls", per="prompt", is_plentiful=True)
def tool_calls(session: Session) -> int:
    """Tool calls of the agent and its subagents."""
    return sum(it.count for it in session.events.calls)


@CATALOGUE.per_session("metrics.tool_calls.by_tool", "Tool calls", per="call", is_breakdown=True)
def calls_by_tool(session: Session) -> Mapping[str, int]:
    """Tool calls by the tool's full name."""
    counts = Counter[str]()
    for calls in session.events.calls:
        counts[calls.tool or NONE] += calls.count
    return counts


@CATALOGUE.per_session("metrics.tool_errors", "Tool errors", per="call", shaped_by=("denials",))
def tool_errors(session: Session) -> int:
    """Calls that the client marked as failed, and that nobody had refused or called off."""
    return len(session.events.failures) + session.events.other_errors


@CATALOGUE.per_session("metrics.subagents.total", "Subagent launches", per="call", shaped_by=("subagents",))
def subagents(session: Session) -> int:
    """Calls of a tool that launches a subagent."""
    return sum(it.count for it in session.launches)


@CATALOGUE.per_session(
    "metrics.subagents.by_model", "Subagent launches", per="launch", shaped_by=("subagents",), is_breakdown=True
)
def subagents_by_model(session: Session) -> Mapping[str, int]:
    """Launches by the model that the call names."""
    return Counter(model for it in session.launches for model in it.models + [NONE] * (it.count - len(it.models)))


@CATALOGUE.per_session("metrics.roles", "Sessions", per="session", shaped_by=("skills.role",), is_breakdown=True)
def roles(session: Session) -> Mapping[str, int]:
    """Sessions by the argument of their first call of the role skill."""
    return {session.events.role or NONE: 1} if session.events.at else {}


@CATALOGUE.per_session(
    "metrics.skills", "Skill calls", per="prompt", shaped_by=("skills.built_in",), is_breakdown=True, has_total_row=True
)
def skills(session: Session) -> Mapping[str, int]:
    """Skills that the agent called or the owner typed, by name."""
    return Counter(name or NONE for name in session.events.skills)


@CATALOGUE.per_session("metrics.tokens.input", "Tokens, input", unit="tokens", per="prompt", is_plentiful=True)
def input_tokens(session: Session) -> int:
    """Input tokens that no cache held."""
    return sum(it.input for it in session.events.turns)


@CATALOGUE.per_session("metrics.tokens.output", "Tokens, output", unit="tokens", per="prompt", is_plentiful=True)
def output_tokens(session: Session) -> int:
    """Tokens that a model wrote."""
    return sum(it.output for it in session.events.turns)


@CATALOGUE.per_session(
    "metrics.tokens.cache_read", "Tokens, read from cache", unit="tokens", per="prompt", is_plentiful=True
)
def cache_read_tokens(session: Session) -> int:
    """Input tokens read from the cache."""
    return sum(it.cache_read for it in session.events.turns)


@CATALOGUE.per_session(
    "metrics.tokens.cache_write", "Tokens, written to cache", unit="tokens", per="prompt", is_plentiful=True
)
def cache_write_tokens(session: Session) -> int:
    """Input tokens written to the cache."""
    return sum(it.cache_write for it in session.events.turns)


@CATALOGUE.from_totals("metrics.cost_usd.total", "Cost at list prices", unit="dollars", per="prompt", is_plentiful=True)
def cost(totals: Totals) -> Measured[float | None]:
    """What the tokens of the models that have a price would cost through the API."""
    return totals.spending.total


@CATALOGUE.from_totals(
    "metrics.cost_usd.by_model",
    "Cost at list prices",
    unit="dollars",
    per="prompt",
    is_plentiful=True,
    is_breakdown=True,
)
def cost_by_model(totals: Totals) -> Measured[Mapping[str, float | None]]:
    """The cost of each model. Null for one that has no price."""
    return totals.spending.by_model


@CATALOGUE.from_totals("metrics.start_context.median", "Start context, median tokens", unit="tokens")
def median_start_context(totals: Totals) -> float | None:
    """The median of the tokens that a session's first turn was given."""
    return median_of(totals.start_contexts.values())


@CATALOGUE.from_totals("metrics.start_context.min", "Start context, smallest", unit="tokens")
def smallest_start_context(totals: Totals) -> int | None:
    """The fewest tokens that a session's first turn was given."""
    return min(totals.start_contexts.values(), default=None)


@CATALOGUE.from_totals("metrics.start_context.max", "Start context, largest", unit="tokens")
def largest_start_context(totals: Totals) -> int | None:
    """The most tokens that a session's first turn was given."""
    return max(totals.start_contexts.values(), default=None)


@CATALOGUE.per_session("metrics.hook_blocks.total", "Hook blocks", per="call", shaped_by=_BLOCKS)
def hook_blocks(session: Session) -> int:
    """Hook refusals whose message holds the block marker."""
    return len(session.events.blocks)


@CATALOGUE.per_session("metrics.hook_blocks.by_hook", "Hook blocks", per="call", shaped_by=_BLOCKS, is_breakdown=True)
def blocks_by_hook(session: Session) -> Mapping[str, int]:
    """Blocks by the name of the hook's script."""
    return Counter(block.hook or NONE for block in session.events.blocks)


@CATALOGUE.per_session(
    "metrics.hook_blocks.unmarked", "Hook refusals without the marker", per="call", shaped_by=_BLOCKS
)
def unmarked_refusals(session: Session) -> int:
    """Hook refusals whose message lacks the block marker."""
    return sum(not refusal.is_block for refusal in session.events.refusals)


@CATALOGUE.from_totals("metrics.hook_runs.total", "Hook runs", per="prompt", is_plentiful=True)
def hook_runs(totals: Totals) -> Measured[float | None]:
    """Runs of hooks that left a record."""
    return totals.hooks.figure("total")


@CATALOGUE.from_totals("metrics.hook_runs.failed", "Hook runs that failed", per="prompt")
def failed_hook_runs(totals: Totals) -> Measured[float | None]:
    """Runs that ended in an error. To block something is no error."""
    return totals.hooks.figure("failed")


@CATALOGUE.from_totals("metrics.hook_runs.timed_out", "Hook runs that timed out", per="prompt")
def timed_out_hook_runs(totals: Totals) -> Measured[float | None]:
    """Runs that the client ended because they took too long."""
    return totals.hooks.figure("timed_out")


@CATALOGUE.from_totals("metrics.hook_runs.seconds", "Seconds in hooks", unit="seconds", per="prompt", is_plentiful=True)
def hook_seconds(totals: Totals) -> Measured[float | None]:
    """The time of the runs that the client timed. Hooks that ran side by side each count."""
    return totals.hooks.figure("seconds")


@CATALOGUE.from_totals(
    "metrics.hook_runs.by_hook",
    "Hook runs",
    unit="seconds",
    per="prompt",
    is_plentiful=True,
    is_breakdown=True,
    main_figure="seconds",
)
def runs_by_hook(totals: Totals) -> Measured[Mapping[str, Mapping[str, float]] | None]:
    """The same four figures for each event and hook."""
    return totals.hooks.by_hook


@CATALOGUE.per_session(
    "metrics.classifier_denials.total", "Classifier denials", per="call", shaped_by=("denials.classifier_patterns",)
)
def classifier_denials(session: Session) -> int:
    """Calls that the classifier of the client's auto mode denied."""
    return len(session.events.classifier_denials)


@CATALOGUE.per_session(
    "metrics.classifier_denials.by_reason",
    "Classifier denials",
    per="call",
    shaped_by=("denials.classifier_patterns",),
    is_breakdown=True,
)
def denials_by_reason(session: Session) -> Mapping[str, int]:
    """Classifier denials by the reason in brackets."""
    return Counter(denial.reason or NONE for denial in session.events.classifier_denials)


@CATALOGUE.per_session("metrics.owner_denials", "Owner's denials", per="call", shaped_by=("denials.owner_patterns",))
def owner_denials(session: Session) -> int:
    """Calls that the owner rejected, plans and questions included."""
    return session.count_inputs("denial")


@CATALOGUE.per_session(
    "metrics.rule_denials", "Denials by permission rules", per="call", shaped_by=("denials.rule_patterns",)
)
def rule_denials(session: Session) -> int:
    """Calls that a permission rule denied, or that no rule allowed while nobody could be asked."""
    return session.events.rule_denials


@CATALOGUE.from_totals("metrics.checks", "Checks", per="call", is_breakdown=True, main_figure="broken")
def checks(totals: Totals) -> Mapping[str, Mapping[str, int]]:
    """For each check: the chances to keep it, those on which it was broken, and the calls that the guard stopped."""
    return {it.check.name: it.figures for it in totals.checks}


@CATALOGUE.per_session("metrics.codegraph.init", "codegraph init commands", per="call", shaped_by=_CODEGRAPH)
def codegraph_inits(session: Session) -> int:
    """Shell calls that run `codegraph init`."""
    return session.code_use.inits


@CATALOGUE.per_session("metrics.codegraph.explore", "codegraph explore calls", per="call", shaped_by=_CODEGRAPH)
def codegraph_explores(session: Session) -> int:
    """Calls of codegraph's explore, as a tool or as a command."""
    return session.code_use.explores


@CATALOGUE.per_session("metrics.codegraph.code_reads", "Code reads", per="call", version=2, shaped_by=_CODE_READS)
def code_reads(session: Session) -> int:
    """Reads of a code file, searches, and shell calls that read a code path."""
    return session.code_use.reads


@CATALOGUE.from_totals(
    "metrics.codegraph.explore_share",
    "codegraph explore, share of reading",
    unit="share",
    per="read",
    version=2,
    shaped_by=_CODE_READS,
)
def explore_share(totals: Totals) -> Measured[float | None]:
    """Explore calls over explore calls and code reads together."""
    explores, reads = totals.of(codegraph_explores), totals.of(code_reads)
    return Measured(share(explores.value, explores.value + reads.value), explores.series)


@CATALOGUE.from_totals(
    "metrics.memory.index_bytes", "Memory, size of MEMORY.md", unit="bytes", version=2, is_snapshot=True
)
def memory_index_bytes(totals: Totals) -> int:
    """The size of MEMORY.md."""
    return totals.memory.index_bytes


@CATALOGUE.from_totals("metrics.memory.files", "Memory, files", version=2, is_snapshot=True)
def memory_files(totals: Totals) -> int:
    """Files in the project's memory folder."""
    return totals.memory.files


@CATALOGUE.from_totals("metrics.memory.bytes", "Memory, total size", unit="bytes", version=2, is_snapshot=True)
def memory_bytes(totals: Totals) -> int:
    """The size of the project's memory folder."""
    return totals.memory.bytes


@CATALOGUE.from_totals("metrics.memory.index_lines", "Memory, lines of MEMORY.md", version=2, is_snapshot=True)
def memory_index_lines(totals: Totals) -> int:
    """Lines of MEMORY.md."""
    return totals.memory.index_lines


@CATALOGUE.per_session(
    "metrics.corrections.candidates",
    "Owner's corrections, candidates",
    version=2,
    per="prompt",
    shaped_by=(*_CORRECTIONS, "detector"),
)
def candidates(session: Session) -> int:
    """Interruptions, denials, and prompts that look like corrections. A stop and the prompt after it count once."""
    return sum([not score.is_set_aside for score in session.scores.values()])


@CATALOGUE.from_review(
    "metrics.corrections.confirmed",
    "Owner's corrections, confirmed",
    needs_labels=True,
    per="prompt",
    shaped_by=_CORRECTIONS,
)
def confirmed_corrections(review: Reviewed) -> Measured[int | None]:
    """Candidates labelled with a kind. Null until some candidate has a label."""
    corrections = review.labelled.corrections
    return total_of(by_session(corrections.confirmed)) if corrections.has_labels else Measured(None)


@CATALOGUE.from_review(
    "metrics.corrections.by_kind",
    "Corrections of this kind",
    needs_labels=True,
    is_breakdown=True,
    per="prompt",
    shaped_by=_CORRECTIONS,
)
def corrections_by_kind(review: Reviewed) -> Measured[Mapping[str, int] | None]:
    """Confirmed corrections by the kind that their label gives."""
    corrections = review.labelled.corrections
    kinds = {kind: by_session(found) for kind, found in corrections.by_kind.items()}
    return breakdown_of(kinds) if corrections.has_labels else Measured(None)


@CATALOGUE.from_totals("metrics.false_blocks.blocks", "Hook blocks", per="call", shaped_by=_BLOCKS)
def blocks_to_judge(totals: Totals) -> Measured[int]:
    """The same as hook_blocks.total: what the share of false blocks is taken of."""
    return totals.of(hook_blocks)


@CATALOGUE.from_review("metrics.false_blocks.false", "False blocks", per="call", shaped_by=_BLOCKS)
def false_blocks(review: Reviewed) -> Measured[int | None]:
    """Blocks labelled `allow`."""
    return total_of(by_session(review.labelled.false_blocks))


@CATALOGUE.from_review(
    "metrics.false_blocks.share", "False blocks, share", unit="share", per="block", shaped_by=_BLOCKS
)
def false_share(review: Reviewed) -> Measured[float | None]:
    """False blocks over all blocks."""
    return Measured(review.labelled.figures["share"], by_session(review.labelled.false_blocks))


@CATALOGUE.from_review("metrics.false_blocks.fixed", "False blocks, fixed", per="call", shaped_by=_BLOCKS)
def fixed_blocks(review: Reviewed) -> int | None:
    """False blocks whose calls today's hooks allow."""
    return review.labelled.figures["fixed"]


@CATALOGUE.from_review("metrics.false_blocks.still_false", "False blocks, still false", per="call", shaped_by=_BLOCKS)
def still_false_blocks(review: Reviewed) -> int | None:
    """False blocks that today's hooks repeat, and whose label has `known`."""
    return review.labelled.figures["still_false"]


@CATALOGUE.from_review(
    "metrics.false_blocks.unacknowledged", "False blocks, unacknowledged", per="call", shaped_by=_BLOCKS
)
def unacknowledged_blocks(review: Reviewed) -> int | None:
    """False blocks that today's hooks repeat, and whose label lacks `known`."""
    return review.labelled.figures["unacknowledged"]


@CATALOGUE.from_review(
    "metrics.false_blocks.by_hook", "False blocks by hook", per="call", shaped_by=_BLOCKS, is_breakdown=True
)
def false_blocks_by_hook(review: Reviewed) -> Mapping[str, BlockFigures] | None:
    """The same six figures for each hook, the worst hook first."""
    return review.labelled.figures_by_hook


@CATALOGUE.from_review("metrics.leftovers.total", "Leftovers", is_snapshot=True, shaped_by=_LEFTOVERS)
def leftovers(review: Reviewed) -> int | None:
    """What finished tasks left in the repositories. Null if none could be checked."""
    return sum(review.leftovers.values()) if review.leftovers else None


@CATALOGUE.from_review(
    "metrics.leftovers.by_kind", "Leftovers", is_breakdown=True, is_snapshot=True, shaped_by=_LEFTOVERS
)
def leftovers_by_kind(review: Reviewed) -> Mapping[str, int] | None:
    """Leftovers by kind, such as worktrees and remote branches."""
    return review.leftovers or None


@CATALOGUE.from_totals("metrics.watchdog.stalls", "Stalls", per="session")
def stalls(totals: Totals) -> Measured[int | None]:
    """Times that the watchdog saw a session fail, die or fall silent. Null if it did not run."""
    return total_of(by_session(totals.watchdog.stalls)) if totals.watchdog else Measured(None)


@CATALOGUE.from_totals("metrics.watchdog.redelegations", "Redelegations", per="session")
def redelegations(totals: Totals) -> int | None:
    """Times that the watchdog started a stalled session again."""
    return totals.watchdog.redelegations if totals.watchdog else None


@CATALOGUE.from_totals("metrics.watchdog.escalations", "Escalations", per="session")
def escalations(totals: Totals) -> int | None:
    """Times that the watchdog gave up on a session and called the owner."""
    return totals.watchdog.escalations if totals.watchdog else None


@CATALOGUE.from_totals(
    "metrics.watchdog.seconds_lost_to_limits", "Seconds lost to usage limits", unit="seconds", per="session"
)
def seconds_lost_to_limits(totals: Totals) -> int | None:
    """Time in which some session waited for a usage limit to reset."""
    return totals.watchdog.seconds_lost_to_limits if totals.watchdog else None


@CATALOGUE.from_review("metrics.repeats.by_key", "Cases", per="call", is_breakdown=True)
def repeats(review: Reviewed) -> Measured[Mapping[str, int] | None]:
    """The cases of each finding that has no metric of its own. Its rule says per what, and has the fingerprint."""
    return Measured({key: sum(series.values()) for key, series in review.repeats.items()}, parts=review.repeats)


# The table of numbers, unless the setting `table.rows` lists others. Each line is one topic.
TABLE_ROWS = [
    *(sessions, roles),
    *(prompts, interruptions, candidates, confirmed_corrections, reread_prompts),
    *(hook_blocks, blocks_by_hook, false_blocks, false_share, fixed_blocks, still_false_blocks, unacknowledged_blocks),
    *(unmarked_refusals, classifier_denials, denials_by_reason, owner_denials, rule_denials),
    *(hook_runs, failed_hook_runs, timed_out_hook_runs, hook_seconds, runs_by_hook),
    *(turns, tool_calls, calls_by_tool, tool_errors, subagents, subagents_by_model, skills),
    *(code_reads, codegraph_explores, explore_share, codegraph_inits),
    *(median_start_context, smallest_start_context, largest_start_context, compactions),
    *(input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost, cost_by_model),
    *(memory_index_bytes, memory_files, memory_bytes),
    leftovers,
    *(stalls, redelegations, escalations, seconds_lost_to_limits),
]


def path_fault(path: str) -> str | None:
    """For a setting that names a metric: what is wrong with the name, if anything."""
    return None if CATALOGUE.find(path) else f"there is no metric '{path}'; {suggest(path, CATALOGUE.by_path)}"
