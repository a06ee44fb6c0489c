"""The public transcripts in ../shared, where that folder exists."""

import json

import pytest

from tests.support.world import CHECKOUT, NAME, lookup, section

TRANSCRIPTS = CHECKOUT.parent / "shared" / "transcripts"
CASES = json.loads((TRANSCRIPTS / "expected.json").read_text()) if TRANSCRIPTS.exists() else []
pytestmark = pytest.mark.skipif(not CASES, reason="../shared/transcripts is absent")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['project']} {case['since']}")
def test_every_expected_figure_is_met_exactly(world, case):
    world.project = case["project"]
    document = world.document("--claude-dir", TRANSCRIPTS, since=case["since"])
    assert {path: lookup(document, path) for path in case["expected"]} == case["expected"]


def test_two_retros_of_one_project_add_up_to_the_whole_and_are_compared(world):
    whole = CASES[0]
    world.project = whole["project"]
    world.run("--claude-dir", TRANSCRIPTS, "--until", "2026-07-21", since=None, name="2026-07-22").ok()
    world.run("--claude-dir", TRANSCRIPTS, since=None).ok()
    first, second = world.kept("2026-07-22"), world.kept(NAME)
    for path in ("metrics.prompts", "metrics.turns", "metrics.tool_calls.total", "metrics.tokens.cache_read"):
        assert lookup(first, path) + lookup(second, path) == whole["expected"][path]
    assert "| Owner's prompts | 96 | 37 | +59 (+159%) |" in section(world.draft.read_text(), "Numbers")
