"""Verdicts on earlier findings and on checks: whether the metric that each watches has moved the way it should."""

from collections.abc import Iterable

from harness_retro.findings.rule import REPEATS, Rules
from harness_retro.measures import catalogue
from harness_retro.measures.changes import Change, VerdictSettings, change_of
from harness_retro.measures.check_figures import broken_path
from harness_retro.measures.metrics_file import Direction, MetricsFile, Outcome, Verdict
from harness_retro.retros.earlier import EarlierRetros


def judge(now: MetricsFile, earlier: EarlierRetros, rules: Rules, least: VerdictSettings) -> list[Verdict]:
    verdicts = []
    for finding in earlier.findings:
        if finding.watch:
            baseline = earlier.baseline_of(finding)
            then = earlier.metrics[baseline] if baseline else MetricsFile()
            change = _telling_change(then, now, finding.watch, finding.key or "", rules, least)
            verdicts.append(_verdict(finding.id, change, finding.direction, baseline))
    return verdicts


def judge_checks(
    now: MetricsFile, names: Iterable[str], earlier: EarlierRetros, least: VerdictSettings
) -> list[Verdict]:
    """Each against the retro before this one. None in a project's first retro."""
    if (then := earlier.compared_metrics) is None:
        return []
    changes = {name: change_of(then, now, broken_path(name), catalogue.checks.per, least) for name in names}
    return [_verdict(name, change, "down", earlier.compared) for name, change in changes.items()]


def _verdict(name: str, change: Change, direction: Direction, baseline: str | None) -> Verdict:
    return Verdict(
        id=name,
        verdict=_outcome(change, direction),
        reason=change.lack,
        watch=change.path,
        direction=direction,
        baseline=baseline,
        per=change.per,
        before=_rounded(change.before.value),
        now=_rounded(change.now.value),
        counts=(change.before.count, change.now.count),
        sizes=(change.before.size, change.now.size),
    )


def _telling_change(
    then: MetricsFile, now: MetricsFile, watch: str, key: str, rules: Rules, least: VerdictSettings
) -> Change:
    """That of the watched metric, unless a plain count says more about the finding."""

    def change_at(path: str) -> Change:
        return change_of(then, now, path, rules.per_of(path), least)

    watched, rule = change_at(watch), rules.of(key)
    if rule and rule.is_diluted and watch == rule.watches:
        count = change_at(REPEATS + key)
        if rule.is_diluted(key.partition("/")[2], then, now):
            return count
    elif watch == catalogue.false_share.path:
        count = change_at(catalogue.false_blocks.path)
    else:
        return watched
    # A mended hook may leave too few blocks to take a share of.
    return count if watched.lack and not count.lack else watched


def _outcome(change: Change, direction: Direction) -> Outcome:
    if change.lack:
        return "too-little-data"
    if not change.is_clear:
        return "no-clear-change"
    return "improved" if (change.strength < 0) == (direction == "down") else "worse"


def _rounded(value: float | None) -> float | None:
    return round(value, 6) if value else value
