"""The tasks' `file_dep` and `targets`, and an output's path as a target."""

import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from harness_retro.engine.graph import load_graph
from tests.support.world import ALLOW, NAME, SINCE, append, edit, process, write

DRAFT = f"docs/retro/{NAME}.md"


@pytest.fixture
def labelled(world):
    world.blocks(1)
    return world.label(ALLOW)


@pytest.fixture
def done(world, labelled):
    world.doit("retro").ok()


def listed(info, heading):
    """The paths under a heading of `doit info`."""
    found = re.search(rf"{heading} *: ?\n((?: +- .*\n)*)", info.out)
    return re.findall(r"- (.*)", found[1]) if found else []


def test_info_lists_every_steps_named_inputs_and_its_outputs(world, done):
    graph = load_graph()

    def paths(files):
        named = (graph.paths[file] for file in files if file in graph.producers)
        return [path.format(harness=world.harness, name=NAME, since=SINCE) for path in named]

    for name, step in graph.pipeline.steps.items():
        info = world.doit("info", name)
        assert listed(info, "targets") == paths(step.outputs)
        assert set(listed(info, "file_dep")) >= set(paths(step.inputs))
        assert all(map(os.path.isfile, listed(info, "file_dep")))
        assert ("status     : up-to-date" in info.out) != step.always, info.out


def test_info_lists_what_patterns_match_and_what_hook_settings_name(world, labelled, monkeypatch):
    script = write(world.harness / ".claude/hooks/guard.sh", "exit 0\n")
    handler = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'}
    settings = write(world.harness / ".claude/settings.json", {"hooks": {"PreToolUse": [{"hooks": [handler]}]}})
    world.doit("retro").ok()
    export, corpus = world.fixtures / f"hook-blocks-{SINCE}.jsonl", world.fixtures / "hook-corpus.jsonl"
    for seed, flags in enumerate([[], *[["--no-status"]] * 4]):
        monkeypatch.setenv("PYTHONHASHSEED", str(seed))
        assert listed(world.doit("info", *flags, "labels_check"), "file_dep") == [str(export), str(labelled)]
    assert listed(world.doit("info", "hook_replay").ok(), "file_dep") == [str(corpus), str(settings), str(script)]


def test_info_names_the_changed_input_and_the_missing_target(world, labelled, done):
    world.label({"skip": "no case"})
    (world.work / "block-labels.json").unlink()
    info = world.doit("info", "labels_check")
    assert listed(info, "file dependencies have changed") == [str(labelled)]
    assert listed(info, "targets do not exist") == [str(world.work / "block-labels.json")]


def test_info_before_the_first_run_lists_what_earlier_steps_will_write(world):
    info = world.doit("info", "slice")
    assert "no earlier result" in info.out
    assert str(world.work / "sessions.json") in listed(info, "file_dep")


def test_outputs_that_were_not_needed_make_no_step_run_again(world):
    world.session().prompt("one")
    world.doit("retro").ok()
    assert not world.fixtures.exists()
    assert world.doit("retro").ok().reran == []
    assert listed(world.doit("info", "corpus_build").ok(), "targets") == [str(world.fixtures / "hook-corpus.jsonl")]


def test_a_pattern_may_match_the_steps_own_output_and_that_of_a_later_step(world, labelled):
    pipeline = world.own_checkout() / "pipeline.yaml"
    edit(pipeline, "\nfiles:\n", '\nfiles:\n  notes: {path: "{retros}/{name}.notes", kept: true}\n')
    edit(pipeline, "\nfiles:\n", '\nfiles:\n  copy: {path: "{retros}/copy.notes", kept: true}\n')
    edit(pipeline, "\nfiles:\n", '\nfiles:\n  all_notes: {path: "{retros}/*.notes", given: true}\n')
    edit(
        pipeline,
        "\nsteps:\n",
        "\nsteps:\n  early: {in: [all_notes], out: [notes]}\n  late: {in: [notes], out: [copy]}\n",
    )
    for step, file in (("early", "notes"), ("late", "copy")):
        code = f"def run(step):\n    step.paths['{file}'].write_text('the same')\n    return 'written'\n"
        write(world.checkout / "steps/harness_retro/steps" / f"{step}.py", code)
    assert [world.doit("late").ok().ran for _ in range(3)] == [["early", "late"], ["early"], []]
    assert listed(world.doit("info", "early").ok(), "file_dep") == [str(world.retros / "copy.notes")]


