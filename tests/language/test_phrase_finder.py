import random

import pytest

from harness_retro.language.phrase_finder import words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("No, don’t - see a.py!", "^ no ^ don't ^ see a py ^ ^"),
        ("'quoted' rock'n'roll", "^ quoted rock'n roll ^"),
        ("Всё — не так", "^ все ^ не так ^"),
    ],
)
def test_a_text_becomes_words_and_the_ends_of_clauses(text, words):
    assert words_of(text) == words.split()


def test_the_quick_way_for_ascii_gives_the_same_words():
    draw = random.Random(0)
    for _ in range(5000):
        text = "".join(draw.choices("ab1_ ''-.,:!^\n`", k=draw.randrange(12)))
        # An arrow is no word and ends no clause, but it is not ASCII.
        assert words_of(text) == words_of(f"→{text}"), text
