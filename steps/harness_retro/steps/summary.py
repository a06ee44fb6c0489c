"""Step: adds what the labels, the replay and git give, raises findings, judges earlier ones, and keeps the metrics."""

import shutil

from msgspec.structs import replace

from harness_retro.core.console import warn
from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.core.files import Json, read_json, write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.core.working_files import read_working
from harness_retro.findings.correction_labels import apply_labels
from harness_retro.findings.finding import REPEATS, Finding
from harness_retro.findings.keeping import keep_labelled, keep_repeats
from harness_retro.findings.numbering import highest_number, known_ids, number
from harness_retro.findings.propose import Observed, propose, ranked
from harness_retro.findings.review import Review
from harness_retro.findings.strongest import strongest
from harness_retro.findings.verdicts import verdicts
from harness_retro.hooks.corpus import read_corpus
from harness_retro.hooks.replay.results import results_from_json
from harness_retro.measures.details import Details
from harness_retro.retros import kept
from harness_retro.retros.recollection import Recollection, read_recollection
from harness_retro.transcripts.events import read_setbacks


def run(step: Step) -> str:
    observed, earlier = _observed(step), read_recollection(step.paths["earlier"])
    document, replay = observed.document, results_from_json(read_json(step.paths["replay"]))
    keep_labelled(observed, replay)
    findings = _findings(step, observed, earlier)
    document["verdicts"] = verdicts(document, earlier, step.rules["verdicts"])
    write_json(step.paths["kept_metrics"], document)

    unlabelled, labels = observed.corrections.unlabelled, observed.block_labels
    review = Review(
        findings,
        replace(observed.corrections, unlabelled=strongest(unlabelled, step.rules["draft"]["candidates"])),
        unlabelled=len(unlabelled),
        skipped_blocks=sum("skip" in labels.get(block.tool_use_id, {}) for block in observed.setbacks.blocks),
        corpus_cases=len(read_corpus(step.paths["corpus"])),
        replay=replay,
    )
    write_json(step.paths["review"], review, is_durable=False)
    judged = f", {counted(len(document['verdicts']), 'verdict')}" if document["verdicts"] else ""
    return counted(len(findings), "finding") + judged


def _observed(step: Step) -> Observed:
    document, leftovers = read_json(step.paths["metrics"]), read_json(step.paths["leftovers"])
    if totals := leftovers["totals"]:
        document["metrics"]["leftovers"] = {"total": sum(totals.values()), "by_kind": totals}
    path, candidates = step.paths["correction_labels"], read_working(step.paths["corrections"], list[Json])
    corrections = apply_labels(candidates, path)
    if unused := ", ".join(corrections.unused):
        warn(f"{path}: not counted, as no candidate or with neither 'kind' nor 'skip': {unused}.")
    details, setbacks = read_working(step.paths["details"], Details), read_setbacks(step.paths["events"])
    labels = read_json(step.paths["block_labels"])
    return Observed(document, details, setbacks, labels, candidates, corrections, leftovers["leftovers"])


def _findings(step: Step, observed: Observed, earlier: Recollection) -> list[Finding]:
    rule, known = step.rules["findings"], known_ids(_kept_before(step), step.paths["draft"])
    keys = [*(finding.key for finding in earlier.findings if finding.key), *known]
    proposed = propose(observed, earlier.last_metrics, keys, rule)
    findings = ranked(proposed, keys, rule)
    other_metrics = set(step.matches["all_metrics"]) - {step.paths["kept_metrics"]}
    observed.document["findings"] = number(
        findings, known, earlier.findings, lambda: highest_number(step.matches["all_drafts"], other_metrics)
    )
    watched = [*(finding.watch for finding in findings), *(finding.watch or "" for finding in earlier.findings)]
    watched += [f"{REPEATS}.{key}" for key in (*keys, *(it.key for it in findings)) if key.startswith("false-blocks/")]
    keep_repeats(observed, proposed, watched, rule)
    return findings


def _kept_before(step: Step) -> Json:
    path = step.paths["kept_metrics"]
    try:
        return kept.read_metrics(path) if path.exists() else {}
    except NewerFormatError:
        raise
    except BadInputError:
        copy = shutil.copyfile(path, step.paths["damaged_metrics"])
        warn(f"{path} was damaged and is written anew; the old content is in {copy}.")
        return {}
