"""What this run did not measure. Each line appears only when it is true."""

from collections.abc import Iterator

from harness_retro.core import paths
from harness_retro.core.period import local_day
from harness_retro.harness.contents import Place
from harness_retro.hooks.replay.decision import UNREPLAYABLE
from harness_retro.language.translation import DASH, Language
from harness_retro.measures import catalogue
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.leftovers import leftovers_gaps

_FILES_NAMED = 5


def unmeasured(facts: Facts, language: Language) -> str:
    lines = [*_of_sources(facts, language), *_of_metrics(facts, language), *_of_labels(facts, language)]
    lines += [*_of_harness(facts, language), *leftovers_gaps(facts.leftovers, language)]
    return markdown.bullets([*lines, language.phrase("unmeasured.forge")])


def _counted(language: Language, **counts: int) -> Iterator[str]:
    """The phrase of each name whose count is not zero."""
    return (language.phrase(f"unmeasured.{name}", count=count) for name, count in counts.items() if count)


def _first_few(shown: list[str]) -> str:
    return markdown.first_few(shown, _FILES_NAMED)


def _of_sources(facts: Facts, language: Language) -> Iterator[str]:
    read = facts.metrics.provenance
    if read.history_starts and (day := local_day(read.history_starts, facts.period.timezone)) > facts.period.since:
        yield language.phrase("unmeasured.early_days", day=day)
    if others := facts.gaps.lookalikes:
        folders = _first_few([markdown.code(it.folder) for it in others])
        count = sum(it.sessions for it in others)
        yield language.phrase("unmeasured.other_folders", count=count, folders=folders)
    yield from _counted(language, bad_lines=facts.metrics[catalogue.bad_lines])
    if read.unreadable:
        names = _first_few([markdown.code(paths.file_name(path)) for path in read.unreadable])
        yield language.phrase("unmeasured.unreadable", count=len(read.unreadable), names=names)


def _of_metrics(facts: Facts, language: Language) -> Iterator[str]:
    gaps = facts.gaps
    yield from _counted(
        language,
        rough_turns=gaps.rough_turns,
        powershell_calls=gaps.powershell_calls,
        sessions_without_start=gaps.sessions_without_start,
        sessions_without_log=gaps.sessions_without_log,
    )
    if unpriced := facts.metrics.unmeasured_parts(catalogue.cost_by_model.path):
        yield language.phrase("unmeasured.unpriced", models=", ".join(map(markdown.code, unpriced)))
    if gaps.project_is_absent:
        folders = ", ".join(markdown.code(f"{folder.strip('/')}/") for folder in gaps.code_folders)
        yield language.phrase("unmeasured.project_is_absent", folders=folders)
    if gaps.memory_is_absent:
        yield language.phrase("unmeasured.memory_is_absent")
    if unmarked := facts.metrics[catalogue.unmarked_refusals]:
        yield language.phrase("unmeasured.unmarked", count=unmarked, marker=markdown.code(facts.block_marker))


def _of_labels(facts: Facts, language: Language) -> Iterator[str]:
    labelled = facts.labelled
    yield from _counted(
        language,
        unlabelled=len(labelled.corrections.unlabelled),
        unused_labels=len(labelled.corrections.unused),
        skipped_blocks=sum(block.is_skipped for block in labelled.blocks),
    )
    if labelled.replay is None and labelled.corpus_cases:
        yield language.phrase(
            "unmeasured.replay", files=", ".join(map(markdown.code, facts.hook_settings_files)) or DASH
        )
    yield from _counted(language, unreplayable=sum(result.got == UNREPLAYABLE for result in labelled.replay or ()))


def _of_harness(facts: Facts, language: Language) -> Iterator[str]:
    """A line for each reason why files were left unread."""
    for why in dict.fromkeys(unread.why for unread in facts.unread):
        named = [
            markdown.code(str(Place(it.file, it.line))) + (f" ({markdown.text(it.detail)})" if it.detail else "")
            for it in facts.unread
            if it.why == why
        ]
        yield language.phrase(f"unmeasured.harness_{why.replace('-', '_')}", files=_first_few(named))
