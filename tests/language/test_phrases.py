"""Every language that is shipped has every phrase, with the same values in it."""

import re

import pytest

from harness_retro.core import yaml_file
from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.findings.rule import Rules
from harness_retro.language.translation import Language
from harness_retro.measures.catalogue import CATALOGUE
from tests.support.world import CHECKOUT

PHRASES = CHECKOUT / "steps" / "harness_retro" / "language" / "phrases"
PIPELINE = load_graph().pipeline
# A finding's cost is put together in code, so no phrase names these.
NOUNS_OF_A_COST = {"failed_call", "minute"}


def texts_of(lang):
    groups = Language(PHRASES / f"{lang}.yaml").groups
    if lang == "en":
        groups["metrics"] = {path: metric.label for path, metric in CATALOGUE.by_path.items()}
        groups |= {f"rule-{name}": rule.phrases for name, rule in Rules(Settings(PIPELINE.rules)).by_name.items()}
    return {f"{group}.{key}": text for group, phrases in groups.items() for key, text in phrases.items()}


def test_the_languages_on_offer_are_those_with_phrases():
    assert sorted(PIPELINE.params["lang"].choices) == sorted(path.stem for path in PHRASES.iterdir())


@pytest.mark.parametrize("lang", PIPELINE.params["lang"].choices)
def test_a_language_has_every_phrase_with_the_same_values_and_the_nouns_that_they_count(lang):
    def places(texts):
        return {key: set(re.findall(r"\{(\w+)[:}]", text)) for key, text in texts.items()}

    texts, grammar = texts_of(lang), yaml_file.load(PHRASES / f"{lang}.yaml")["grammar"]
    assert places(texts) == places(texts_of("en"))
    assert set(re.findall(r"\{\w+:(\w+)\}", " ".join(texts.values()))) | NOUNS_OF_A_COST == set(grammar["nouns"])
    assert {len(forms) for forms in grammar["nouns"].values()} == {len(grammar["plurals"])}


def test_russian_plurals():
    counted = Language(PHRASES / "ru.yaml").counted
    endings = [counted(number, "session").split()[-1] for number in (0, 1, 2, 5, 11, 14, 21, 24, 111)]
    assert endings == ["сессий", "сессия", "сессии", "сессий", "сессий", "сессий", "сессия", "сессии", "сессий"]
