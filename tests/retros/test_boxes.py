"""Checkboxes as people type them, in the next retro and in the bridge."""

import pytest

from harness_retro.bridge.backlog import read_backlog
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros import outline
from harness_retro.retros.document import parse
from tests.support.world import section, write

# As typed, and as carried over.
OPEN = {
    **{f"- [{mark}] ": f"- [{mark}] " for mark in ("~", "/", "-", ">", "?", "!", "..", "WIP", "⏳")},
    **dict.fromkeys(["- [] ", "- [  ] ", "- [\xa0] ", "-\xa0[ ]\xa0", "- [\u2009]\u202f", "- [\u200b] "], "- [ ] "),
    **dict.fromkeys(["- [ ]", "-[ ] ", "- [ ]\u200b", "- \\[ \\] ", "- ［\u3000］", "• [ ] ", "- ☐ "], "- [ ] "),
}
TICKED = [f"- [{mark}] " for mark in ("X", "х", "Х", " x", "x ", "✓", "✔\ufe0f", "✅", "Done")] + ["- [x]", "- ☑ "]


def lines(boxes, first=1):
    return [f"{box}RT-{number} Task {number}" for number, box in enumerate(boxes, first)]


@pytest.fixture
def earlier(world):
    return write(world.retros / "2026-10-10.md", "\n".join(["## Backlog", *lines([*OPEN, *TICKED]), "- [~] Mine", ""]))


@pytest.mark.usefixtures("earlier")
def test_all_but_a_tick_is_carried_over_with_its_mark_and_again_by_the_retro_after(world):
    world.session(start="2026-11-09T10:00").prompt("one")
    for name in ("2026-11-08", "2026-11-15"):
        world.run(name=name).ok()
        backlog = section((world.retros / f"{name}.md").read_text(), "Backlog").split("-->")[-1]
        assert backlog.strip().split("\n") == [*lines(OPEN.values()), "- [~] Mine"]


def test_the_bridge_reads_the_same_items_and_closes_only_the_ticked(earlier):
    backlog, numbers = read_backlog(earlier, [earlier], Redactor([])), range(1, len(OPEN) + len(TICKED) + 1)
    assert [item.title for item in backlog.items] == [f"RT-{number} Task {number}" for number in numbers]
    assert backlog.ticked == {f"RT-{number}" for number in numbers[len(OPEN) :]}


@pytest.mark.parametrize(
    "line",
    [
        "- [a](http://x) b",
        "- [x](y) RT-1",
        "- [](y) b",
        "- [a][name] b",
        "- [RT-1](y) b",
        "- [see] this",
        "- [ ]",
        "[ ] a",
    ],
)
def test_a_link_or_a_word_in_brackets_is_no_box(line):
    assert outline.backlog(parse(f"## Backlog\n{line}\n")) == []


@pytest.mark.parametrize("line", ["- [ ] [RT-4](http://x/1) Do", "- [ ][RT-4](y) Do", "- [ ] **[RT-4]** Do"])
def test_an_items_number_may_be_a_link(line):
    assert [item.id for item in outline.backlog(parse(line))] == ["RT-4"]
