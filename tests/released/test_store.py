"""A store that release 0.1.0 wrote opens whole. make_store.py made the fixture."""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from harness_retro.transcripts import notes
from harness_retro.transcripts.events import SessionEvents, read_events
from harness_retro.transcripts.folders import files_in
from harness_retro.transcripts.store.database import opened
from harness_retro.transcripts.store.rows import pack_row
from tests.support.world import ALLOW, like, process, rows, section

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


def of_the_release(metrics):
    added = ("cost_usd", "hook_runs", "tool_errors", "rule_denials", "checks")
    return {key: it for key, it in metrics.items() if key not in added}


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
    released = expected["candidates"]
    # The first reading stores the notes again in today's form, so the second one tests that form.
    for _ in range(2):
        document, candidates = world.figures()
        assert (document["sources"], of_the_release(document["metrics"])) == (expected["sources"], expected["metrics"])
        # The model has added its points to the scores since.
        same = [like(now, then) | {"score": then["score"]} for now, then in zip(candidates, released, strict=True)]
        assert same == released
    assert sql(world, "pragma user_version") == [(2,)]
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
    metrics, released = of_the_release(world.metrics()), expected["metrics"]
    assert metrics.pop("codegraph")["code_reads"] == released.pop("codegraph")["code_reads"] + 1
    assert metrics == released


def test_the_project_that_it_forgot_stays_forgotten(world, expected):
    world.session("private", cwd="/p/private").prompt("A project to forget")
    assert "Nothing new in 1 transcript" in world.cli("archive").ok().out


def test_the_draft_and_search_say_what_its_sessions_lack(world, expected):
    assert world.run().code == 4
    world.label(ALLOW)
    world.run().ok()
    sessions = f"{expected['sources']['sessions']} sessions"
    assert f"Hook runs and the inputs of calls in {sessions}" in section(
        world.draft.read_text(), "What was not measured"
    )
    metrics = world.kept()["metrics"]
    assert set(metrics["hook_runs"].values()) == {None}
    assert metrics["cost_usd"]["total"] > 0

    found = world.cli("search", world.project, "--calls", "Bash(git push *)", "--json").ok()
    assert f"stored {sessions} without hook runs" in found.err
    [blocked] = [row for row in json.loads(found.out) if row["outcome"] == "refused-by-hook"]
    assert "git push origin main" in world.cli("show", blocked["id"]).ok().out


def test_show_finds_an_id_before_anything_else_has_opened_it(world, expected):
    candidate = next(it for it in expected["candidates"] if it["kind"] == "prompt")
    assert candidate["text"] in world.cli("show", candidate["id"][:13]).ok().out


# Runs `archive`, and is killed just before the statement to SQLite that has the given number.
DOOMED = """
import itertools, os, signal, sqlite3, sys
from harness_retro.cli.main import main
numbers, connect = itertools.count(), sqlite3.connect
def doomed(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.execute("pragma cache_size = 1")
    connection.set_trace_callback(lambda _: next(numbers) == int(sys.argv[1]) and os.kill(os.getpid(), signal.SIGKILL))
    return connection
sqlite3.connect = doomed
sys.exit(main(["archive"]))
"""


def test_a_kill_at_any_statement_of_the_upgrade_loses_nothing(world, expected):
    (world.claude / "projects").mkdir(parents=True)
    released, versions = world.store.read_bytes(), set()
    for statement in itertools.count():
        world.store.write_bytes(released)
        ending = process([sys.executable, "-c", DOOMED, str(statement)]).code
        versions.add(sql(world, "pragma user_version")[0][0])
        assert of_the_release(world.metrics()) == expected["metrics"], statement
        if ending != -signal.SIGKILL:
            break
    assert (ending, versions, list(world.store.parent.glob("*damaged*"))) == (0, {1, 2}, [])
