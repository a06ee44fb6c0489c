"""Runs every rule on the period, and chooses and ranks the findings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from harness_retro.findings.cost import Cost, Rates
from harness_retro.findings.finding import Case, Finding, Proposal, Raised, key_of
from harness_retro.findings.repeats import count_repeats, fingerprints_of
from harness_retro.findings.rule import Observed, Rule, Rules


class Threshold(Struct, frozen=True):
    count: int
    sessions: int
    weight: int


class FindingSettings(Struct, frozen=True):
    rules: dict[str, Threshold]
    rates: Rates
    most: int
    per_rule: int
    examples: int


class _Contender(NamedTuple):
    finding: Finding
    rule: Rule
    cases: list[Case]


def raise_findings(observed: Observed, earlier_watches: Iterable[str]) -> Raised:
    rules, settings = Rules(observed.settings), observed.settings.get("findings", FindingSettings)
    watches = list(earlier_watches)
    proposed = {
        key_of(name, proposal.subject): (name, proposal)
        for name, rule in rules.by_name.items()
        if not rule.is_retired or observed.subjects_of(name) or any(f".{name}/" in it for it in watches)
        for proposal in rule.find(observed)
    }
    contenders = [
        _Contender(
            _finding(name, rules.by_name[name], proposal, settings.examples), rules.by_name[name], proposal.cases
        )
        for key, (name, proposal) in proposed.items()
        if _is_enough(proposal, settings.rules[name]) and _is_current(key, proposal, rules.by_name[name], observed)
    ]
    contenders.sort(key=lambda it: _rank(it.finding, settings))
    chosen = {it.finding.key for it in _with_room(_one_for_each_cause(contenders, observed), observed, settings)}
    findings = [it.finding for it in contenders if it.finding.key in chosen]
    cases = {key: proposal.cases for key, (_, proposal) in proposed.items()}
    return Raised(findings, count_repeats(findings, watches, cases, rules, observed), fingerprints_of(rules, observed))


def _is_enough(proposal: Proposal, least: Threshold) -> bool:
    count, sessions = sum([case.count for case in proposal.cases]), len({case.session for case in proposal.cases})
    return count >= max(least.count, 1) and sessions >= least.sessions and least.weight > 0


def _is_current(key: str, proposal: Proposal, rule: Rule, observed: Observed) -> bool:
    if key in observed.numbered_keys or rule.is_from_labels:
        return True
    return not rule.is_retired and (rule.is_standing or not observed.recency.has_stopped(proposal.cases))


def _finding(name: str, rule: Rule, proposal: Proposal, examples: int) -> Finding:
    """The examples come from different sessions where they can, to show that it was no accident."""
    first_by_session: dict[str, Case] = {}
    further = [it for it in proposal.cases if first_by_session.setdefault(it.session, it) is not it]
    count = sum([case.count for case in proposal.cases])
    return Finding(
        name,
        proposal.subject,
        count=count,
        sessions=len(first_by_session),
        examples=[*first_by_session.values(), *further][:examples],
        values=proposal.values,
        variant=proposal.variant,
        watch=proposal.watch or rule.watches.format(key=key_of(name, proposal.subject), subject=proposal.subject),
        direction=rule.direction,
        cost=proposal.cost or (Cost(**{rule.each_case_costs: count}) if rule.each_case_costs else Cost()),
        lines=proposal.lines,
        edits=proposal.edits,
    )


def _rank(finding: Finding, settings: FindingSettings) -> tuple[float, int, str]:
    """Each session that met it counts too, since what many sessions meet will come again."""
    worth = finding.cost.worth(settings.rates) + finding.sessions * settings.rates.session
    return -settings.rules[finding.rule].weight * worth, -finding.count, finding.key


def _by_right(contenders: Iterable[_Contender], observed: Observed) -> list[_Contender]:
    """Those from labels, then those that have a number, then the rest; each kind in the order of rank."""
    return sorted(contenders, key=lambda it: (not it.rule.is_from_labels, it.finding.key not in observed.numbered_keys))


def _one_for_each_cause(contenders: list[_Contender], observed: Observed) -> list[_Contender]:
    """A new finding is left out if another explains half of its cases."""
    kept, explained = [], set[str]()
    for it in _by_right(contenders, observed):
        ids = {case.id for case in it.cases if case.id}
        has_a_right = it.rule.is_from_labels or it.finding.key in observed.numbered_keys
        if has_a_right or not ids or 2 * len(ids & explained) < len(ids):
            kept.append(it)
            explained |= ids
    return kept


def _with_room(contenders: list[_Contender], observed: Observed, settings: FindingSettings) -> Iterator[_Contender]:
    """One that an earlier retro has left open gets no heading, so it takes no room."""
    places, shown = Counter[str](), 0
    for it in contenders:
        name, key = it.finding.rule, it.finding.key
        has_room = shown < settings.most and places[name] < settings.per_rule
        if has_room or it.rule.is_from_labels or key in observed.open_keys or key in observed.drafted_keys:
            shown += key not in observed.open_keys
            places[name] += 1
            yield it
