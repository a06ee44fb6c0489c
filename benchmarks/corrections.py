"""Trains the model of corrections, and scores the whole detector by folds. docs/corrections.md has the method.

./run python -m benchmarks.corrections PROMPTS.jsonl.xz [--write]
"""

import argparse
import lzma
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal

import msgspec
from msgspec import Struct
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_fscore_support
from sklearn.model_selection import GroupKFold

from harness_retro.engine.graph import load_graph
from harness_retro.measures.candidates import Score
from harness_retro.measures.correction_model import (
    UNIT,
    WEIGHTS_FILE,
    CorrectionModel,
    Regression,
    Weights,
    Wording,
    hash_of,
    value_of_each,
)
from harness_retro.measures.detector import Detector, DetectorSettings, wording_of
from harness_retro.measures.signals import CorrectionSettings, Reading, Signals
from harness_retro.transcripts.events import Action, OwnerInput

FOLDS, SHUFFLES = 5, 5
# A feature that only one repository has is a name or a habit of its owner.
LEAST_REPOSITORIES = 2
# The probability from which a prompt is a candidate. F1 is level from here to 0.27, and the low end misses the fewest.
CUT = 0.23
# scikit-learn's C: the smaller, the nearer to zero the weights are held.
CORRECTION_C, PROCESS_C = 5, 10
# The values that the rules' features are given. A small one holds that feature's weight nearer to zero.
POINT_VALUE, SIGNAL_VALUE = 0.3, 0.2
# The labelled file has no denials, so no plans either.
WITH_MODEL, RULES_ALONE = DetectorSettings(100, []), DetectorSettings(0, [])

# The group that a feature belongs to, and its hash.
Feature = tuple[str, int]


class Prompt(Struct, frozen=True):
    """One line of the labelled file."""

    repository: str
    session: str
    uuid: str
    label: Literal["process", "result", "none"]
    text: str
    reply_before: str
    action_before: str
    reply_after: str
    after_a_stop: bool
    queued: bool


class Example(Struct, frozen=True):
    prompt: Prompt
    reading: Reading
    wording: Wording


