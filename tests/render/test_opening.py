"""A draft opens with what to do, and its table leaves out what says nothing."""

import re

import pytest

from tests.support.world import edit, section, table_row, write

TROUBLES = {
    "gh pr diff 7 --stat": ("unknown flag: --stat", 6),
    "rg total": ("bash: rg: command not found", 5),
    "jq . a.json": ("bash: jq: command not found", 4),
    "yq . a.yaml": ("bash: yq: command not found", 3),
}


def opening(world):
    return world.draft.read_text().split(" -->\n", 2)[2].split("**What was read**")[0]


def first_in(world):
    return re.findall(r"(?m)^\d\. \*\*(RT-\d)", opening(world))


def troubled(sessions):
    for command, (error, count) in TROUBLES.items():
        for session in sessions[:count]:
            session.call("Bash", {"command": command}, f"Exit code 127\n{error}", is_error=True)


@pytest.fixture
def found(retro):
    retro.commit({"CLAUDE.md": "# Rules\n"})
    troubled(retro.sessions(6))
    return list(retro.findings().values())


def test_the_first_three_findings_come_first_with_their_cost_change_and_patch(world, found):
    text = opening(world)
    assert text.startswith(f"**To mend first**\n\n1. **RT-1** {found[0].title}\n   - **Cost:** 6 failed calls.\n")
    assert re.findall(r"(?m)^\d\. \*\*(RT-\d)", text) == ["RT-1", "RT-2", "RT-3"]
    for finding in found[:3]:
        assert re.search(r"\*\*Change:\*\* .*", finding.evidence)[0] in text
        assert (f"`harness-retro apply {finding.number}`" in text) == ("**Patch:**" in finding.evidence)
    assert "`harness-retro apply RT-1`" in text
    assert "with 1 more." in text
    assert "`harness-retro apply RT-1` puts that finding's patch" in world.run().ok().out


def test_it_follows_the_owners_titles_and_deletions(world, found):
    edit(world.draft, f"### RT-1 {found[0].title}", "### RT-1 Old gh")
    write(world.draft, re.sub(r"(?s)### RT-2.*?<!-- /retro:RT-2 -->", "", world.draft.read_text()))
    world.run().ok()
    assert first_in(world) == ["RT-1", "RT-3", "RT-4"]
    assert "1. **RT-1** Old gh\n" in opening(world)
    assert world.run().ok().reran == []


def test_what_is_patched_or_ticked_makes_room(world, found):
    world.cli("apply", "RT-1").ok()
    edit(world.draft, "- [ ] RT-3", "- [x] RT-3")
    assert "Patched or ticked off already: RT-1, RT-3." in world.run().ok().out
    assert first_in(world) == ["RT-2", "RT-4"]
    write(world.draft, world.draft.read_text().replace("- [ ]", "- [x]"))
    world.run().ok()
    assert opening(world).startswith("**Nothing is left to mend.**")


def test_the_verdicts_follow_with_the_figures_of_the_clear_ones(world, retro):
    old, new = retro.sessions(6, first="10-02"), retro.sessions(6)
    for command, sessions, times in (("gh pr diff 7 --stat", old, 3), ("yq . a.yaml", old + new, 2)):
        for session in sessions * times:
            session.call("Bash", {"command": command}, f"Exit code 127\n{TROUBLES[command][0]}", is_error=True)
    for session in new * 3:
        session.call("Bash", {"command": "ls"})
    retro.first()
    world.run().ok()
    first, verdicts = opening(world).split("**Did earlier changes help?**\n\n")
    assert re.search(r"1\. \*\*RT-2\*\* .*`yq`.* \(open since 2026-10-10\)", first)
    improved, unclear = verdicts.strip().split("\n")
    assert improved.startswith("- **RT-1** The agent keeps trying `gh pr diff --stat`")
    assert improved.endswith(": **improved**. Cases, per 1,000 calls: 600 (18 in 30) → 0 (0 in 30).")
    assert unclear == "- Not ticked off, no clear change: RT-2."


def test_with_no_findings_it_says_so(world):
    world.session().prompt("hello")
    world.run().ok()
    assert opening(world).startswith("**Nothing to mend.**")


def test_a_row_is_folded_only_if_it_says_nothing_in_both_periods(world):
    old = world.session("old", start="2026-10-02T10:00")
    old.reply("Working.")
    old.interruption()
    world.run("--until", "2026-10-09", since="2026-10-01", name="2026-10-10").ok()
    world.session().prompt("hello")
    world.run().ok()
    numbers = section(world.draft.read_text(), "Numbers")
    assert table_row(numbers, "Interruptions") == ["0", "1", "-1"]
    assert not re.search(r"\| (0|—) \| (0|—) \| (0|—) \|", numbers)
    assert re.search(r"\n\*\*Zero:\*\* .*Compactions.*\. \*\*Not measured:\*\* .*Stalls.*\.\n", numbers)


def test_a_finding_whose_item_the_owner_deleted_is_not_put_first_again(world, retro):
    troubled(retro.sessions(6, first="10-02"))
    retro.first()
    first = world.retros / "2026-10-10.md"
    write(first, re.sub(r"- \[ \] RT-1 .*\n", "", first.read_text()))
    troubled(retro.sessions(6))
    world.run().ok()
    assert first_in(world) == ["RT-2", "RT-3", "RT-4"]
    write(world.draft, re.sub(r"- \[ \] RT-2 .*\n", "", world.draft.read_text()))
    world.run().ok()
    assert first_in(world) == ["RT-3", "RT-4"]


def test_a_decision_on_an_earlier_finding_is_no_finding_and_an_old_patch_mends_nothing(world, retro):
    retro.commit({"CLAUDE.md": "# Rules\n"})
    troubled(retro.sessions(6, first="10-02"))
    retro.first()
    world.cli("apply", "RT-2").ok()
    troubled(retro.sessions(6))
    world.run().ok()
    before = opening(world)
    assert first_in(world) == ["RT-1", "RT-2", "RT-3"]
    edit(world.draft, "## What was not measured", "### RT-1: agreed\n\n## What was not measured")
    world.run().ok()
    assert opening(world) == before
