"""What this run did not measure. Each line appears only when it is true."""

from collections.abc import Iterator

from harness_retro.core import paths
from harness_retro.core.period import local_day
from harness_retro.hooks.replay.decision import UNREPLAYABLE
from harness_retro.language.translation import DASH, Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.leftovers import leftovers_gaps

_FILES_NAMED = 5


def unmeasured(facts: Facts, language: Language) -> str:
    lines = [*_of_sources(facts, language), *_of_metrics(facts, language), *_of_labels(facts, language)]
    return markdown.bullets([*lines, *leftovers_gaps(facts.leftovers, language), language.phrase("unmeasured.forge")])


def _of_sources(facts: Facts, language: Language) -> Iterator[str]:
    sources = facts.kept["sources"]
    history_starts = local_day(sources["history_starts"], facts.timezone)
    if history_starts > facts.kept["period"]["since"]:
        yield language.phrase("unmeasured.early_days", day=history_starts)
    if sources["bad_lines"]:
        yield language.phrase("unmeasured.bad_lines", count=sources["bad_lines"])
    if unreadable := sources["unreadable"]:
        names = [markdown.code(paths.file_name(path)) for path in list(unreadable)[:_FILES_NAMED]]
        more = ["…"] if len(unreadable) > len(names) else []
        yield language.phrase("unmeasured.unreadable", count=len(unreadable), names=", ".join(names + more))


def _of_metrics(facts: Facts, language: Language) -> Iterator[str]:
    for gap in ("rough_turns", "powershell_calls", "sessions_without_start"):
        if facts.gaps[gap]:
            yield language.phrase(f"unmeasured.{gap}", count=facts.gaps[gap])
    if facts.gaps["project_is_absent"]:
        folders = ", ".join(markdown.code(f"{folder.strip('/')}/") for folder in facts.gaps["code_folders"])
        yield language.phrase("unmeasured.project_is_absent", folders=folders)
    if facts.gaps["memory_is_absent"]:
        yield language.phrase("unmeasured.memory_is_absent")
    if unmarked := facts.metrics["hook_blocks"]["unmarked"]:
        yield language.phrase("unmeasured.unmarked", count=unmarked, marker=markdown.code(facts.rules["block_marker"]))


def _of_labels(facts: Facts, language: Language) -> Iterator[str]:
    if facts.review.unlabelled:
        yield language.phrase("unmeasured.unlabelled", count=facts.review.unlabelled)
    if unused := facts.review.corrections.unused:
        yield language.phrase("unmeasured.unused_labels", count=len(unused))
    if facts.review.skipped_blocks:
        yield language.phrase("unmeasured.skipped_blocks", count=facts.review.skipped_blocks)
    if facts.review.replay is None and facts.review.corpus_cases:
        files = ", ".join(map(markdown.code, facts.rules["hooks"]["settings"])) or DASH
        yield language.phrase("unmeasured.replay", files=files)
    if unreplayable := sum(result.got == UNREPLAYABLE for result in facts.review.replay or ()):
        yield language.phrase("unmeasured.unreplayable", count=unreplayable)
