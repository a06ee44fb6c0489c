"""Runs the catalogue's metrics. Nothing else puts a value into a metrics file."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

import msgspec
from msgspec.structs import replace

from harness_retro.checks.counts import CheckCount
from harness_retro.measures import catalogue
from harness_retro.measures.catalogue import CATALOGUE
from harness_retro.measures.check_figures import traits_of
from harness_retro.measures.fingerprints import Fingerprints, key_of_rule
from harness_retro.measures.metric import Amounts, Measured, Metric, Per, share
from harness_retro.measures.metrics_file import MetricsFile, Parts, Provenance, Scope, Value
from harness_retro.measures.variation import Exposure, Variation, dispersions, median_spread, period_sizes

if TYPE_CHECKING:
    from harness_retro.measures.labelled import Reviewed
    from harness_retro.measures.totals import Totals


def measure_period(scope: Scope, totals: "Totals", exposure: Exposure, counting: Fingerprints) -> MetricsFile:
    """All that needs no labels."""
    measured = {
        **{it: (totals.parts_of if it.is_breakdown else totals.of)(it) for it in CATALOGUE.from_source("session")},
        **{it: _measured(it, totals) for it in CATALOGUE.from_source("totals")},
    }
    variation = Variation(
        period_sizes(exposure),
        median_spread(totals.start_contexts.values()),
        _dispersions(measured, exposure, catalogue_per),
    )
    provenance = msgspec.convert(totals.sources, Provenance, from_attributes=True)
    file = MetricsFile(scope, provenance, dict.fromkeys(CATALOGUE.by_path) | _values(measured), counting, variation)
    return with_checks(file, totals.checks, exposure)


def with_checks(file: MetricsFile, counts: Sequence[CheckCount], exposure: Exposure) -> MetricsFile:
    """Also for proposed checks that a finding watches, so that a later retro has something to compare with."""
    traits, known = traits_of(counts, exposure), file[catalogue.checks]
    figures: Value = msgspec.to_builtins({**known, **{it.check.name: it.figures for it in counts}})
    variation = replace(
        file.variation,
        units=file.variation.units | traits.units,
        dispersion=file.variation.dispersion | traits.dispersion,
    )
    values = file.values | {catalogue.checks.path: figures}
    return replace(file, values=values, counting=file.counting | traits.counting, variation=variation)


def measure_review(
    counted: MetricsFile,
    review: "Reviewed",
    exposure: Exposure,
    per_of: Callable[[str], Per | None],
    rule_counting: Fingerprints,
) -> MetricsFile:
    """What `measure_period` gave, and the metrics that it left null."""
    measured = {metric: _measured(metric, review) for metric in CATALOGUE.from_source("review")}
    variation = replace(
        counted.variation,
        dispersion=counted.variation.dispersion | _dispersions(measured, exposure, per_of),
        unlabelled=len(review.labelled.corrections.unlabelled),
    )
    values, counting = counted.values | _values(measured), counted.counting | rule_counting
    return replace(counted, values=values, counting=counting, variation=variation)


def keep_review(counted: MetricsFile, kept: MetricsFile) -> MetricsFile:
    """For `metrics --out` over a kept file, which must not lose what only a whole retro can give.

    The finding numbers always stay; the rest only if the period is the same.
    """
    new, old = counted.scope.period, kept.scope.period
    if not (new and old and (new.since, new.until) == (old.since, old.until)):
        return replace(counted, findings=kept.findings or None)
    values = counted.values | {it.path: kept.values.get(it.path) for it in CATALOGUE.from_source("review")}
    if isinstance(false := values[catalogue.false_blocks.path], int):
        values[catalogue.false_share.path] = share(false, counted[catalogue.hook_blocks])
    # A proposed check is counted only by a whole retro.
    if isinstance(old_checks := kept.values.get(catalogue.checks.path), dict):
        values[catalogue.checks.path] = old_checks | cast(Parts, values[catalogue.checks.path])
    of_rules = {key: it for key, it in kept.counting.items() if key.startswith((key_of_rule(""), "checks."))}
    units = {key: it for key, it in kept.variation.units.items() if "/" in key} | counted.variation.units
    dispersion = kept.variation.dispersion | counted.variation.dispersion
    variation = replace(counted.variation, units=units, dispersion=dispersion, unlabelled=kept.variation.unlabelled)
    return replace(
        kept,
        scope=counted.scope,
        provenance=counted.provenance,
        roll=counted.roll,
        values=values,
        counting=counted.counting | {key: it for key, it in of_rules.items() if key not in counted.counting},
        variation=variation,
    )


def catalogue_per(path: str) -> Per | None:
    return metric.per if (metric := CATALOGUE.find(path)) else None


def _measured(metric: Metric[object], source: object) -> Measured[object]:
    result = metric.measure(source)
    return result if isinstance(result, Measured) else Measured(result)


def _values(measured: Mapping[Metric[object], Measured[object]]) -> dict[str, Value]:
    return {metric.path: msgspec.to_builtins(it.value) for metric, it in measured.items()}


def _dispersions(
    measured: Mapping[Metric[object], Measured[object]], exposure: Exposure, per_of: Callable[[str], Per | None]
) -> dict[str, float]:
    series: dict[str, Amounts] = {}
    for metric, it in measured.items():
        series |= {metric.path: it.series} | {f"{metric.path}.{name}": part for name, part in it.parts.items()}
    rates = {path: (per, it, CATALOGUE.grain_at(path)) for path, it in series.items() if (per := per_of(path))}
    return dispersions(rates, exposure)
