"""The stop for labels."""

import json
import os
import shlex

import pytest

from tests.support.world import ALLOW, ALWAYS, BLOCK, NAME, SINCE, STEPS, process, write


def test_an_unlabelled_block_stops_the_run_and_the_printed_command_finishes_it(world):
    session = world.blocks(3)
    world.label(ALLOW)
    stopped = world.doit("retro", name=None)

    assert (stopped.code, stopped.ran) == (4, STEPS[: STEPS.index("labels_check") + 1])
    assert "Traceback" not in stopped.err
    assert sorted(path.name for path in world.kept_files()) == [
        f"hook-blocks-{SINCE}.jsonl",
        f"hook-labels-{SINCE}.json",
    ]
    assert str(world.fixtures / f"hook-labels-{SINCE}.json") in stopped.err
    assert [f"{SINCE}-00{n}" in stopped.err for n in (1, 2, 3)] == [False, True, True]
    assert "abandoned export may be deleted" in stopped.err
    example = json.loads(next(line for line in stopped.err.splitlines() if '{"labels"' in line))
    world.label(ALLOW, example["labels"][f"{SINCE}-002"], BLOCK)

    # The session that does the labelling goes on writing, and may be blocked again.
    world.blocks(1, session=session)
    command = shlex.split(stopped.err.splitlines()[-1])
    finished = process(command).ok()
    assert finished.reran == [step for step in STEPS[STEPS.index("labels_check") :] if step not in ALWAYS]
    assert "waiting for labels" in finished.out

    again = process(command)
    assert again.code == 4
    assert f"{SINCE}-004" in again.err


def test_the_run_that_goes_on_does_not_need_the_transcripts_at_all(world):
    session = world.blocks(1)
    assert world.run(since=None).code == 4
    session.path.unlink()
    world.label(ALLOW, since="2026-11-02")
    assert "slice" not in world.run(since=None, name=None).ok().ran
    assert world.kept()["metrics"]["hook_blocks"]["total"] == 1


def test_the_hold_outlives_a_clean_and_a_transcript_that_moved_and_grew(world):
    session = world.blocks(1)
    assert world.run().code == 4
    world.doit("clean").ok()
    world.blocks(1, session=session)
    os.renames(session.path, session.path.parent.with_name("-p-repo--claude-worktrees-x") / session.path.name)
    world.label(ALLOW)
    assert "slice" in world.run().ok().ran
    assert world.kept()["metrics"]["hook_blocks"]["total"] == 1


def test_the_hold_ends_even_if_the_draft_comes_out_the_same(world):
    session = world.blocks(1)
    labels = world.label(ALLOW)
    world.run().ok()
    labels.unlink()
    assert world.run().code == 4
    world.doit("-s", "draft").refused("run the step 'labels_check' first")
    world.label(ALLOW)
    world.run().ok()
    session.prompt("a new record")
    world.run().ok()
    assert world.kept()["metrics"]["prompts"] == 1


def test_deleting_an_abandoned_export_lets_another_period_through(world):
    session = world.blocks(1)
    assert world.run().code == 4
    session.jump_to("2026-11-05T10:00")
    session.prompt("later")
    assert f"hook-labels-{SINCE}.json" in world.run(since="2026-11-05").err
    (world.fixtures / f"hook-blocks-{SINCE}.jsonl").unlink()
    world.run(since="2026-11-05").ok()
    assert world.kept()["metrics"]["prompts"] == 1


def test_every_missing_id_is_given_however_many(world):
    world.blocks(25)
    message = world.run().err
    assert all(f"{SINCE}-{number:03}" in message for number in range(1, 26))


def test_the_corpus_step_refuses_on_its_own(world):
    world.blocks(1)
    assert world.run().code == 4
    for result in (world.doit("-s", "corpus_build"), world.cli("hooks", "build")):
        assert (result.code, result.ran) == (4, ["corpus_build"])
        assert f"{SINCE}-001" in result.err
    world.doit("-s", "summary").refused("run the step 'labels_check' first")
    assert not (world.fixtures / "hook-corpus.jsonl").exists()


def test_metrics_need_no_labels(world):
    world.blocks(1)
    assert world.doit("metrics").ok().ran == ["discover", "slice", "checks", "check_counts", "metrics"]
    false_blocks = json.loads((world.work / "metrics.json").read_text())["metrics"]["false_blocks"]
    unknown = dict.fromkeys(["false", "share", "fixed", "still_false", "unacknowledged", "by_hook"])
    assert false_blocks == {"blocks": 1, **unknown}
    assert not world.retros.exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"labels": {f"{SINCE}-009": ALLOW}}, [f"{SINCE}-009", "has no block with the id"]),
        ({"labels": {f"{SINCE}-001": {"expected": "deny", "why": "x"}}}, [f"{SINCE}-001", "'deny'", "allow or block"]),
        ({"labels": {f"{SINCE}-001": {"expected": "allow", "why": " "}}}, [f"{SINCE}-001", "no 'why'"]),
        ({"labels": {f"{SINCE}-001": {"skip": True}}}, [f"{SINCE}-001", "no reason"]),
        ({"labels": {f"{SINCE}-001": {"skip": "x", **ALLOW}}}, ["both"]),
        ({"labels": {f"{SINCE}-001": "allow"}}, ["must be an object"]),
        ({"labels": {f"{SINCE}-001": {"knwon": "RT-1", **ALLOW}}}, ["'knwon'", "did you mean 'known'"]),
        ("// mine\n{}", [".json:1:1", "no comments"]),
        ("", ["empty"]),
        ({"labels": {}, "sandbox": {"files": ["a"]}}, ["sandbox"]),
        ({f"{SINCE}-001": ALLOW}, ['under "labels"']),
        ({"schema": 2, "labels": {}}, ["version 2", "version 1"]),
        ('{"labels": {\n"a": {},\n}}', ["not valid JSON", "trailing comma"]),
        ('{"labels": {"a": {}, "a": {}}}', ["'a' stands twice"]),
    ],
)
def test_a_bad_labels_file_is_named_and_no_kept_file_changes(world, content, words):
    world.blocks(1)
    assert world.run().code == 4
    path = write(world.fixtures / f"hook-labels-{SINCE}.json", content)
    before = world.kept_files()
    world.run().refused(path, *words)
    assert world.kept_files() == before


@pytest.mark.parametrize("name", [f"hook-labels-{SINCE}.json", f"correction-labels-{NAME}.json"])
def test_a_broken_labels_file_is_named_before_new_blocks_are_exported(world, name):
    session = world.blocks(1)
    world.label(ALLOW)
    world.run().ok()
    world.blocks(1, session=session)
    write(world.fixtures / name, "{")
    before = world.kept_files()
    world.doit("retro").refused(name)
    assert world.kept_files() == before


def test_labels_as_people_save_them(world):
    world.blocks(1)
    text = json.dumps(
        {"labels": {f"{SINCE}-001": {"expected": "Allow ", "why": "читает"}}}, indent=1, ensure_ascii=False
    )
    path = write(world.fixtures / f"hook-labels-{SINCE}.json", "\ufeff" + text.replace("\n", "\r\n"))
    world.run().ok()
    assert world.kept()["metrics"]["false_blocks"]["false"] == 1
    path.write_bytes(text.encode("cp1251"))
    world.run().refused(f"{path}:5", "UTF-8")
