"""The shipped weights, their training, and the detector on real data. The last two are skipped without the data."""

import csv
from collections import Counter, defaultdict
from functools import partial
from zlib import crc32

import msgspec
import pytest

from benchmarks import corrections as training
from harness_retro.core.period import Period
from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.measures import catalogue
from harness_retro.measures.correction_model import WEIGHTS_FILE, features, hash_of, shipped_model
from harness_retro.measures.detector import Detector
from harness_retro.transcripts.events import Dialogue
from harness_retro.transcripts.folders import files_in, project_folders
from harness_retro.transcripts.sessions import group
from harness_retro.transcripts.slicing import slice_sessions
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.intake import Intake
from harness_retro.transcripts.store.reading import Recipe
from tests.support.world import CHECKOUT

LABELLED = CHECKOUT.parent / "shared" / "transcripts"
PROMPTS = CHECKOUT.parent / "shared" / "projects" / "prompts.jsonl.xz"
RULES = training.default_settings()
needs_data = pytest.mark.skipif(not (PROMPTS.exists() and LABELLED.exists()), reason="the labelled prompts are absent")


def test_new_weights_come_with_a_new_version_of_the_metric():
    """The engine digests only code, so the version is also what makes a retro count its sessions again."""
    assert (crc32(WEIGHTS_FILE.read_bytes()), catalogue.candidates.version) == (3414933140, 2)


def leaves(value):
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    return [leaf for part in parts for leaf in leaves(part)] if isinstance(parts, list) else [value]


def test_the_weights_are_small_and_hold_only_numbers():
    content = WEIGHTS_FILE.read_bytes()
    assert len(content) < 250_000
    assert set(map(type, leaves(msgspec.msgpack.decode(content)))) == {int}


def test_the_order_of_two_words_makes_another_feature():
    assert len(features(["not", "that"]) ^ features(["that", "not"])) == 2


def test_training_learns_what_repositories_share_and_no_word_of_one_alone():
    texts = {"process": "kindly branch", "result": "crooked footer", "none": "onward"}
    prompts = [
        training.Prompt(
            owner, name := f"{owner}-{label}-{n}", name, label, f"{text} {owner}", "Hi", "", "Ok", False, False
        )
        for owner in ("ann", "bob", "cyd")
        for label, text in texts.items()
        for n in range(40)
    ]
    # The rules' points get a weight only if they tell the labels apart too.
    prompts += [msgspec.structs.replace(it, uuid=f"{it.uuid}+", text="you broke it") for it in prompts[:45]]
    model = training.train(training.examples_of(prompts, RULES), RULES.threshold)
    found = training.candidates_among(prompts, Detector(RULES, training.WITH_MODEL, lambda: model))
    assert "bob-none-0" not in found
    assert found["bob-process-0"].process > 0.5 > found["bob-result-0"].process
    assert hash_of("crooked") in model.correction.prompt
    assert hash_of("ann") not in model.correction.prompt


@pytest.fixture(scope="module")
def examples():
    return training.examples_of(training.read_prompts(PROMPTS), RULES)


@needs_data
def test_the_shipped_weights_are_what_training_gives(examples):
    """To a hundredth of the log-odds, since arithmetic differs a little between machines."""
    trained = msgspec.to_builtins(training.train(examples, RULES.threshold))
    assert leaves(trained) == pytest.approx(leaves(msgspec.to_builtins(shipped_model())), abs=10)


@needs_data
def test_it_beats_the_signals_on_repositories_that_it_has_not_seen(examples):
    found = training.by_folds(examples, RULES, seed=0)
    figures = training.figures([it.prompt for it in examples], {name: it.process for name, it in found.items()})
    assert figures.f1 >= 0.53
    assert figures.process >= 0.24


def sessions_in(folder, store):
    intake, rules = Intake(store, files_in(folder), str(folder).__eq__), Settings(load_graph().pipeline.rules)
    intake.take_in(intake.heads, Recipe([]), workers=1, keep_other_patterns=False)
    pieces = slice_sessions(group(intake.heads), Period("2000-01-01", None, "UTC"), rules, intake)
    return [msgspec.json.decode(piece.line, type=Dialogue).inputs for piece in pieces]


@needs_data
def test_recall_and_precision_on_transcripts_whose_prompts_were_not_trained_on(tmp_path):
    with (LABELLED / "corrections.tsv").open(encoding="utf-8-sig") as stream:
        real = {row["uuid"] for row in csv.DictReader(stream, delimiter="\t") if row["correction"] == "1"}
    detector, counts = Detector(RULES, training.WITH_MODEL), defaultdict(Counter)
    for folder in project_folders([LABELLED]):
        for inputs in with_store(tmp_path / "events.sqlite3", partial(sessions_in, folder)):
            prompts = {event.id for event in inputs if event.kind == "prompt"}
            shown = prompts & {
                it.prompt_id or name for name, it in detector.scores(inputs).items() if not it.is_set_aside
            }
            # The signals were tuned on this project.
            for name in ("all", "tuned on" if "oh-my-posh" in folder.name else "held out"):
                counts[name].update(real=len(prompts & real), shown=len(shown), found=len(shown & real))
    assert len(counts) == 3
    for it in counts.values():
        assert it["found"] >= 0.75 * it["real"]
        assert it["found"] >= 0.5 * it["shown"]
