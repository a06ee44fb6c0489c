"""The sieve and the other quick looks only save work: redaction gives the same without them."""

import os
import random
import re
import string

import pytest

from harness_retro.redaction import formats
from harness_retro.redaction import redactor as redaction
from harness_retro.redaction.contexts import CONTEXTS
from tests.support.secret_samples import IN_A_SENTENCE, TOLD_BY_CONTEXT, VENDORS

# Letters, digits and spaces on which Python's patterns and RE2's differ, and half an emoji.
ODD = "яЁéİıſKß٣５²\u00a0\u2003\u2028\x0b\x1c\x85\ud83d😀"
ALPHABETS = [string.ascii_lowercase + string.digits, string.ascii_letters + string.digits, "0123456789abcdef"]


class NoSieve:
    def suspects(self, _text):
        return list(range(len(CONTEXTS)))


def texts(chance, count):
    for _ in range(count):
        parts = []
        for _ in range(chance.choice([1, 1, 2, 3])):
            prefix, length = chance.choice([chance.choice(VENDORS), ("", 11), ("", 20), ("", 40)])
            value = prefix + "".join(chance.choices(chance.choice(ALPHABETS), k=length))
            parts.append(chance.choice([*TOLD_BY_CONTEXT, *IN_A_SENTENCE, *["{}"] * 20]).format(value))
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
    monkeypatch.setattr(redaction, "_sieves", lambda: (NoSieve(), NoSieve()))
    monkeypatch.setattr(formats, "may_hold_unknown_key", lambda _text: True)
    for text, expected in zip(samples, sieved, strict=True):
        assert redact(text) == expected, ascii(text)


def test_the_samples_reach_every_pattern_and_the_sieve_clears_plain_text():
    samples = list(texts(random.Random(0), 1500))
    for context in CONTEXTS:
        pattern = re.compile(context.source, context.flags)
        assert any(map(pattern.search, samples)), context.source
    assert [sieve.suspects("Please run the tests again.") for sieve in redaction._sieves()] == [[], []]
