"""The report's headline numbers, each with its change."""

from msgspec import Struct

from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.measures.comparison import Headline
from harness_retro.render.facts import Facts
from harness_retro.render.markup import as_text
from harness_retro.render.table import difference_of
from harness_retro.render.values import metric_label, per_label, rate, remark_on, show


class Tile(Struct, frozen=True):
    label: str
    value: str
    note: str
    change: str
    # Periods differ in size, so only a rate says whether things got better.
    rates: str = ""
    remark: str = ""
    is_clear: bool = False


def tiles(facts: Facts, language: Language) -> list[Tile]:
    return [_tile(headline, facts, language) for headline in facts.comparison.headlines]


def _tile(headline: Headline, facts: Facts, language: Language) -> Tile:
    change, path, now, previous = headline.change, headline.change.path, headline.now, headline.previous
    unmarked = facts.metrics[catalogue.unmarked_refusals] if path == catalogue.hook_blocks.path else 0
    note = language.phrase("report.unmarked_too", count=unmarked) if unmarked else ""
    figure = as_text(metric_label(path, language)), show(now, path, language), note
    if now is None or (retro := facts.earlier.compared) is None:
        return Tile(*figure, "")
    if previous is None:
        return Tile(*figure, language.phrase("report.unmeasured_before", retro=retro))
    # A number must not break at its thousands.
    moved = difference_of(path, now, previous, language).replace(" ", "\xa0").replace("\xa0(", " (")
    difference = language.phrase("report.same" if now == previous else "report.against", change=moved, retro=retro)
    if now == previous == 0:
        return Tile(*figure, difference)
    before, after = (rate(it.value, path, change.per, language) for it in (change.before, change.now))
    per = per_label(path, change.per, language)
    return Tile(*figure, difference, per and f"{before} → {after} {per}", remark_on(change, language), change.is_clear)
