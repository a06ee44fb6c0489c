"""The store is often the only copy, so nothing but the owner's clear word may drop what it holds."""

import os
import resource
import shutil
import sys
from functools import partial

import pytest

from harness_retro.transcripts.store import access
from harness_retro.transcripts.store.database import Store
from tests.support.world import append, everything_stored, git, process, write

WIDE = "secrets: {patterns: ['[a-z]{4,}']}"


def archived(world, count=40, name="s1", **where):
    session = world.session(name, **where)
    for number in range(count):
        session.prompt(f"no, run the tests first {number}")
    world.cli("archive").ok()
    return session


def test_forgetting_a_linked_worktree_leaves_its_main_checkout(world):
    main, linked = world.local_project(), world.root / "elsewhere"
    git(main, "init")
    git(main, "commit", "--allow-empty", "-m", "first")
    git(main, "worktree", "add", str(linked))
    archived(world, 1)
    archived(world, 2, "linked", cwd=str(linked))
    archived(world, 4, "inside", cwd=f"{main}/.claude/worktrees/x")
    shutil.rmtree(world.claude)
    assert f"Removed 1 session of {linked} " in world.cli("archive", "--forget", linked).ok().out
    assert world.metrics("--also", linked)["prompts"] == 5
    world.cli("archive", "--forget", f"{main}/.claude/worktrees/x").ok()
    assert world.metrics()["prompts"] == 1


def test_a_retro_inside_a_forgotten_folder_lets_archive_take_in_that_project_alone(world):
    archived(world, 1)
    archived(world, 1, "other", cwd="/p/other")
    world.cli("archive", "--forget", "/p").ok()
    assert "Left out 2 transcripts of forgotten projects" in world.cli("archive").ok().out
    assert "forgotten" in world.cli("search", world.project).err
    assert "was forgotten" in world.cli("metrics", world.project).ok().err
    world.session("later", cwd="/p/repo.wt/x").prompt("two")
    assert "Left out 1 transcript" in world.cli("archive").ok().out
    shutil.rmtree(world.claude)
    assert world.metrics()["prompts"] == 2
    world.cli("archive", "--forget", "/p").ok()
    archived(world, 1)
    assert "/p/" not in everything_stored(world)


NEW_CONTENT = {
    "a later prompt": (lambda world: world.session(start="2026-11-20T10:00").prompt("back", uuid="new"), 41),
    "one from elsewhere": (lambda w: w.session(cwd="/p-repo", start="2026-11-20T10:00").prompt("x", uuid="new"), 41),
    "one of the same moment": (lambda world: world.session().prompt("back", uuid="new"), 41),
    "an earlier one": (lambda world: world.session(start="2026-11-01T10:00").prompt("back", uuid="new"), 41),
    "an undated record": (lambda world: append(world.session().path, '{"type": "last-prompt"}\n'), 40),
    "nothing": (lambda world: world.session().path.touch(), 40),
    "no JSON": (lambda world: append(world.session().path, "\0" * 100 + "\n"), 40),
}


@pytest.mark.parametrize("content", NEW_CONTENT)
@pytest.mark.parametrize("between", [("archive",), ("metrics", "/p/repo"), ("--version",)])
def test_a_deleted_transcript_is_kept_when_its_path_is_written_again(world, content, between):
    archived(world).path.unlink()
    world.cli(*between).ok()
    write_anew, prompts = NEW_CONTENT[content]
    write_anew(world)
    for _ in ("while it is there", "after it is deleted too"):
        world.cli("archive").ok()
        document = world.document()
        assert (document["sources"]["sessions"], document["metrics"]["prompts"]) == (1, prompts)
        world.session().path.unlink(missing_ok=True)


def test_a_deleted_transcript_that_is_restored_counts_once_and_an_old_copy_of_it_takes_nothing_away(world):
    session = archived(world)
    whole, before = session.path.read_bytes(), world.document()
    for restored in (whole, whole[: whole.index(b"\n") + 1]):
        session.path.unlink()
        world.cli("archive").ok()
        session.path.write_bytes(restored)
        assert world.metrics() == before["metrics"]
        assert world.document() == before or restored != whole


def test_a_new_file_of_the_same_name_in_another_folder_does_not_replace_a_deleted_one(world):
    archived(world).path.unlink()
    append(world.session(folder="-p-repo--claude-worktrees-x").path, '{"type": "last-prompt"}\n')
    assert world.metrics()["prompts"] == world.metrics()["prompts"] == 40


@pytest.mark.parametrize("moved", [".", "projects"])
def test_the_clients_folder_is_moved_and_a_link_left_in_its_place(world, moved):
    archived(world, 3, "gone").path.unlink()
    archived(world, 2)
    before, old = world.document(), (world.claude / moved).resolve()
    old.rename(world.root / "moved")
    old.symlink_to(world.root / "moved")
    after = world.document()
    assert (after["metrics"], after["sources"]["bytes"]) == (before["metrics"], before["sources"]["bytes"])
    assert "2 sessions of 1 project" in world.cli("archive", "--status").out


def test_a_move_without_a_link_is_named_with_the_way_to_count_its_sessions(world):
    archived(world, 3, "gone").path.unlink()
    archived(world, 2)
    moved = world.claude.rename(world.root / "moved")
    assert f"from {world.claude}, which is gone" in world.cli("metrics", world.project, "--claude-dir", moved).ok().err
    assert world.metrics("--claude-dir", f"{moved},{world.claude}")["prompts"] == 5


