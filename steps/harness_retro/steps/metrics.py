"""Step: counts the metrics that need no labels."""

import msgspec
from msgspec.structs import replace

from harness_retro.checks.counts import CheckCount
from harness_retro.core.files import read_record, write_json, write_record
from harness_retro.core.memo import Memo, key_of
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.measures import catalogue
from harness_retro.measures.code_reads import CodeSettings
from harness_retro.measures.fingerprints import metric_fingerprints
from harness_retro.measures.measuring import measure_period
from harness_retro.measures.metrics_file import Scope
from harness_retro.measures.prices import Prices
from harness_retro.measures.session import SessionCounter, SessionCounts
from harness_retro.measures.totals import Totals
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.events import SessionEvents, read_event_lines
from harness_retro.transcripts.roll import Roll
from harness_retro.transcripts.sources import Lookalike, Memory, Sources
from harness_retro.watchdog.evidence import Evidence


def run(step: Step) -> str:
    layout, prices = read_record(step.paths["layout"], Layout), Prices(step.paths["prices"])
    totals = Totals(
        _session_counts(step, layout),
        read_record(step.paths["sources"], Sources),
        read_record(step.paths["memory"], Memory),
        read_record(step.paths["watched"], Evidence | None),
        prices,
        read_record(step.paths["check_counts"], list[CheckCount]),
    )
    prices.save()
    scope, details = Scope(step.project.path, step.project_id, step.period), totals.details(layout)
    metrics = measure_period(scope, totals, details.exposure, metric_fingerprints(step.settings, layout.code_prefixes))
    metrics = replace(metrics, roll=read_record(step.paths["roll"], Roll))
    write_json(step.paths["metrics"], metrics.as_json(), is_durable=False)
    lookalikes = read_record(step.paths["lookalikes"], list[Lookalike])
    write_record(step.paths["gaps"], totals.gaps(layout, step.settings.get("code", CodeSettings), lookalikes))
    write_record(step.paths["scores"], totals.scores)
    write_record(step.paths["details"], details)
    return f"{counted(metrics[catalogue.prompts], 'prompt')}, {counted(metrics[catalogue.turns], 'turn')}"


def _session_counts(step: Step, layout: Layout) -> list[SessionCounts]:
    """Only the sessions whose events have changed are counted anew."""
    memo = Memo[SessionCounts](step.paths["metrics_memo"], SessionCounts, __name__, step.params, step.settings, layout)
    counter, decoder = SessionCounter(step.settings, layout, step.period.timezone), msgspec.json.Decoder(SessionEvents)
    earlier, sessions = memo.read(), {}
    for line in read_event_lines(step.paths["events"]):
        key = key_of(line)
        sessions[key] = earlier.get(key) or counter.count(decoder.decode(line))
    memo.write(sessions)
    return list(sessions.values())
