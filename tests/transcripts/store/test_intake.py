"""What the store reads, and what it remembers."""

import os
import random
import shutil
import stat

import psutil
import pytest

from tests.support.busy import fill
from tests.support.world import ALLOW, append, edit, everything_stored, fake_hex, section


def bytes_read_by(action):
    before = psutil.Process().io_counters().read_chars
    action()
    return psutil.Process().io_counters().read_chars - before


def test_an_unchanged_file_is_not_opened_nor_is_another_projects(world, monkeypatch):
    world.session("old").prompt("one")
    world.session("theirs", cwd="/p/repo-tools").prompt("two")
    world.session("empty").path.touch()
    world.metrics()
    world.session("new").prompt("three")
    opened, real_open = set(), open
    monkeypatch.setattr("builtins.open", lambda path, *a, **k: opened.add(str(path)) or real_open(path, *a, **k))
    assert world.metrics(since=None)["prompts"] == 2
    assert {os.path.basename(path) for path in opened if "projects" in path} == {"new.jsonl"}


@pytest.mark.parametrize("ending", ["\n", ""])
def test_a_grown_file_is_read_from_where_it_stopped(world, ending):
    session = world.session()
    session.prompt("one")
    session.call("Read", {"file_path": "a"}, result="x" * 20_000_000)
    session.path.write_text(session.path.read_text()[:-1] + ending)
    assert bytes_read_by(world.metrics) > 20e6
    append(session.path, "" if ending else "\n")
    session.prompt("two")
    assert bytes_read_by(world.metrics) < 5e6
    assert world.figures() == world.from_an_empty_store()


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize(
    ("old", "new"), [("number 1", "wtf er 1"), ("number 150", "wtf"), ("number 299", "wtf er 299")]
)
def test_a_rewritten_file_is_noticed_even_with_its_old_time(world, old, new, grows):
    world.settings("corrections: {words: {own: [wtf]}}")
    session = world.session()
    for number in range(300):
        session.prompt(f"number {number}")
    assert world.candidates() == []
    before = session.path.stat()
    edit(session.path, old, new)
    if grows:
        session.prompt("more")
    os.utime(session.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [candidate["text"] for candidate in world.candidates()] == [new]


def test_a_deleted_transcript_still_counts_and_the_draft_says_so(world):
    fill(world, random.Random(1))
    world.session("s3", start="2026-11-01T10:00").subagent("first").reply("the oldest record")
    document, candidates = world.figures()
    world.settings("block_marker: nothing has this")
    assert "event store alone" not in world.run().ok().out + world.draft.read_text()
    os.remove(world.session("s0").path)
    assert "4 sessions (1 from the store alone)" in world.run().ok().line("slice")
    assert "1 session came from the event store alone" in world.draft.read_text()
    world.settings("")
    shutil.rmtree(world.claude)
    document["sources"]["stored_only"] = 4
    assert world.figures() == (document, candidates)
    shutil.rmtree(world.retros)
    assert world.document(since=None)["metrics"] == document["metrics"]


def test_a_period_that_starts_before_all_history_names_the_clients_setting(world):
    world.session(start="2026-11-05T10:00").prompt("one")
    world.run().ok()
    assert "cleanupPeriodDays" in section(world.draft.read_text(), "What was not measured")
    world.session("old", start="2026-10-01T10:00").prompt("two")
    world.cli("archive").ok()
    os.remove(world.session("old").path)
    world.run().ok()
    assert "cleanupPeriodDays" not in world.draft.read_text()


def test_new_settings_hold_for_history_whose_transcripts_are_gone(world):
    session = world.session()
    session.prompt("meh, see ACME-4242")
    session.prompt("<note>x</note> hello")
    session.blocked("Bash", {"command": "ls ACME-4242"}, "guard.sh", "Nope")
    session.call("Bash", {"command": "ls"}, result="Policy says so", is_error=True)
    session.call("Read", {"file_path": "lib/a.py"})
    assert world.candidates() == []
    shutil.rmtree(world.claude)
    world.settings(
        "corrections: {words: {own: [meh]}}\nblock_marker: ''\nsecrets: {patterns: ['ACME-\\d+']}\n"
        "prompts: {wrappers: [note]}\ncode: {folders: [lib]}\ndenials: {owner_patterns: [Policy]}"
    )
    metrics = world.metrics()
    assert (metrics["prompts"], metrics["hook_blocks"]["by_hook"]) == (2, {"guard.sh": 1})
    assert (metrics["codegraph"]["code_reads"], metrics["owner_denials"]) == (1, 1)
    assert world.candidates()[0]["text"] == "meh, see <redacted>"
    assert b"ACME-4242" not in world.store.read_bytes()


def test_a_pattern_that_is_taken_back_gives_back_the_text_that_is_on_disk(world):
    world.session().prompt("no, see ACME-4242")
    world.settings("secrets: {patterns: ['ACME-\\d+']}")
    assert world.candidates()[0]["text"] == "no, see <redacted>"
    world.settings("")
    assert world.candidates()[0]["text"] == "no, see ACME-4242"


def test_a_hooks_message_is_not_taken_for_the_value_of_its_name(world):
    world.session().call("Bash", {}, "PreToolUse:Bash hook error: [bin/check-secret]: Refused here", is_error=True)
    world.settings("block_marker: Refused")
    assert world.metrics()["hook_blocks"]["by_hook"] == {"check-secret": 1}


def test_a_calls_subject_is_redacted_when_only_its_tools_name_marks_it_as_secret(world):
    session = world.session()
    session.prompt("go")
    session.call("mcp__vault__set_token", {"name": "correct-horse"})
    session.prompt("no, not that one")
    assert world.candidates()[0]["last_action"] == "mcp__vault__set_token: <redacted>"
    assert "correct-horse" not in everything_stored(world)


@pytest.mark.parametrize(("limit", "shown"), [(4, "Bas…"), (6, "Bash:…"), (7, "Bash: …"), (9, "Bash: gi…")])
def test_a_call_is_cut_as_the_one_text_that_is_shown(world, limit, shown):
    world.settings(f"excerpts: {{action: {limit}}}")
    world.session().denied("Bash", {"command": "git push"}, "no")
    assert world.candidates()[0]["last_action"] == shown


def test_a_command_with_a_secret_still_counts_as_the_read_that_it_is(world):
    session = world.session()
    session.call("Bash", {"command": f"cd lib && TOKEN={fake_hex()} cat core/a.py"})
    session.typed_skill("set-token", fake_hex())
    world.settings("code: {folders: [core]}")
    assert world.metrics()["codegraph"]["code_reads"] == 1
    assert fake_hex() not in everything_stored(world)


def test_an_old_short_copy_does_not_replace_a_deleted_original(world):
    session = world.session()
    session.prompt("one")
    shutil.copy(session.path, world.session(folder="-p-repo--backup").path)
    session.prompt("two")
    world.metrics()
    session.path.unlink()
    assert world.metrics()["prompts"] == 2


def test_each_claude_dir_has_its_own_history(world):
    world.session().prompt("one")
    world.metrics()
    shutil.rmtree(world.claude)
    world.claude = world.root / "laptop"
    world.session("other").prompt("two")
    assert world.metrics("--claude-dir", world.claude)["prompts"] == 1


def test_archive_during_a_stop_neither_adds_blocks_nor_loses_them(world):
    session = world.blocks(1)
    assert world.run().code == 4
    world.blocks(1, session=session)
    world.blocks(1, session=world.session("later"))
    world.cli("archive").ok()
    world.label(ALLOW)
    world.settings("excerpts: {action: 100}")
    assert "slice" in world.run().ok().ran
    assert world.kept()["metrics"]["hook_blocks"]["total"] == 1
    shutil.rmtree(world.claude)
    assert world.metrics()["hook_blocks"]["total"] == 3


def test_the_store_is_private_and_leaves_out_what_tools_printed(world):
    session, output = world.session(), fake_hex(5000)
    for _ in range(100):
        session.call("Bash", {"command": "make"}, result=output)
        session.call("Bash", {"command": "make"}, result=f"Exit code 2\n{output}", is_error=True)
    world.metrics()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in world.store.parent.iterdir()}
    assert (modes, stat.S_IMODE(world.store.parent.stat().st_mode)) == ({0o600}, 0o700)
    assert world.store.stat().st_size < session.path.stat().st_size / 10


def test_a_file_name_that_is_not_text(world):
    session = world.session()
    session.prompt("no", uuid=None)
    os.rename(session.path, os.fsencode(session.path.parent) + b"/\xff.jsonl")
    world.run().ok()
    shutil.rmtree(world.claude)
    assert "1 from the store alone" in world.run().ok().out
