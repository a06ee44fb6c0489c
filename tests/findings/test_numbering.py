"""Numbers are settled once, whatever the owner does to the headings."""

import re

import pytest

from tests.support.world import append, edit, section


def reread(world, month):
    for number in range(3):
        session = world.session(f"s{month}-{number}", start=f"2026-{month}-02T10:00")
        session.prompt("reread CLAUDE.md")
    return session


def headings(world):
    return re.findall(r"^### (RT-\d+) .*<!-- key: (\S+) -->", world.draft.read_text(), re.MULTILINE)


@pytest.fixture
def still_open(world):
    reread(world, "10")
    world.run("--until", "2026-10-09", since="2026-10-01", name="2026-10-10").ok()
    reread(world, "11")
    world.run().ok()
    assert world.kept()["findings"] == [{"id": "RT-1", "key": "rereads", "open_since": "2026-10-10"}]


@pytest.mark.usefixtures("still_open")
@pytest.mark.parametrize("key", ["rereads", "failing-command/x", "no-such-rule"])
def test_the_owners_heading_may_have_any_key_even_that_of_a_finding_that_is_still_open(world, key):
    edit(world.draft, "## Owner's corrections", f"### RT-50 Mine <!-- key: {key} -->\n\n## Owner's corrections")
    result = world.run().ok()
    assert headings(world) == [("RT-50", key)]
    assert {"id": "RT-50", "key": key} in world.kept()["findings"]
    assert ("**RT-1**" in section(world.draft.read_text(), "Findings")) == (key != "rereads")
    assert ("RT-50 Mine" if key == "rereads" else "RT-1 ") in result.out
    assert world.run().ok().reran == []


def test_a_renumbered_heading_reaches_the_metrics_file_at_the_next_run(world):
    reread(world, "11")
    world.run().ok()
    edit(world.draft, "### RT-1 ", "### RT-7 ")
    assert world.run().ok().reran == ["patches", "summary", "compare", "draft", "report"]
    assert world.kept()["findings"] == [{"id": "RT-7", "key": "rereads"}]


def test_a_number_that_the_owner_gave_to_another_key_is_not_shared(world):
    reread(world, "11")
    world.run().ok()
    edit(world.draft, "key: rereads", "key: mine")
    world.run().ok()
    assert headings(world) == [("RT-1", "mine"), ("RT-2", "rereads")]


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_finding_that_lapses_leaves_a_draft_that_the_next_run_agrees_with(world, is_edited):
    reread(world, "11")
    world.run().ok()
    if is_edited:
        append(world.draft, "My note.\n")
    world.settings("findings: {rules: {rereads: {weight: 0}}}")
    world.run().ok()
    assert ("write a heading: `### RT-2" in world.draft.read_text()) == (not is_edited)
    assert world.run().ok().reran == []