@pytest.fixture
def damaged(world):
    """A store with 30 sessions that are nowhere else, and one damaged row."""
    for number in range(30):
        world.session(f"s{number}").prompt(os.urandom(1500).hex(" "))
    spoiled = world.session("spoiled")
    spoiled.prompt("unique words")
    spoiled.call("Read", {}, result="x" * 10**5)
    world.cli("archive").ok()
    shutil.rmtree(world.claude)
    world.store.write_bytes(world.store.read_bytes().replace(b"unique words", b"Unique words"))


def test_a_salvage_that_meets_a_full_disk_is_made_again(world, damaged):
    command = [sys.executable, "-m", "harness_retro", "metrics", world.project]
    for room in (0, 10_000, 50_000):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
        assert process(command, preexec_fn=limit).code == 3
    assert "the 30 transcripts still whole" in world.cli("metrics", world.project).ok().err
    assert world.metrics()["prompts"] == 30


@pytest.mark.parametrize(("owner", "name"), [(Store, "set_marks"), (access, "move_aside"), (access.os, "replace")])
def test_a_salvage_that_is_interrupted_at_any_stage_is_finished_by_the_next_run(world, damaged, owner, name):
    def interrupt(*_arguments):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, interrupt)
        assert world.cli("archive", "--status").code == 130
    assert world.metrics()["prompts"] == 30
    assert sorted(path.name for path in world.store.parent.glob("events.sqlite3.*")) == ["events.sqlite3.damaged-1"]


@pytest.mark.parametrize("size", [0, 1, 99])
def test_a_store_cut_to_nothing_is_reported(world, size):
    archived(world, 1)
    os.truncate(world.store, size)
    warnings = world.cli("metrics", world.project).ok().err
    assert all(words in warnings for words in (f"cut to {size} byte", "backup", "damaged-1"))


@pytest.mark.parametrize("is_stored_first", [True, False])
def test_a_wide_pattern_hides_at_once_and_leaves_the_store_as_it_is(world, is_stored_first):
    world.session().prompt("no, wrong file")
    if is_stored_first:
        world.cli("archive").ok()
    world.settings(WIDE)
    hidden = world.cli("metrics", world.project, "--corrections").ok()
    assert ("no, <redacted> <redacted>" in hidden.out, "archive --rewrite" in hidden.err) == (True, True)
    shutil.rmtree(world.claude)
    shown = [world.run().ok(), world.cli("search", world.project).ok(), world.cli("show", "s1").ok()]
    assert "wrong file" not in "".join([*(it.out for it in shown), world.draft.read_text()])
    world.settings("")
    assert world.candidates()[0]["text"] == "no, wrong file"


def test_a_wide_pattern_rewrites_when_told_to_and_from_then_on(world):
    archived(world, 1).path.unlink()
    world.cli("archive", "--rewrite", world.project).refused("secrets.patterns is empty")
    world.settings(WIDE)
    assert "from 1 session of /p/repo" in world.cli("archive", "--rewrite", world.project).ok().out
    world.session("later").prompt("no, more tests")
    assert "--rewrite" not in world.cli("metrics", world.project).ok().err
    assert "tests" not in everything_stored(world)


@pytest.mark.parametrize(("word", "pattern", "is_kept"), [("zebra", "zebra", True), ("own-7x91", r"own-\w+", False)])
def test_a_pattern_is_wide_by_this_history_too_unless_its_matches_look_like_secrets(world, word, pattern, is_kept):
    session = world.session()
    for number in range(30):
        session.prompt(f"{number} {word}")
    write(world.store.with_name("settings.yaml"), f"secrets: {{patterns: ['{pattern}']}}")
    assert ("--rewrite" in world.cli("archive").ok().err) == is_kept
    os.remove(world.store.with_name("settings.yaml"))
    assert (word in everything_stored(world)) == is_kept


@pytest.mark.parametrize("folder", ["-p-repo", "-p-repo--claude-worktrees-x"])
def test_an_old_short_copy_that_takes_a_transcripts_place_takes_nothing_away(world, folder):
    session = archived(world)
    copy = write(world.root / "copy", session.path.read_text().splitlines(keepends=True)[0])
    session.path.unlink()
    copy.rename(world.session(folder=folder).path)
    assert world.metrics()["prompts"] == world.metrics()["prompts"] == 40


@pytest.mark.parametrize(
    ("pattern", "text"),
    [(r"[\w.-]{16,}", "a_rather_long_name_of_ours"), ("[\u4e00-\u9fff]+", "请" * 20), ("sonnet", "x")],
)
def test_long_words_another_script_and_a_models_name_are_no_secrets(world, pattern, text):
    session = world.session()
    for number in range(30):
        session.prompt(f"{number} {text}")
    session.reply("so")
    before = world.figures()
    shutil.rmtree(world.claude)
    world.settings(f"secrets: {{patterns: ['{pattern}']}}")
    assert "--rewrite" in world.cli("metrics", world.project).ok().err
    world.settings("")
    assert (world.metrics(), text in everything_stored(world)) == (before[0]["metrics"], True)


def test_a_pattern_that_rewrote_one_project_is_judged_anew_for_another(world):
    archived(world)
    world.session("tiny", cwd="/p/tiny").prompt("go 1")
    world.cli("archive").ok()
    shutil.rmtree(world.claude)
    world.settings(r"secrets: {patterns: ['\b\d\d?$', '[a-z]{4,}']}")
    world.cli("archive", "--rewrite", "/p/tiny").ok()
    assert "item 1, 2 of" in world.cli("metrics", world.project).ok().err
    assert "tests first 39" in everything_stored(world)
