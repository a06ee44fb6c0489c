import pytest

from harness_retro.core.errors import BadInputError
from harness_retro.engine.graph import load_graph
from tests.support.world import CHECKOUT, STEPS, edit, write


def test_edges_follow_from_inputs_and_outputs():
    needs = load_graph().needs
    assert list(needs) == STEPS
    assert (needs["discover"], needs["metrics"]) == ([], ["discover", "slice", "check_counts"])
    assert (needs["hook_replay"], needs["corpus_build"]) == (["corpus_build"], ["labels_check"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "in: [sessions, stored]",
            "in: [sessions, corrections]",
            "cycle, (slice|corrections) -> .* -> (slice|corrections)",
        ),
        (
            "in: [sessions, stored]",
            "in: [sesions]",
            "step 'slice' needs 'sesions', which nothing produces; did you mean",
        ),
        ("out: [metrics, gaps,", "out: [metrics,", "needs 'gaps', which nothing produces"),
        ("out: [corrections,", "out: [events, corrections,", "both 'slice' and 'corrections' produce 'events'"),
        ("{work}/gaps.json", "{work}/events.jsonl", "both 'slice' and 'metrics' produce 'gaps'"),
        ("steps:\n", "steps:\n  polish: {in: [draft]}\n", "step 'polish' has no module"),
        ("rules: [findings,", "rules: [finding,", "step 'summary' names the unknown rule 'finding'"),
        ("params: [project, fetch]", "params: [project, from]", "unknown parameter 'from'"),
        ("    always: true", "    allways: true", "step 'discover' has the unknown key 'allways'"),
        ("in: [sessions, stored]", "in: sessions", "step 'slice': write 'in' as a list"),
        ("{work}/gaps.json", "{wrok}/gaps.json", "file 'gaps' uses {wrok}"),
        ("steps:\n", "steps:\n  slice: {}\n", r"pipeline.yaml:\d+: the key 'slice' stands twice"),
    ],
)
def test_a_faulty_pipeline_is_refused_by_name(tmp_path, old, new, message):
    source = write(tmp_path / "pipeline.yaml", (CHECKOUT / "pipeline.yaml").read_text())
    edit(source, old, new)
    with pytest.raises(BadInputError, match=message):
        load_graph(source)


def test_doit_refuses_a_faulty_pipeline_without_a_traceback(world):
    edit(world.own_checkout() / "pipeline.yaml", "in: [sessions, stored]", "in: [sessions, metrics]")
    world.doit("list", project=None).refused("cycle", "slice", "metrics")


def test_a_new_step_is_a_module_and_a_key_and_a_bug_in_it_is_exit_code_2(world):
    checkout = world.own_checkout()
    world.session().prompt("one")
    edit(checkout / "pipeline.yaml", "files:\n", 'files:\n  note: {path: "{work}/note.txt"}\n')
    edit(checkout / "pipeline.yaml", "steps:\n", "steps:\n  note: {in: [metrics], out: [note]}\n")
    source = 'def run(step):\n    step.paths["note"].write_text(step.paths["metrics"].name)\n    return "noted"\n'
    module = write(checkout / "steps" / "harness_retro" / "steps" / "note.py", source)
    assert world.doit("note").ok().ran == ["discover", "slice", "checks", "check_counts", "metrics", "note"]
    assert (world.work / "note.txt").read_text() == "metrics.json"

    edit(module, '"metrics"', '"undeclared"')
    crashed = world.doit("note")
    assert crashed.code == 2
    assert "KeyError: 'undeclared'" in crashed.err
