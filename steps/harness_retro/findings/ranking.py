"""Runs every rule on the period, ranks what passes the thresholds, and counts the cases that a verdict will need."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from harness_retro.findings.finding import Case, Finding, Proposal, Raised, key_of
from harness_retro.findings.rule import REPEATS, Observed, Rule, Rules
from harness_retro.measures.fingerprints import fingerprint, fingerprint_at, key_of_rule


class Threshold(Struct, frozen=True):
    count: int
    sessions: int
    weight: int


class FindingSettings(Struct, frozen=True):
    rules: dict[str, Threshold]
    per_rule: int
    examples: int


def raise_findings(observed: Observed, earlier_watches: Iterable[str]) -> Raised:
    rules, settings = Rules(observed.settings), observed.settings.get("findings", FindingSettings)
    proposed = [(name, proposal) for name, rule in rules.by_name.items() for proposal in rule.find(observed)]
    unranked = (_finding(name, rules.by_name[name], proposal, settings.examples) for name, proposal in proposed)
    findings = list(_ranked(unranked, rules, observed.numbered_keys, settings))

    watched = [*(finding.watch for finding in findings), *earlier_watches]
    keys = {path.removeprefix(REPEATS) for path in watched if path.startswith(REPEATS)}
    numbered = [*observed.numbered_keys, *(finding.key for finding in findings)]
    keys |= {key for key in numbered if (rule := rules.of(key)) and rule.is_diluted}
    cases = {key_of(name, proposal.subject): proposal.cases for name, proposal in proposed}
    counting = {
        key_of_rule(name): _fingerprint(rule, observed) for name, rule in rules.by_name.items() if rule.counts_own_cases
    }
    return Raised(findings, _repeats(keys, cases, rules, observed), counting)


def _finding(name: str, rule: Rule, proposal: Proposal, examples: int) -> Finding:
    """The examples come from different sessions where they can, to show that it was no accident."""
    first_by_session: dict[str, Case] = {}
    further = [it for it in proposal.cases if first_by_session.setdefault(it.session, it) is not it]
    return Finding(
        name,
        proposal.subject,
        count=sum([case.count for case in proposal.cases]),
        sessions=len(first_by_session),
        examples=[*first_by_session.values(), *further][:examples],
        values=proposal.values,
        variant=proposal.variant,
        watch=proposal.watch or rule.watches.format(key=key_of(name, proposal.subject), subject=proposal.subject),
        direction=rule.direction,
    )


def _ranked(
    findings: Iterable[Finding], rules: Rules, numbered_keys: list[str], settings: FindingSettings
) -> Iterator[Finding]:
    """The weightiest first. A finding that has a number is not dropped to make room."""

    def is_enough(finding: Finding) -> bool:
        least = settings.rules[finding.rule]
        return finding.count >= max(least.count, 1) and finding.sessions >= least.sessions and least.weight > 0

    def rank(finding: Finding) -> tuple[float, int, str]:
        return -settings.rules[finding.rule].weight * math.log2(1 + finding.sessions), -finding.count, finding.key

    places = Counter[str]()
    for finding in sorted(filter(is_enough, findings), key=rank):
        places[finding.rule] += 1
        has_room = places[finding.rule] <= settings.per_rule
        if has_room or finding.key in numbered_keys or rules.by_name[finding.rule].is_from_labels:
            yield finding


def _repeats(
    keys: set[str], proposed: dict[str, list[Case]], rules: Rules, observed: Observed
) -> dict[str, dict[str, int]]:
    """A key with no cases is listed too, so that an absent one always means "not counted"."""
    subjects = defaultdict[str, list[str]](list)
    for name, _, subject in (key.partition("/") for key in keys):
        if name in rules.by_name and (subject or rules.by_name[name].watches.startswith(REPEATS)):
            subjects[name].append(subject)
    repeats: dict[str, dict[str, int]] = {}
    for name, own in subjects.items():
        all_cases = rules.by_name[name].all_cases
        cases = all_cases(observed, own) if all_cases else {it: proposed.get(key_of(name, it), []) for it in own}
        repeats |= {key_of(name, subject): _by_session(cases.get(subject, [])) for subject in own}
    return dict(sorted(repeats.items()))


def _by_session(cases: list[Case]) -> dict[str, int]:
    counts = Counter[str]()
    for case in cases:
        counts[case.session] += case.count
    return dict(counts)


def _fingerprint(rule: Rule, observed: Observed) -> str:
    inputs = [
        observed.settings.get(it, object) if isinstance(it, str) else fingerprint_at(observed.metrics.counting, it.path)
        for it in rule.shaped_by
    ]
    return fingerprint(rule.version, inputs)
