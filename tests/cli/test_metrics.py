import json
import os
import sys

import pytest

from tests.support.world import ALLOW, NAME, SINCE, process, write


def test_metrics_prints_json_alone_and_leaves_nothing_behind(world):
    world.blocks(1)
    result = world.cli("metrics", world.project).ok()
    assert {"schema", "project", "period", "sources", "metrics"} <= json.loads(result.out).keys()
    assert (result.err, os.listdir(world.harness), os.listdir(os.environ["TMPDIR"])) == ("", [], [])


def test_out_takes_the_metrics_and_the_other_flags_choose_what_is_printed(world):
    world.session().prompt("no, not that")
    out = write(world.root / "empty.json", "")
    assert world.cli("metrics", world.project, "--out", out).ok().out == ""
    assert (
        json.loads(world.cli("metrics", world.project, "--out", out, "--corrections").ok().out)[0]["kind"] == "prompt"
    )
    assert "  > no, not that" in world.cli("metrics", world.project, "--corrections", "--markdown").ok().out
    assert (
        json.loads(out.read_text())
        == json.loads(world.cli("metrics", "--from", out).ok().out)
        == world.document(since=None)
    )


def test_out_over_a_kept_file_keeps_what_the_labels_gave_if_the_period_is_the_same(world):
    session = world.blocks(1)
    world.label(ALLOW)
    world.label_corrections({session.prompt("no"): {"kind": "guesses"}})
    world.run().ok()
    kept, path = world.kept(), world.retros / f"{NAME}.metrics.json"
    world.cli("metrics", world.project, "--out", path).ok()
    assert world.kept() == kept
    world.cli("metrics", world.project, "--out", path, "--since", "2026-10-01").ok()
    assert (world.kept()["metrics"]["false_blocks"]["false"], world.kept()["findings"]) == (None, kept["findings"])


@pytest.mark.parametrize("flag", ["--prev", "--out"])
@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"metrics": ', ["bad.json:1:13", "not valid JSON"]),
        ([], ["no 'metrics' object"]),
        ({"metrics": {}, "period": {"since": "soon"}}, ["'period.since'"]),
        ({"metrics": {}, "schema": 3}, ["version 3", "version 1"]),
        ({"metrics": {}, "project": "/p/other"}, ["another project", "project_id"]),
    ],
)
def test_a_bad_metrics_file_is_named_and_left_alone(world, flag, content, words):
    world.session().prompt("one")
    path = write(world.root / "bad.json", content)
    before = path.read_text()
    world.cli("metrics", world.project, "--markdown", flag, path).refused(path, *words)
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["metrics", "/p/repo", "--prev", "missing.json"], ["missing.json", "No such file"]),
        (["metrics", "/p/repo", "--from", "x.json"], ["--from", "PROJECT"]),
        (["metrics", "/p/repo", "--since", "yesterday"], ["--since", "YYYY-MM-DD"]),
        (["metrics", "/p/repo", "--sinse", SINCE], ["--sinse", "--help"]),
        (["run", "/p/repo", "--step", "polish"], ["polish", "draft"]),
        (["hooks"], ["COMMAND", "hooks --help"]),
        ([], ["COMMAND", "--help"]),
    ],
)
def test_a_bad_argument_is_exit_code_3_and_one_sentence(world, arguments, words):
    world.cli(*arguments).refused(*words)


def test_output_is_utf8_in_any_locale(world):
    world.session().prompt("нет")
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "harness_retro", "metrics", world.project, "--corrections"]
    assert json.loads(process(command, env=environment, encoding="utf-8").ok().out)[0]["text"] == "нет"


def test_out_does_not_shrink_a_retros_own_file_but_overwrites_any_other(world):
    world.session().prompt("one")
    world.session("theirs", cwd="/q/clone").prompt("two")
    world.run("--also", "/q/clone").ok()
    kept, other = world.retros / f"{NAME}.metrics.json", world.root / "other.json"
    before = kept.read_bytes()
    world.cli("metrics", world.project, "--out", kept).refused(kept, "1 session", "--also")
    assert kept.read_bytes() == before
    world.cli("metrics", world.project, "--also", "/q/clone", "--out", kept).ok()
    world.cli("metrics", world.project, "--also", "/q/clone", "--since", "2026-11-01", "--out", other).ok()
    world.cli("metrics", world.project, "--out", other).ok()
    assert json.loads(other.read_text())["sources"]["sessions"] == 1
