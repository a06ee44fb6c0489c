"""The top of a draft: what was read, and the period in a few sentences."""

from urllib.parse import quote

from harness_retro.core import paths
from harness_retro.core.period import Period, local_day
from harness_retro.language.translation import DASH, Language
from harness_retro.measures import catalogue
from harness_retro.measures.metrics_file import MetricsFile
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.retros.earlier import EarlierRetros
from harness_retro.transcripts.events import NONE

_FOLDERS_NAMED = 3


def header(facts: Facts, language: Language) -> str:
    metrics, read, timezone = facts.metrics, facts.metrics.provenance, facts.period.timezone
    folders = [markdown.code(paths.file_name(folder)) for folder in read.dirs[:_FOLDERS_NAMED]]
    if more := len(read.dirs) - len(folders):
        folders.append(language.phrase("header.more", count=more))
    first, last = _recorded_days(facts)
    sessions, size = metrics[catalogue.sessions], language.size(metrics[catalogue.transcript_bytes])
    sources = language.phrase("header.sources", sessions=sessions, size=size, folders=", ".join(folders))
    if stored := metrics[catalogue.stored_sessions]:
        sources += f"; {language.phrase('header.stored_only', count=stored)}"
    period = _period_of(facts.period, language)
    lines = [
        language.phrase("header.project", project=markdown.code(facts.project)),
        language.phrase("header.period", period=period, timezone=markdown.text(timezone), first=first, last=last),
        sources,
        _compared_with(facts.earlier, language),
    ]
    return markdown.paragraphs(
        language.phrase("header.read"), markdown.bullets(lines), in_short(facts.metrics, language)
    )


def _recorded_days(facts: Facts) -> list[str]:
    read = facts.metrics.provenance
    return [local_day(it, facts.period.timezone) if it else DASH for it in (read.first_record, read.last_record)]


def recorded_range(facts: Facts, language: Language) -> str:
    """From the first record's day to the last one's. The period that was asked for may be far wider."""
    first, last = _recorded_days(facts)
    return first if first == last else language.phrase("header.closed", since=first, until=last)


def _period_of(period: Period, language: Language) -> str:
    return language.phrase(
        "header.closed" if period.until else "header.open", since=period.since, until=period.until or ""
    )


def _compared_with(earlier: EarlierRetros, language: Language) -> str:
    if earlier.compared is None:
        return language.phrase("header.no_previous")
    name, period = markdown.text(earlier.compared), earlier.metrics[earlier.compared].scope.period
    link = f"[{name}]({quote(earlier.compared_draft)})" if earlier.compared_draft else name
    return language.phrase("header.previous", retro=f"{link} ({_period_of(period, language)})" if period else link)


def in_short(metrics: MetricsFile, language: Language) -> str:
    prompts, turns, calls = (metrics[it] for it in (catalogue.prompts, catalogue.turns, catalogue.tool_calls))
    sentences = [language.phrase("in_short.work", prompts=prompts, turns=turns, calls=calls)]
    if subagents := metrics[catalogue.subagents]:
        unnamed = metrics[catalogue.subagents_by_model].get(NONE, 0)
        name = {0: "subagents", subagents: "subagents_all_unnamed"}.get(unnamed, "subagents_unnamed")
        sentences.append(language.phrase(f"in_short.{name}", count=subagents, unnamed=unnamed))
    counts = {"interruptions": metrics[catalogue.interruptions], "owner_denials": metrics[catalogue.owner_denials]}
    stops = language.phrase("in_short.and").join(
        language.phrase(f"in_short.{name}", count=count) for name, count in counts.items() if count
    )
    sentences.append(language.phrase("in_short.stops", stops=stops) if stops else language.phrase("in_short.no_stops"))
    if blocks := metrics[catalogue.hook_blocks]:
        false = metrics[catalogue.false_blocks] or 0
        sentences.append(
            language.phrase("in_short.false_blocks" if false else "in_short.true_blocks", blocks=blocks, false=false)
        )
    if unmarked := metrics[catalogue.unmarked_refusals]:
        sentences.append(language.phrase("in_short.unmarked", calls=unmarked))
    elif not blocks:
        sentences.append(language.phrase("in_short.no_blocks"))
    if (context := metrics[catalogue.median_start_context]) is not None:
        sentences.append(language.phrase("in_short.start", tokens=round(context)))
    return " ".join(sentences)