class Figures(Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    # Average precision of the order in which candidates are shown, for the label `process`.
    process: float


def read_prompts(path: Path) -> list[Prompt]:
    return msgspec.json.Decoder(Prompt).decode_lines(lzma.decompress(path.read_bytes()))


def default_settings() -> CorrectionSettings:
    return msgspec.convert(load_graph().pipeline.rules["corrections"], CorrectionSettings)


def sessions_of(prompts: Iterable[Prompt]) -> list[list[OwnerInput]]:
    """The events that a retro would have had, with the last reply cut as it cuts it."""
    kept, sessions = load_graph().pipeline.rules["excerpts"]["reply"], defaultdict[str, list[OwnerInput]](list)
    for it in prompts:
        tool, _, subject = it.action_before.partition(": ")
        before = (Action(tool, subject) if tool else None, it.reply_before[-kept:] or None)
        if it.after_a_stop:
            sessions[it.session].append(OwnerInput(it.session, f"before {it.uuid}", "", "interruption", "", *before))
        sessions[it.session].append(
            OwnerInput(
                it.session, it.uuid, "", "prompt", it.text, *before, is_queued=it.queued, next_reply=it.reply_after
            )
        )
    return list(sessions.values())


def examples_of(prompts: Sequence[Prompt], settings: CorrectionSettings) -> list[Example]:
    signals = Signals(settings)
    readings = {event.id: reading for inputs in sessions_of(prompts) for event, reading in signals.read(inputs)}
    return [Example(it, readings[it.uuid], wording_of(readings[it.uuid])) for it in prompts]


def train(examples: Sequence[Example], threshold: int) -> CorrectionModel:
    """`threshold` is the score that is to stand for CUT."""
    seen = {(it.prompt.repository, feature) for it in examples for feature in _of_wording(it)}
    shared = {it for it, count in Counter(feature for _, feature in seen).items() if count >= LEAST_REPOSITORIES}

    def row(example: Example, of_rules: dict[Feature, float]) -> dict[Feature, float]:
        return {feature: value for feature, value in _of_wording(example).items() if feature in shared} | of_rules

    rows = [row(it, {("points", 0): POINT_VALUE * it.reading.points}) for it in examples]
    correction, others = _fit(examples, rows, [it.prompt.label != "none" for it in examples], CORRECTION_C)
    per_point = round(POINT_VALUE * others["points"][0])
    zero_score = round(UNIT * math.log(CUT / (1 - CUT))) - threshold * per_point

    real = [it for it in examples if it.prompt.label != "none"]
    rows = [row(it, {("signals", hash_of(name)): SIGNAL_VALUE for name in it.reading.signals}) for it in real]
    process, others = _fit(real, rows, [it.prompt.label == "process" for it in real], PROCESS_C)
    signals = {name: round(SIGNAL_VALUE * weight) for name, weight in others["signals"].items()}
    return CorrectionModel(correction, per_point, zero_score, process, signals)


def _of_wording(example: Example) -> dict[Feature, float]:
    groups = {"prompt": example.wording.prompt, "answer": example.wording.answer}
    return {(group, it): value_of_each(found) for group, found in groups.items() for it in found}


def _fit(
    examples: Sequence[Example], rows: list[dict[Feature, float]], answers: list[bool], c: float
) -> tuple[Regression, dict[str, Weights]]:
    """Also gives the weights of all the groups of features."""
    # Five repositories hold two thirds of the prompts, and the model must suit owners unlike theirs.
    sizes = Counter(it.prompt.repository for it in examples)
    shares = [1 / math.sqrt(sizes[it.prompt.repository]) for it in examples]
    mean, columns = fmean(shares), DictVectorizer()
    # The same as `C=c`, which scikit-learn 1.10 deprecates for a parameter that 1.9 lacks.
    weights = [c * share / mean for share in shares]
    fitted = LogisticRegression(solver="newton-cg", tol=1e-8)
    fitted.fit(columns.fit_transform(rows), answers, sample_weight=weights)
    groups = defaultdict[str, Weights](dict)
    for (group, feature), weight in zip(columns.feature_names_, fitted.coef_[0], strict=True):
        groups[group][feature] = round(UNIT * weight)
    return Regression(round(UNIT * fitted.intercept_[0]), groups["prompt"], groups["answer"]), groups


def candidates_among(prompts: Iterable[Prompt], detector: Detector) -> dict[str, Score]:
    """By the prompt's id. One that follows a stop has the score of the candidate that the two make."""
    scores = (it for inputs in sessions_of(prompts) for it in detector.scores(inputs).items())
    return {score.prompt_id or name: score for name, score in scores if not score.is_set_aside}


def by_folds(examples: Sequence[Example], settings: CorrectionSettings, seed: int) -> dict[str, Score]:
    """Each repository is judged by a model that was trained without it."""
    found, repositories = {}, [it.prompt.repository for it in examples]
    for known, unseen in GroupKFold(FOLDS, shuffle=True, random_state=seed).split(repositories, groups=repositories):
        model = train([examples[n] for n in known], settings.threshold)
        found |= candidates_among(
            [examples[n].prompt for n in unseen], Detector(settings, WITH_MODEL, lambda it=model: it)
        )
    return found


def figures(prompts: Sequence[Prompt], ranks: dict[str, float]) -> Figures:
    """`ranks` are those of the candidates, by id; every other prompt ranks below them all."""
    real, listed = [it.label != "none" for it in prompts], [it.uuid in ranks for it in prompts]
    lowest = min(ranks.values()) - 1
    return Figures(
        *precision_recall_fscore_support(real, listed, average="binary")[:3],
        average_precision_score(
            [it.label == "process" for it in prompts], [ranks.get(it.uuid, lowest) for it in prompts]
        ),
    )


def report(examples: Sequence[Example], settings: CorrectionSettings) -> Iterator[tuple[str, list[Figures]]]:
    prompts = [it.prompt for it in examples]
    by_rules = candidates_among(prompts, Detector(settings, RULES_ALONE))
    yield "rules, by score", [figures(prompts, {name: it.points for name, it in by_rules.items()})]
    runs = [by_folds(examples, settings, seed) for seed in range(SHUFFLES)]
    yield "with the model", [figures(prompts, {name: it.process for name, it in run.items()}) for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path, help="labelled prompts, one JSON object a line, packed with xz")
    parser.add_argument("--write", action="store_true", help="train on all of them, and replace the package's weights")
    arguments, settings = parser.parse_args(), default_settings()
    examples = examples_of(read_prompts(arguments.prompts), settings)
    if arguments.write:
        size = WEIGHTS_FILE.write_bytes(msgspec.msgpack.encode(train(examples, settings.threshold)))
        print(f"{WEIGHTS_FILE}: {size} bytes")
    for name, runs in report(examples, settings):
        print(name)
        for field in Figures.__struct_fields__:
            values = [getattr(run, field) for run in runs]
            print(f"  {field:<10}{fmean(values):.3f}  ({min(values):.3f} to {max(values):.3f})")


if __name__ == "__main__":
    main()
