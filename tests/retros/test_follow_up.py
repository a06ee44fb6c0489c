"""What earlier drafts leave to the next retro."""

import pytest

from tests.support.world import append, edit, section, table_row, write


@pytest.fixture
def earlier(world):
    """The draft of a finished retro, for the test to fill in."""
    session = world.session("old", start="2026-10-05T10:00")
    world.label_corrections({session.prompt("no"): {"kind": "guesses"}}, name="2026-10-10")
    world.run("--until", "2026-10-09", since="2026-10-01", name="2026-10-10").ok()
    world.session().prompt("no", uuid="said")
    return world.retros / "2026-10-10.md"


def backlog(world):
    world.run().ok()
    return section(world.draft.read_text(), "Backlog").split("-->")[-1].strip()


def test_open_items_carry_over_in_every_form_that_people_write(world, earlier):
    earlier.write_text(
        "## Бэклог\n1. [ ] RT-2 Numbered\nand wrapped\n* [X] Parent\n  - [ ] Open child\n    its note\n"
        "+ [ ] With a paragraph\n\n  the paragraph\n  - [x] a step\n\nNo part of it.\n"
    )
    assert backlog(world) == (
        "- [ ] RT-2 Numbered\nand wrapped\n- [ ] Open child\n  its note\n"
        "- [ ] With a paragraph\n\n  the paragraph\n  - [x] a step"
    )


def test_a_dated_note_does_not_hide_the_last_retro(world, earlier):
    earlier.write_text("- [ ] RT-1 From the retro\n")
    write(world.retros / "2026-10-10-notes.md", "Some thoughts.\n")
    write(world.retros / "2026-10-20.md", "- [ ] RT-2 From a note\n")
    assert backlog(world) == "- [ ] RT-1 From the retro\n- [ ] RT-2 From a note"


def test_an_item_added_to_the_last_retro_late_arrives_once_and_a_deleted_one_stays_away(world, earlier):
    earlier.write_text("## Backlog\n- [ ] RT-1 Stays\n- [ ] Dropped\n")
    backlog(world)
    edit(world.draft, "- [ ] Dropped\n", "")
    edit(world.draft, "RT-1 Stays", "RT-1 Reworded")
    append(earlier, "- [ ] RT-9 Late\n")
    assert backlog(world) == "- [ ] RT-1 Reworded\n- [ ] RT-9 Late"


def test_a_finding_is_followed_for_as_long_as_its_item_is_in_the_backlog(world, earlier):
    first = "### RT-1 Slow fix\n**Watch:** `metrics.prompts` down\n### RT-2 Closed\n- [ ] RT-1 Fix\n- [x] RT-2 Fix\n"
    write(world.retros / "2026-09-01.md", first)
    earlier.write_text("### RT-3 Typo\nWatch: metrics.promts down\n- [x] RT-1 Fix\n## Decisions\n### RT-3: agreed\n")
    world.run().ok()
    table = section(world.draft.read_text(), "What worked")
    assert table_row(table, "RT-1 Slow fix")[:4] == ["done", "Owner's prompts, per session", *["1.0 (1 in 1)"] * 2]
    assert table_row(table, "RT-3 Typo") == ["—", "`promts`", "—", "—", "too little data: no such metric"]
    assert table.count("| RT-") == 2
