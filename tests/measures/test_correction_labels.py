"""Release 0.1.0 listed a stop and its prompt apart, and much that is set aside now. Its labels still count."""

import pytest

from tests.support.world import section

PUSHES, ASKS, SKIP = {"kind": "pushes"}, {"kind": "asks"}, {"skip": "the same as the next"}


def counted(world):
    assert "not counted" not in world.run().ok().err
    return world.kept()["metrics"]["corrections"]


@pytest.mark.parametrize(
    ("of_stop", "of_prompt", "kinds"),
    [
        (PUSHES, None, {"pushes": 1}),
        (None, PUSHES, {"pushes": 1}),
        (PUSHES, PUSHES, {"pushes": 1}),
        (SKIP, PUSHES, {"pushes": 1}),
        (PUSHES, SKIP, {"pushes": 1}),
        (PUSHES, ASKS, {"asks": 1, "pushes": 1}),
        (None, SKIP, {}),
    ],
)
def test_a_label_may_name_the_stop_or_its_prompt(world, of_stop, of_prompt, kinds):
    session = world.session()
    session.reply("Pushing.")
    labels = {session.interruption(): of_stop, session.prompt("no, never push"): of_prompt}
    world.label_corrections({name: label for name, label in labels.items() if label})
    assert counted(world) == {"candidates": 1, "confirmed": int(bool(kinds)), "by_kind": kinds}


def test_a_label_counts_on_a_prompt_that_the_model_sets_aside(world):
    session = world.session()
    session.reply("Here it is.")
    prompt = session.prompt("fix the remaining issues and open a PR")
    session.reply("Now let me create the PR.")
    world.label_corrections({prompt: ASKS})
    assert counted(world) == {"candidates": 0, "confirmed": 1, "by_kind": {"asks": 1}}
    assert "fix the remaining issues" in section(world.draft.read_text(), "Owner's corrections")


def test_a_label_counts_on_a_plan_that_was_accepted(world):
    world.session().denied("ExitPlanMode", {"plan": "Add a cart."})
    world.settings("detector: {plan_tools: []}")
    [denial] = world.candidates()
    world.settings("")
    world.label_corrections({denial["id"]: ASKS})
    assert counted(world) == {"candidates": 0, "confirmed": 1, "by_kind": {"asks": 1}}
