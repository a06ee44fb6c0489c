"""Counts the cases of the findings that have no metric of their own, so that a later retro can judge them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from harness_retro.findings.finding import Case, Finding, key_of
from harness_retro.findings.rule import REPEATS, Observed, Rule, Rules
from harness_retro.measures.fingerprints import fingerprint, fingerprint_at, key_of_rule


def count_repeats(
    findings: Sequence[Finding],
    earlier_watches: Iterable[str],
    proposed: Mapping[str, list[Case]],
    rules: Rules,
    observed: Observed,
) -> dict[str, dict[str, int]]:
    """By key, then by session. A key with no cases is listed too, so that an absent one always means "not counted"."""
    watched = [*(finding.watch for finding in findings), *earlier_watches]
    keys = {path.removeprefix(REPEATS) for path in watched if path.startswith(REPEATS)}
    numbered = [*observed.numbered_keys, *(finding.key for finding in findings)]
    keys |= {key for key in numbered if (rule := rules.of(key)) and rule.is_diluted}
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


def fingerprints_of(rules: Rules, observed: Observed) -> dict[str, str]:
    counting = ((name, rule) for name, rule in rules.by_name.items() if rule.counts_own_cases)
    return {key_of_rule(name): _fingerprint(rule, observed) for name, rule in counting}


def _fingerprint(rule: Rule, observed: Observed) -> str:
    inputs = [
        observed.settings.get(it, object) if isinstance(it, str) else fingerprint_at(observed.metrics.counting, it.path)
        for it in rule.shaped_by
    ]
    return fingerprint(rule.version, inputs)
