"""Real doit runs, and which tasks ran after each kind of change."""

import os
import shutil
import subprocess

import pytest
from filelock import FileLock

from tests.support.world import ALLOW, ALWAYS, BLOCK, NAME, STEPS, append, edit, write

# The steps that follow from new numbers.
LAST = ["summary", "compare", "draft", "report"]


@pytest.fixture
def session(world):
    session = world.blocks(1)
    session.prompt("no, not like that", uuid="said")
    world.label(ALLOW)
    return session


@pytest.fixture
def done(world, session):
    assert world.doit("retro").ok().ran == STEPS


def reran(world, **variables):
    return world.doit("retro", **variables).ok().reran


@pytest.mark.usefixtures("done")
class TestAfterARun:
    def test_nothing_changed_and_every_step_says_so(self, world):
        before = world.kept_files()
        result = world.doit("retro").ok()
        assert result.ran == ALWAYS
        assert all("up to date" in result.line(step) for step in STEPS if step not in ALWAYS)
        assert world.kept_files() == before

    def test_doit_and_the_command_line_share_their_results(self, world):
        assert world.run().ok().reran == []

    def test_a_grown_transcript_stops_early_at_the_export_that_came_out_the_same(self, world, session):
        session.prompt("more")
        result = world.doit("retro").ok()
        assert result.reran == [
            *("slice", "check_counts", "metrics", "corrections", "hook_export", "check_proposals", "apply_labels"),
            *("findings", "surroundings", "patches", *LAST),
        ]
        assert "input sessions.json changed" in result.line("slice")

    def test_a_touched_transcript_stops_after_the_slice(self, world, session):
        os.utime(session.path, (1, 1))
        assert reran(world) == ["slice"]

    def test_a_parameter(self, world):
        result = world.doit("retro", lang="ru").ok()
        assert result.reran == ["patches", "draft", "report"]
        assert "parameter lang changed" in result.line("draft")

    def test_a_parameter_does_not_hide_a_rule_that_changed_with_it(self, world):
        world.settings("draft: {rows: 2}")
        assert "parameter lang changed, rule draft changed" in world.doit("retro", lang="ru").ok().line("draft")

    def test_a_rule_that_changes_the_outcome_and_one_that_does_not(self, world):
        world.settings("findings: {rules: {false-blocks: {count: 2}}}")
        result = world.doit("retro").ok()
        assert result.reran == ["findings", "surroundings", "patches", *LAST]
        assert "rule findings changed" in result.line("findings")
        world.settings("findings: {rules: {false-blocks: {count: 2}}}\nsecrets: {patterns: [unseen]}\n# a comment")
        assert reran(world) == ["slice", "check_counts", "hook_replay", "check_proposals", "surroundings", "patches"]

    def test_hook_labels(self, world):
        world.label(BLOCK)
        assert reran(world) == [
            "labels_check",
            "corpus_build",
            "hook_replay",
            "apply_labels",
            "findings",
            "surroundings",
            "patches",
            *LAST,
        ]

    def test_correction_labels(self, world):
        world.label_corrections({"said": {"kind": "guesses"}})
        assert reran(world) == ["apply_labels", "findings", *LAST]

    def test_memory(self, world, session):
        write(session.path.parent / "memory" / "MEMORY.md", "remember")
        assert reran(world) == ["metrics", "findings", *LAST]

    def test_a_template_that_comes_changes_and_goes(self, world):
        template = write(world.harness / ".claude/skills/harness-retro/template.md", "# One\n")
        assert reran(world) == ["draft", "report"]
        template.write_text("# Two\n")
        assert reran(world) == ["draft", "report"]
        assert world.draft.read_text().startswith("# Two")
        template.unlink()
        assert reran(world) == ["draft", "report"]

    def test_an_earlier_retro(self, world):
        write(world.retros / "2026-10-01.md", "- [ ] RT-0 Something old\n")
        assert reran(world) == ["findings", *LAST]

    @pytest.mark.parametrize(
        ("path", "step"),
        [
            (f".retro/{NAME}/events.jsonl", "slice"),
            (f".retro/{NAME}/metrics.json", "metrics"),
            (f"docs/retro/{NAME}.metrics.json", "summary"),
            ("docs/retro/fixtures/hook-corpus.jsonl", "corpus_build"),
        ],
    )
    def test_a_half_written_or_deleted_target_is_made_again(self, world, path, step):
        target = world.harness / path
        whole = target.read_bytes()
        target.write_bytes(whole[:40])
        assert reran(world) == [step]
        assert target.read_bytes() == whole
        target.unlink()
        assert reran(world) == [step]
        assert target.read_bytes() == whole

    def test_a_transcript_rewritten_with_its_size_and_mtime_kept(self, world, session):
        before = session.path.stat()
        edit(session.path, "no, not like that", "yes, it is lovely")
        os.utime(session.path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert "corrections" in reran(world)
        assert world.kept()["metrics"]["corrections"]["candidates"] == 0

    def test_labels_of_another_size_with_the_same_mtime(self, world):
        before = world.label(ALLOW).stat()
        os.utime(world.label(BLOCK), ns=(before.st_atime_ns, before.st_mtime_ns))
        assert "summary" in reran(world)
        assert world.kept()["metrics"]["false_blocks"]["false"] == 0

    def test_damaged_state_only_costs_a_full_run(self, world):
        (world.work / "doit.sqlite3").write_text("not a database " * 100)
        assert reran(world) == [step for step in STEPS if step not in ALWAYS]


def test_code_reruns_the_steps_that_import_it(world, session):
    package = world.own_checkout() / "steps" / "harness_retro"
    world.doit("retro").ok()
    append(package / "steps" / "corrections.py", "# edited\n")
    assert reran(world) == ["corrections"]
    append(package / "language" / "word_list.py", "# edited\n")
    result = world.doit("retro").ok()
    assert result.reran == ["metrics", "findings", "patches", "summary", "compare", "draft", "report"]
    assert "code language/word_list.py changed" in result.line("metrics")
    append(package / "findings" / "rules" / "stalls.py", "# edited\n")
    assert "code findings/rules/stalls.py changed" in world.doit("retro").ok().line("findings")
    edit(package / "language" / "words" / "en.yaml", "en: [reread,", "en: [peruse, reread,")
    assert "rule reread changed" in world.doit("retro").ok().line("metrics")
    append(package / "render" / "template.md", "The end.\n")
    assert reran(world) == ["draft", "report"]
    edit(package / "language" / "phrases" / "en.yaml", "title: Retro", "title: Review")
    assert reran(world) == ["patches", "draft", "report"]
    edit(world.checkout / "pipeline.yaml", "top: 5", "top: 4")
    assert reran(world) == ["compare"]


def during(world, step, statement):
    """Makes the step, in the world's own checkout, run the statement as it ends if DURING is set."""
    path = world.own_checkout() / "steps" / "harness_retro" / "steps" / f"{step}.py"
    wrapper = f"\n_run = run\ndef run(step):\n    import os\n    result = _run(step)\n    if 'DURING' in os.environ:\n        {statement}\n    return result\n"  # noqa: E501
    append(path, wrapper)


def test_an_input_that_changes_while_the_step_runs_is_seen_next_time(world, session, monkeypatch):
    late = '{"labels": {"said": {"kind": "guesses"}}}'
    during(world, "apply_labels", f"step.paths['correction_labels'].write_text({late!r})")
    monkeypatch.setenv("DURING", "1")
    world.doit("retro").ok()
    monkeypatch.delenv("DURING")
    assert reran(world) == ["apply_labels", "findings", *LAST]
    assert world.kept()["metrics"]["corrections"]["confirmed"] == 1


def test_a_transcript_that_grows_during_the_run_is_taken_in_next_time(world, session, monkeypatch):
    first = session.path.read_text()
    session.prompt("written late")
    grown = shutil.copy(session.path, world.root / "grown")
    session.path.write_text(first)
    during(world, "discover", f"os.system('cp {grown} {session.path}')")
    monkeypatch.setenv("DURING", "1")
    world.doit("retro").ok()
    assert world.kept()["metrics"]["prompts"] == 1
    monkeypatch.delenv("DURING")
    world.doit("retro").ok()
    assert world.kept()["metrics"]["prompts"] == 2


def test_a_killed_run_of_another_period_leaves_nothing_that_passes_for_this_ones(world, session, monkeypatch):
    world.session("older", start="2026-10-05T10:00").prompt("October")
    during(world, "metrics", "os.kill(os.getpid(), 9)")
    world.doit("retro").ok()
    right = (world.work / "metrics.json").read_bytes()
    monkeypatch.setenv("DURING", "1")
    assert world.doit("retro", since="2026-10-01").code == -9
    assert (world.work / "metrics.json").read_bytes() != right
    monkeypatch.delenv("DURING")
    assert reran(world) == ["slice", "metrics"]
    assert (world.work / "metrics.json").read_bytes() == right


def test_an_interrupted_run_says_so_without_a_traceback(world, session, monkeypatch):
    during(world, "slice", "raise KeyboardInterrupt")
    monkeypatch.setenv("DURING", "1")
    result = world.doit("retro")
    assert (result.code, result.err) == (130, "Interrupted; the same command goes on from here.\n")


def test_two_runs_on_one_harness_take_turns(world, session):
    world.session("older", start="2026-10-05T10:00").prompt("October")
    (world.harness / ".retro").mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with FileLock(world.harness / ".retro" / "lock"):
        runs = [
            subprocess.Popen(world.doit_command("metrics", since=day), **pipes) for day in ("2026-10-01", "2026-11-01")
        ]
        assert all("Waiting for another run" in run.stderr.readline() for run in runs)
        assert not world.work.exists()
    for run in runs:
        run.communicate(timeout=60)
    assert [run.returncode for run in runs] == [0, 0]
    world.doit("retro").ok()
    assert world.kept()["metrics"]["prompts"] == 1
