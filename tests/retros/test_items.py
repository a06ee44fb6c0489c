"""A finding's backlog item, when the owner deletes it or renumbers the finding."""

import re

import pytest

from harness_retro.bridge.backlog import read_backlog
from harness_retro.redaction.redactor import Redactor
from tests.support.world import ALLOW, BLOCK, NAME, edit, section, table_row


def retro(world, month, prompt="reread CLAUDE.md"):
    for number in range(3):
        world.session(f"s{month}-{number}", start=f"2026-{month:02}-02T10:00").prompt(prompt)
    world.run("--until", f"2026-{month:02}-27", since=f"2026-{month:02}-01", name=f"2026-{month:02}-28").ok()
    return world.retros / f"2026-{month:02}-28.md"


def items(draft):
    return re.findall(r"^- \[.\] (RT-\d+)", draft.read_text(), re.M)


def headings(draft):
    return re.findall(r"^### (RT-\d+)", draft.read_text(), re.M)


def delete_items(draft):
    assert items(draft)
    draft.write_text(re.sub(r"(?m)^- \[ \] RT-.*\n", "", draft.read_text()))


@pytest.mark.parametrize("deleted_in", [1, 2])
@pytest.mark.parametrize("third_month", ["reread CLAUDE.md", "hello"])
def test_a_deleted_item_stays_gone_and_its_finding_keeps_its_number(world, deleted_in, third_month):
    for month in range(1, deleted_in + 1):
        draft = retro(world, month)
    delete_items(draft)
    for month in range(deleted_in + 1, 5):
        draft = retro(world, month, third_month if month == 3 else "reread CLAUDE.md")
        assert items(draft) == headings(draft) == []
    assert world.kept(draft.stem)["findings"] == [{"id": "RT-1", "key": "rereads", "open_since": "2026-01-28"}]
    assert world.kept(draft.stem)["verdicts"] == []


def test_trouble_that_was_ticked_off_long_ago_is_raised_anew(world):
    retro(world, 1)
    edit(retro(world, 2), "- [ ] RT-1", "- [x] RT-1")
    retro(world, 3, "hello")
    assert items(draft := retro(world, 4)) == headings(draft) == ["RT-2"]


def test_the_next_retro_and_the_bridge_follow_a_renumbered_heading_with_no_rerun_between(world):
    edit(first := retro(world, 1), "### RT-1 ", "### RT-7 ")
    assert [(it.id, it.finding) for it in read_backlog(first, [first], Redactor([])).items] == [("RT-7", "rereads")]
    assert items(second := retro(world, 2)) == ["RT-7"]
    assert [it["id"] for it in world.kept(retro(world, 3).stem)["verdicts"]] == ["RT-7"]
    assert headings(second) == []


def test_an_item_that_was_carried_over_already_follows_too(world):
    first, second = retro(world, 1), retro(world, 2)
    edit(second, "- [ ] RT-1", "- [~] RT-1")
    edit(first, "### RT-1 ", "### RT-7 ")
    world.run(since=None, name=second.stem).ok()
    assert (items(second), "- [~] RT-7" in second.read_text()) == (["RT-7"], True)
    title = re.search(r"### (RT-7 .*) <!--", first.read_text())[1]
    assert table_row(section(second.read_text(), "What worked"), title)[0] == "open"


@pytest.fixture
def two(world):
    """RT-1 is about a.sh and RT-2 about b.sh."""
    session = world.blocks(2, "a.sh")
    world.blocks(1, "b.sh", session)
    world.label(ALLOW, ALLOW, ALLOW)
    world.run().ok()
    assert hooks_by_item(world) == {"RT-1": "a", "RT-2": "b"}


def hooks_by_item(world):
    found = re.findall(r"^- \[.\] (RT-\d+) .*?\b(\w)\.sh", world.draft.read_text(), re.M)
    assert len(found) == len(dict(found))
    return dict(found)


def renumber(world, where, numbers):
    pattern = rf"({where})RT-(\d+)"
    changed = re.sub(pattern, lambda it: f"{it[1]}RT-{numbers.get(int(it[2]), it[2])}", world.draft.read_text())
    world.draft.write_text(changed)


HEADINGS, MARKERS, ITEMS = "### ", "retro:", r"\] "


@pytest.mark.usefixtures("two")
@pytest.mark.parametrize(
    ("where", "numbers", "is_reworded"),
    [
        (HEADINGS, {1: 7}, False),
        (HEADINGS, {1: 7}, True),
        (HEADINGS, {1: 2, 2: 3}, True),
        (HEADINGS, {1: 2, 2: 1}, False),
        (f"{HEADINGS}|{MARKERS}", {1: 7}, False),
        (f"{HEADINGS}|{ITEMS}", {1: 2, 2: 3}, True),
        (f"{HEADINGS}|{ITEMS}", {1: 2, 2: 1}, True),
    ],
)
def test_each_item_ends_with_its_findings_number_whatever_else_the_owner_changed(world, where, numbers, is_reworded):
    if is_reworded:
        world.draft.write_text(world.draft.read_text().replace(" pass the calls", " pass, by Friday, the calls"))
    renumber(world, where, numbers)
    for _ in range(2):
        world.run().ok()
        assert hooks_by_item(world) == {f"RT-{numbers.get(1, 1)}": "a", f"RT-{numbers.get(2, 2)}": "b"}
    assert world.draft.read_text().count("by Friday") == 2 * is_reworded
    assert "no longer support" not in world.draft.read_text()


@pytest.mark.usefixtures("two")
def test_an_item_follows_a_second_time_and_keeps_its_tick_and_notes(world):
    edit(world.draft, "- [ ] RT-1 ", "- [x] **RT-1** Like RT-2: ")
    for numbers in ({1: 7}, {7: 9}):
        renumber(world, HEADINGS, numbers)
        world.run().ok()
    assert "- [x] **RT-9** Like RT-2: Let a.sh" in world.draft.read_text()


@pytest.mark.usefixtures("two")
def test_a_number_that_the_owner_gave_to_an_item_alone_stays(world):
    renumber(world, ITEMS, {1: 7})
    world.run().ok()
    assert hooks_by_item(world) == {"RT-7": "a", "RT-2": "b"}


def test_a_new_finding_never_gets_the_number_of_a_deleted_one_though_the_metrics_are_gone(world):
    world.blocks(1, "b.sh", world.blocks(1, "a.sh"))
    world.label(ALLOW, BLOCK)
    world.run().ok()
    delete_items(world.draft)
    world.draft.write_text(re.sub(r"(?s)### RT-1 .*<!-- /retro:RT-1 -->", "", world.draft.read_text()))
    (world.retros / f"{NAME}.metrics.json").unlink()
    world.label(BLOCK, ALLOW)
    world.run().ok()
    assert hooks_by_item(world) == {"RT-2": "b"}


@pytest.mark.usefixtures("two")
def test_a_heading_put_between_a_finding_and_its_evidence_takes_no_item_from_it(world):
    edit(world.draft, "<!-- retro:RT-1 -->", "### RT-9 Mine <!-- key: mine -->\n<!-- retro:RT-1 -->")
    world.run().ok()
    assert hooks_by_item(world) == {"RT-1": "a", "RT-2": "b"}
