"""The sieve and the other quick looks only save work: redaction gives the same without them."""

import os
import random
import re
import string

import pytest

from harness_retro.redaction import redactor as redaction
from harness_retro.redaction.contexts import CONTEXTS
from harness_retro.redaction.suspects import Suspects, suspects_in
from tests.support.secret_samples import HARMLESS, IN_A_SENTENCE, PASTED, TOLD_BY_CONTEXT, VENDORS

# Letters, digits and spaces on which Python's patterns and RE2's differ, and half an emoji.
ODD = "яЁéİıſKß٣５²\u00a0\u2003\u2028\x0b\x1c\x85\ud83d😀"
SAMPLES = [*TOLD_BY_CONTEXT, *IN_A_SENTENCE, *PASTED]
ALPHABETS = [string.ascii_lowercase + string.digits, string.ascii_letters + string.digits, "0123456789abcdef"]


def suspect_everything(_text):
    return Suspects(colours=True, known_shape=True, unknown_key=True, contexts=list(CONTEXTS))


def texts(chance, count):
    for _ in range(count):
        parts = []
        for _ in range(chance.choice([1, 1, 2, 3])):
            prefix, length = chance.choice([chance.choice(VENDORS), ("", 11), ("", 20), ("", 40)])
            value = prefix + "".join(chance.choices(chance.choice(ALPHABETS), k=length))
            parts.append(chance.choice([*SAMPLES, *["{}"] * 100]).format(value))
        text = chance.choice(" \n;").join(parts)
        text = chance.choice([str, str, str, str.upper, str.title])(text)
        for _ in range(chance.randrange(4)):
            place = chance.randrange(len(text))
            odd = chance.choice([ODD, string.punctuation + " \t\n", text[place]])
            text = text[:place] + chance.choice(odd) * chance.choice([1, 1, 7]) + text[place + chance.randrange(2) :]
        yield text
        # Python takes these for i, s and k in any case.
        yield text.replace(*chance.choice(["iı", "Iİ", "sſ", "kK", " \u00a0", " \x1c", "1٣"]))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_redaction_is_the_same_without_the_sieve(monkeypatch, seed):
    samples, redact = list(texts(random.Random(seed), 1500)), redaction.Redactor()
    sieved = list(map(redact, samples))
    assert sum("<redacted>" in text for text in sieved) > len(samples) / 2
    monkeypatch.setattr(redaction, "_finder", lambda: suspect_everything)
    for text, expected in zip(samples, sieved, strict=True):
        assert redact(text) == expected, ascii(text)


def test_the_samples_reach_every_pattern_and_the_sieve_clears_plain_text():
    samples = [text.format("a1b2c3d4e5f6g7h8i9") for text in SAMPLES]
    for context in CONTEXTS:
        pattern = re.compile(context.source, context.flags)
        assert any(map(pattern.search, samples)), context.source
    assert suspects_in("Please run the tests again.") is None


@pytest.mark.parametrize("text", ["cat src/task-management.py", "the author passed a path", "echo done | tee log"])
def test_words_that_only_resemble_a_hint_reach_no_pattern(text):
    assert suspects_in(text) in (None, Suspects(colours=False, known_shape=False, unknown_key=False, contexts=[]))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_a_second_redaction_changes_nothing(seed):
    chance, redact = random.Random(seed), redaction.Redactor()
    for text in texts(chance, 1500):
        once = redact(chance.choice(" \n").join([chance.choice(HARMLESS), text]))
        assert redact(once) == once, ascii(text)
