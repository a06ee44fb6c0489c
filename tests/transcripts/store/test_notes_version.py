"""Transcripts are read again when `NOTES_VERSION` is raised, and for no other change to the code."""

import shutil
from functools import cache

import pytest

from harness_retro.core.code import source_files
from harness_retro.transcripts.store import reading
from tests.support.syntax_digest import syntax_digest
from tests.support.world import append

# The version, and the digest of the code that takes, redacts and packs notes at that version.
RECORDED = (3, "7af8d3d15023ab87")


@cache
def digest(old="", new=""):
    sources = [path.read_text(encoding="utf-8") for path in source_files(reading.__name__)]
    assert any(old in source for source in sources)
    return syntax_digest([source.replace(old, new) for source in sources], ["read_jobs", "read_head"])


def test_a_change_to_how_notes_are_taken_comes_with_a_decision_on_their_version():
    assert (reading.NOTES_VERSION, digest()) == RECORDED, (
        "The code that takes or redacts notes has changed. If any transcript could now give other notes, "
        "raise NOTES_VERSION in transcripts/store/reading.py. Either way, put the new pair in RECORDED."
    )


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("# Anthropic, OpenAI", "# Some vendors", False),
        ('"""One response of the model, with its tokens."""', '"""A response."""', False),
        ("_OPENING = 200", "_OPENING = (\n    200\n)", False),
        ("def size_text(", "def size_in_words(", False),
        ("_OPENING = 200", "_OPENING = 201", True),
        ('"compact_boundary"', '"compaction"', True),
        ("sk-(?:ant|", "sk-(?:new|ant|", True),
        ('"nohup": Launcher()', '"nohup": Launcher("p")', True),
        ('path.replace("\\\\", "/").lower()', 'path.replace("\\\\", "/")', True),
    ],
)
def test_the_digest_sees_behaviour_and_not_wording(old, new, counts):
    assert (digest(old, new) != digest()) == counts


def test_editing_comments_makes_a_retro_read_no_transcript_again(world):
    session = world.session()
    session.prompt("one")
    checkout = world.own_checkout()
    world.doit("slice").ok()
    stored = world.store.read_bytes()
    for path in checkout.glob("steps/**/*.py"):
        append(path, "# One more comment.\n")
    assert "slice" in world.doit("slice").ok().ran
    assert world.store.read_bytes() == stored


def test_a_raised_version_reads_again_what_is_on_disk_and_keeps_the_rest(world, monkeypatch):
    world.session("gone").prompt("one")
    world.session().prompt("two")
    world.cli("archive").ok()
    world.session("gone").path.unlink()
    monkeypatch.setattr(reading, "NOTES_VERSION", reading.NOTES_VERSION + 1)
    assert "from 1 of 1 transcript" in world.cli("archive").ok().out
    assert "Nothing new" in world.cli("archive").ok().out
    shutil.rmtree(world.claude)
    assert world.metrics()["prompts"] == 2
