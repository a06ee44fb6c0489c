"""A run that sees less than the retro has counted changes none of its kept files."""

import json
import shutil

import pytest

from tests.support.world import BLOCK, NAME, SINCE, edit, git, write

KEPT = f"{NAME}.metrics.json"


def work(world, name, day, cwd=None):
    session = world.session(name, start=f"2026-11-{day:02}T10:00", cwd=cwd)
    session.prompt("reread CLAUDE.md")
    return session


@pytest.fixture
def sessions(world):
    """Four sessions, in a retro that is not yet merged."""
    git(world.harness, "init")
    world.settings("project_id: shop")
    made = [work(world, f"s{day}", day) for day in (2, 3, 4, 5)]
    world.run().ok()
    return made


@pytest.fixture(params=["this release", "an earlier release"])
def any_release(request, world, sessions):
    if request.param == "an earlier release":
        write(world.retros / KEPT, {key: value for key, value in world.kept().items() if key != "roll"})


@pytest.fixture
def elsewhere(world, monkeypatch):
    """Moves to a machine with no transcripts and no store, and returns the first one's client folder."""

    def move(project=world.project):
        first, world.claude, world.project = world.claude, world.root / "other-claude", project
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.claude))
        monkeypatch.setenv("HARNESS_RETRO_HOME", str(world.root / "other-home"))
        shutil.rmtree(world.harness / ".retro")
        return first

    return move


def refusal(world, *flags, **named):
    before = world.kept_files()
    result = world.run(*flags, **named)
    assert (result.code, world.kept_files()) == (3, before), result.err
    return result.err


def advised(message, start):
    """The flags at the end of the line that starts like this."""
    line = next(line for line in message.splitlines() if line.strip().startswith(start))
    return line.partition("run with ")[2].rstrip(".").split()


@pytest.mark.usefixtures("any_release")
@pytest.mark.parametrize("project", ["/home/ann/shop", "/p/repo"])
def test_a_second_machine_is_refused_before_its_blocks_are_exported(world, elsewhere, project):
    elsewhere(project)
    world.blocks(1, session=work(world, "theirs", 6))
    message = refusal(world, since=None, name=None)
    assert all(word in message for word in (KEPT, "--also", "--claude-dir", f"--name {NAME}-2"))
    assert ("--also /p/repo" in message) == (project != "/p/repo")


@pytest.mark.usefixtures("any_release")
@pytest.mark.parametrize("days", [(1, 3, 4, 6), (3, 4, 5, 6, 7), (1, 2, 3, 3, 4)])
def test_as_many_sessions_or_more_are_refused_if_they_are_others(world, elsewhere, days):
    elsewhere()
    for number, day in enumerate(days):
        work(world, f"theirs-{number}", day)
    refusal(world)


def test_one_session_swapped_for_another_is_noticed(world, sessions):
    sessions[1].path.unlink()
    world.store.unlink()
    work(world, "another", 3)
    assert "counts 1 session that this run cannot find" in refusal(world)


@pytest.mark.usefixtures("any_release")
def test_deleted_transcripts_are_no_loss_until_the_store_is_lost_too(world, sessions):
    sessions[0].path.unlink()
    work(world, "new", 6)
    world.run("--step", "sessions_check").ok()
    world.store.unlink()
    refusal(world)
    world.run(since="2026-11-03").ok()
    assert world.kept()["sources"]["sessions"] == 4


def test_an_old_copy_of_the_same_sessions_is_refused(world, sessions, elsewhere):
    shutil.copytree(world.claude, world.root / "other-claude")
    sessions[-1].prompt("one more")
    world.run().ok()
    elsewhere()
    assert "records up to 2026-11-05 10:0" in refusal(world)


def test_a_forgotten_folder_is_refused_and_the_same_run_with_it_is_not(world, sessions):
    work(world, "clone", 3, cwd="/q/clone")
    world.run("--also", "/q/clone").ok()
    assert "1 session" in refusal(world)
    world.run("--also", "/q/clone").ok()


def test_a_folder_forgotten_after_the_stop_for_labels_is_named(world):
    world.blocks(1)
    work(world, "clone", 3, cwd="/q/clone")
    assert world.run("--also", "/q/clone").code == 4
    world.label(BLOCK)
    assert "also read /q/clone; add --also" in world.run().ok().err


