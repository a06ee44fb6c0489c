"""Adds to a metrics file what labels and findings give, with the variation that a later verdict needs."""

from collections import Counter
from collections.abc import Iterable

from harness_retro.core.files import Json
from harness_retro.findings import similar
from harness_retro.findings.false_blocks import false_blocks, is_false
from harness_retro.findings.finding import REPEATS, Finding
from harness_retro.findings.propose import Observed
from harness_retro.hooks.replay.results import Result
from harness_retro.measures.counting import fingerprint
from harness_retro.measures.variation import dispersions


def keep_labelled(observed: Observed, replay: list[Result] | None) -> None:
    metrics, corrections = observed.document["metrics"], observed.corrections
    blocks, labels = observed.setbacks.blocks, observed.block_labels
    metrics["false_blocks"] = false_blocks(blocks, labels, replay)
    false = [{"session": block.session} for block in blocks if is_false(block, labels)]
    cases = {f"metrics.false_blocks.{name}": false for name in ("false", "share")}
    if corrections.confirmed is not None:
        by_kind = {kind: len(examples) for kind, examples in corrections.by_kind.items()}
        metrics["corrections"].update(confirmed=corrections.confirmed, by_kind=by_kind)
        cases |= {f"metrics.corrections.by_kind.{kind}": examples for kind, examples in corrections.by_kind.items()}
        cases["metrics.corrections.confirmed"] = corrections.of_any_kind
    observed.document["variation"]["unlabelled"] = len(corrections.unlabelled)
    _keep_dispersions(observed, cases)


def keep_repeats(observed: Observed, proposed: Iterable[Finding], watched: Iterable[str], rule: Json) -> None:
    """A key that is watched gets its count even when that is none, so an absent key is one that was not counted."""
    seen = {finding.key: finding.measured or finding.examples for finding in proposed}
    # A label that confirms a candidate does not make it happen less.
    candidates = observed.corrections.unlabelled + observed.corrections.of_any_kind
    groups, cases = similar.SimilarCorrections(rule["similar"]), {}
    for path in sorted({path for path in watched if path.startswith(f"{REPEATS}.")}):
        name, _, subject = (key := path[len(REPEATS) + 1 :]).partition("/")
        if name == similar.RULE:
            cases[path] = groups.cases(subject, candidates)
        elif name in rule["rules"] and subject:
            cases[path] = seen.get(key, [])
    observed.document["metrics"]["repeats"]["by_key"] = {it[len(REPEATS) + 1 :]: len(cases[it]) for it in cases}
    _keep_dispersions(observed, cases)
    counting = observed.document["counting"]
    shaped_by = {
        similar.RULE: [counting["corrections"], rule["similar"]],
        "failing-command": [rule["calls"]["searches"]],
        "classifier-denials": [counting["classifier_denials"], rule["calls"]["with_subcommands"]],
        "owner-denials": [counting["owner_denials"], rule["calls"]["with_subcommands"], rule["calls"]["questions"]],
        **{name: [counting["hook_blocks"]] for name in ("repeated-block", "false-blocks")},
    }
    counting |= {f"repeats.{name}": fingerprint(1, rules) for name, rules in shaped_by.items()}


def _keep_dispersions(observed: Observed, cases: dict[str, list[Json]]) -> None:
    counts = {path: Counter(case["session"] for case in its_cases) for path, its_cases in cases.items()}
    observed.document["variation"]["dispersion"] |= dispersions(counts, observed.details.exposure)
