"""A store that release 0.1.0 wrote opens whole. make_store.py made the fixture."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from harness_retro.transcripts import notes
from harness_retro.transcripts.events import SessionEvents, read_events
from harness_retro.transcripts.folders import files_in
from harness_retro.transcripts.store.database import opened
from harness_retro.transcripts.store.rows import pack_row
from tests.support.world import rows

FIXTURE = Path(__file__).parent / "v1" / "store"


@pytest.fixture
def expected(world):
    """Puts the store in place, as if its transcripts had lain in this test's claude_dir. All of them are deleted."""
    text = (FIXTURE / "expected.json").read_text(encoding="utf-8")
    made_in = json.loads(text)["claude_dir"]
    world.project = "/p/shop"
    world.store.parent.mkdir()
    shutil.copy(FIXTURE / "events.sqlite3", world.store)
    sql(world, "update transcripts set folder = cast(replace(folder, ?, ?) as blob)", made_in, str(world.claude))
    return json.loads(text.replace(made_in, str(world.claude)))


def sql(world, statement, *values):
    with closing(sqlite3.connect(world.store)) as database, database:
        return database.execute(statement, values).fetchall()


def bring_back_a_transcript(world):
    """As if it had never been touched: its row gets the copy's times, so that only its old notes can get it read."""
    path = world.session("surviving").path
    shutil.copy(FIXTURE / path.name, path)
    with opened(world.store) as store:
        row = store.rows(lambda _folder: True)[str(path)]
    [row.head.file] = files_in(path.parent)
    sql(world, "update transcripts set about = ? where name = ?", pack_row(row), os.fsencode(path.name))


def test_the_fixture_has_every_kind_of_note(world, expected):
    with opened(world.store) as store:
        stored = [store.notes(row.head.file) for row in store.rows(lambda _folder: True).values()]
    assert {type(entry) for it in stored for entry in it.story} == set(get_args(notes.Entry))
    assert any(it.state.unanswered for it in stored)
    assert not any(it.has_subjects for it in stored)


def test_it_gives_the_figures_that_the_release_gave(world, expected):
    assert world.cli("archive", "--status").ok().out.splitlines()[:-1] == expected["status"]
    # The first reading stores the notes again in today's form, so the second one tests that form.
    for _ in range(2):
        document, candidates = world.figures()
        assert (document["sources"], document["metrics"]) == (expected["sources"], expected["metrics"])
        assert candidates == expected["candidates"]
    assert sql(world, "pragma user_version") == [(1,)]
    assert not list(world.store.parent.glob("*damaged*"))


def test_its_calls_come_out_as_tool_and_subject_and_its_blocks_can_be_exported(world, expected):
    assert world.run().code == 4
    inputs = [it for events in read_events(world.work / "events.jsonl", SessionEvents) for it in events.inputs]
    last_actions = {(it.last_action.tool, it.last_action.subject) for it in inputs if it.last_action}
    assert {("Bash", "git commit -m 'cart: add a discount'"), ("TodoWrite", "")} < last_actions
    assert ("Bash", "git reset --soft HEAD~1") in [(it.tool, it.subject) for x in inputs if (it := x.next_action)]
    [block] = rows(world.fixtures / "hook-blocks-2026-11-01.jsonl")
    assert (block["hook"], block["input"]) == ("guard.sh", {"command": "git push origin main"})


@pytest.mark.parametrize("command", [("archive",), ("metrics", "/p/shop")], ids=["archive", "metrics"])
def test_its_notes_are_taken_again_where_the_transcript_exists_and_kept_where_it_is_gone(world, expected, command):
    bring_back_a_transcript(world)
    world.cli(*command).ok()
    shutil.rmtree(world.claude)
    metrics, released = world.metrics(), expected["metrics"]
    assert metrics.pop("codegraph")["code_reads"] == released.pop("codegraph")["code_reads"] + 1
    assert metrics == released


def test_the_project_that_it_forgot_stays_forgotten(world, expected):
    world.session("private", cwd="/p/private").prompt("A project to forget")
    assert "Nothing new in 1 transcript" in world.cli("archive").ok().out