def test_metrics_that_arrive_by_a_pull_are_protected_though_no_transcript_has_changed(world, sessions):
    ours = world.kept_files()
    work(world, "clone", 3, cwd="/q/clone")
    world.run("--also", "/q/clone").ok()
    theirs = (world.retros / KEPT).read_bytes()
    for path, content in ours.items():
        path.write_bytes(content)
    world.run().ok()
    (world.retros / KEPT).write_bytes(theirs)
    refusal(world)
    assert world.doit("-s", "summary").code == 3
    assert (world.retros / KEPT).read_bytes() == theirs


@pytest.mark.usefixtures("any_release")
@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ("since: 2026-11-04", 2),
        ("until: 2026-11-03", 2),
        ("since: 2026-10-01", 4),
        ("{since: 2026-11-03, until: 2026-11-04, timezone: Pacific/Kiritimati}", 2),
        ("{since: 2026-11-03, timezone: Pacific/Pago_Pago}", 2),
        ("block_marker: NO-WAY", 4),
    ],
)
def test_another_period_or_setting_is_what_was_asked_for(world, settings, count):
    world.settings(settings)
    world.run(since=None).ok()
    assert world.kept()["sources"]["sessions"] == count


def test_a_session_that_pauses_over_a_narrower_period_or_moves_to_a_worktree_is_not_lost(world, sessions):
    world.session("s2", start="2026-11-07T10:00").prompt("back again", uuid="later")
    world.run().ok()
    moved = sessions[1].path.parent.with_name("-p-repo--claude-worktrees-x")
    moved.mkdir()
    sessions[1].path.rename(moved / "s3.jsonl")
    world.run("--until", "2026-11-05", since="2026-11-03").ok()
    assert world.kept()["sources"]["sessions"] == 3


@pytest.mark.usefixtures("sessions")
def test_each_way_on_that_the_refusal_names_works(world, elsewhere):
    first = elsewhere("/home/ann/shop")
    work(world, "theirs", 6)
    message, before = refusal(world, since=None, name=None), world.kept_files()

    world.run(*advised(message, "For a retro of your own"), since=None, name=None).ok()
    assert world.kept(f"{NAME}-2")["sources"]["sessions"] == 1
    assert before.items() <= world.kept_files().items()
    assert f"--name {NAME}-3" in refusal(world)

    world.run("--also", "/p/repo", "--claude-dir", f"{first},{world.claude}").ok()
    assert world.kept()["sources"]["sessions"] == 5

    edit(world.draft, "_Filled in at the PR review._", "Agreed.")
    (world.retros / KEPT).unlink()
    world.run(*advised(message, "To go on without them"), since=None, name=None).ok()
    assert (world.kept()["sources"]["sessions"], world.kept()["period"]["since"]) == (1, SINCE)
    assert "Agreed." in world.draft.read_text()


def test_metrics_written_over_the_kept_file_protect_their_sessions_too(world, sessions):
    work(world, "clone", 3, cwd="/q/clone")
    world.cli("metrics", world.project, "--also", "/q/clone", "--out", world.retros / KEPT).ok()
    refusal(world)


@pytest.mark.usefixtures("sessions")
@pytest.mark.parametrize("roll", [None, [], {"someday": "x"}, {"2026-11-02": 5}])
def test_a_roll_that_was_spoiled_by_hand_stops_nothing_and_is_written_anew(world, roll):
    kept = world.kept()
    (world.retros / KEPT).write_text(json.dumps(kept | {"roll": roll}))
    world.run().ok()
    assert world.kept() == kept


def test_a_stop_holds_the_transcripts_of_a_project_with_further_folders(world):
    session = world.blocks(1, session=work(world, "clone", 3, cwd="/q/clone"))
    assert world.run("--also", "/q/clone").code == 4
    world.label(BLOCK)
    world.blocks(1, session=session)
    assert "held as they were" in world.run("--also", "/q/clone").ok().line("discover")


def test_a_renamed_transcript_is_the_same_session_and_a_fork_is_another(world, sessions):
    sessions[1].path.rename(sessions[1].path.with_name("renamed.jsonl"))
    fork = shutil.copy(sessions[2].path, sessions[2].path.with_name("fork.jsonl"))
    world.run().ok()
    assert world.kept()["sources"]["sessions"] == 5
    fork.unlink()
    world.store.unlink()
    assert "1 session" in refusal(world)