def test_a_harness_that_has_moved_keeps_its_results(world, done):
    moved = shutil.move(world.harness, world.root / "moved")
    os.chdir(moved)
    assert world.doit("corpus_build").ok().reran == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_file_names_that_cannot_be_printed(world, labelled, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8:strict")
    harness = shutil.copytree(world.harness, world.root / os.fsdecode(b"caf\xe9\x1b[2J"))
    world.doit(harness / DRAFT, harness=harness).ok()
    assert world.doit("draft", harness=harness).ok().reran == []
    info = world.doit("info", "draft", harness=harness).ok()
    assert listed(info, "targets") == [f"{world.root}/caf\\udce9/{DRAFT}"]


def test_state_with_no_file_dependencies_as_the_first_release_left_it(world, done):
    with closing(sqlite3.connect(world.work / "doit.sqlite3")) as database, database:
        kept = (
            "'_values_:', json_extract(task_data, '$.\"_values_:\"'), 'checker:', 'MD5Checker', 'deps:', json_array()"
        )
        database.execute(f"update doit set task_data = json_object({kept})")
    assert world.doit("retro").ok().reran == []
    world.label({"skip": "no case"})
    assert f"input hook-labels-{SINCE}.json changed" in world.doit("retro").ok().line("labels_check")


def test_a_damaged_row_of_state_only_costs_a_full_run(world, done):
    with closing(sqlite3.connect(world.work / "doit.sqlite3")) as database, database:
        database.execute("update doit set task_data = '[' where task_id = 'metrics'")
    assert "no earlier result" in world.doit("retro").ok().line("metrics")


def test_a_file_that_several_steps_use_is_digested_once(world, done):
    watch = (
        "import sys, doit.doit_cmd\n"
        "def note(event, arguments):\n"
        "    if event == 'open' and str(arguments[0]).endswith('events.jsonl'): print('opened')\n"
        "sys.addaudithook(note)\n"
        "sys.exit(doit.doit_cmd.DoitMain().run(sys.argv[1:]))"
    )
    assert process([sys.executable, "-c", watch, *world.doit_command("retro")[3:]]).ok().out.count("opened") == 1


@pytest.mark.usefixtures("labelled")
class TestAPathAsATarget:
    def test_it_runs_what_its_step_would(self, world):
        by_path = world.doit(world.work / "metrics.json").ok().ran
        world.doit("forget").ok()
        assert by_path == world.doit("metrics").ok().ran
        assert by_path[-1] == "metrics"

    def test_it_names_the_retro(self, world):
        result = world.doit(DRAFT, name=None).ok()
        assert f"Retro {NAME} of" in result.out
        assert result.ran[-1] == "draft"
        assert world.draft.exists()
        assert world.doit(DRAFT, name=None).ok().reran == []

    def test_an_exports_path_names_the_period(self, world):
        result = world.doit("docs/retro/fixtures/hook-blocks-2026-10-30.jsonl", since=None).ok()
        assert result.ran[-1] == "hook_export"
        assert (world.fixtures / "hook-blocks-2026-10-30.jsonl").exists()

    def test_it_starts_where_the_command_was_typed_and_may_go_through_a_link(self, world, monkeypatch):
        (world.root / "link").symlink_to(world.harness)
        monkeypatch.setenv("HOME", str(world.root))
        monkeypatch.chdir(world.fixtures)
        for spelling in (f"../{NAME}.md", f"~/link/{DRAFT}", f"./..//{NAME}.md"):
            assert world.doit(spelling, name=None, harness=world.harness).ok().out.endswith(f"Draft: {world.draft}\n")

    def test_it_goes_with_options_and_other_targets(self, world):
        world.doit("-n", "2", "leftovers", f".retro/{NAME}/metrics.json", DRAFT).ok()
        append(world.work / "metrics.json", " ")
        assert world.doit("-s", f".retro/{NAME}/metrics.json").ok().ran == ["metrics"]

    @pytest.mark.parametrize(
        ("arguments", "variables", "words"),
        [
            (["docs/retro/2026-11-09.md"], {}, ["'2026-11-09'", f"'{NAME}'", "keep one"]),
            ([DRAFT, "docs/retro/2026-11-09.md"], {"name": None}, ["'2026-11-09'", f"'{NAME}'", "keep one"]),
            (["docs/retro/README.md"], {"name": None}, ["docs/retro/README.md", "write a date"]),
            ([f"docs/{NAME}.md"], {}, ["no step writes", f"docs/{NAME}.md", "doit info"]),
            ([f"../other/{DRAFT}"], {}, ["no step writes", "harness="]),
            ([f"docs/retro/fixtures/hook-labels-{SINCE}.json"], {}, ["no step writes"]),
            (["/"], {}, ["no step writes"]),
            (["metrcs"], {}, ["'metrcs'", "did you mean 'metrics'"]),
            (["info", "metrcs"], {"project": None}, ["did you mean 'metrics'"]),
            (["info", DRAFT], {}, ["takes a step", "'draft'"]),
            (["clean", DRAFT], {"project": None}, ["takes a step", "'draft'"]),
            (["--db-file", "mine", "retro"], {}, ["--db-file", "leave it out"]),
        ],
    )
    def test_a_wrong_one_is_refused_in_one_line_before_anything_is_written(self, world, arguments, variables, words):
        world.doit(*arguments, **variables).refused(*words)
        assert os.listdir(world.harness) == ["docs"]
