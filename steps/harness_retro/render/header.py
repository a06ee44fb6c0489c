"""The top of a draft: what was read, and the period in a few sentences."""

from urllib.parse import quote

from harness_retro.core import paths
from harness_retro.core.files import Json
from harness_retro.core.period import local_day
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.retros.kept import lookup
from harness_retro.transcripts.events import NONE

_FOLDERS_NAMED = 3


def header(facts: Facts, language: Language) -> str:
    sources = facts.kept["sources"]
    folders = [markdown.code(paths.file_name(folder)) for folder in sources["dirs"][:_FOLDERS_NAMED]]
    if more := len(sources["dirs"]) - len(folders):
        folders.append(language.phrase("header.more_folders", count=more))
    stored = (
        f"; {language.phrase('header.stored_only', count=sources['stored_only'])}" if sources["stored_only"] else ""
    )
    lines = [
        language.phrase("header.project", project=markdown.code(facts.kept["project"])),
        language.phrase(
            "header.period",
            period=period_of(facts.kept, language),
            timezone=markdown.text(facts.timezone),
            first=local_day(sources["first_record"], facts.timezone),
            last=local_day(sources["last_record"], facts.timezone),
        ),
        language.phrase(
            "header.sources",
            sessions=sources["sessions"],
            size=language.size(sources["bytes"]),
            folders=", ".join(folders),
        )
        + stored,
        _compared_with(facts, language),
    ]
    return markdown.paragraphs(markdown.bullets(lines), in_short(facts, language))


def period_of(document: Json, language: Language) -> str:
    since, until = lookup(document, "period.since"), lookup(document, "period.until")
    return (
        language.phrase("header.closed", since=since, until=until)
        if until
        else language.phrase("header.open", since=since)
    )


def _compared_with(facts: Facts, language: Language) -> str:
    retro, metrics = facts.previous.compared, facts.previous.metrics
    if retro is None or metrics is None:
        return language.phrase("header.no_previous")
    name = markdown.text(retro.name)
    link = f"[{name}]({quote(retro.draft.name)})" if retro.draft else name
    period = f" ({period_of(metrics, language)})" if lookup(metrics, "period.since") else ""
    return language.phrase("header.previous", retro=link + period)


def in_short(facts: Facts, language: Language) -> str:
    metrics = facts.metrics
    blocks, false = metrics["hook_blocks"]["total"], metrics["false_blocks"]["false"]
    sentences = [
        language.phrase(
            "in_short.work",
            prompts=metrics["prompts"],
            turns=metrics["turns"],
            calls=metrics["tool_calls"]["total"],
        )
    ]
    if subagents := metrics["subagents"]["total"]:
        unnamed = metrics["subagents"]["by_model"].get(NONE, 0)
        phrase = {0: "subagents", subagents: "subagents_all_unnamed"}.get(unnamed, "subagents_unnamed")
        sentences.append(language.phrase(f"in_short.{phrase}", count=subagents, unnamed=unnamed))
    stops = [
        language.phrase(f"in_short.{name}", count=metrics[name])
        for name in ("interruptions", "owner_denials")
        if metrics[name]
    ]
    sentences.append(
        language.phrase("in_short.stops", stops=language.phrase("in_short.and").join(stops))
        if stops
        else language.phrase("in_short.no_stops")
    )
    if blocks:
        sentences.append(
            language.phrase("in_short.false_blocks" if false else "in_short.true_blocks", blocks=blocks, false=false)
        )
    elif not metrics["hook_blocks"]["unmarked"]:
        sentences.append(language.phrase("in_short.no_blocks"))
    if (context := metrics["start_context"]["median"]) is not None:
        sentences.append(language.phrase("in_short.start", tokens=round(context)))
    return " ".join(sentences)
