"""`hooks test`, and the false-block metric."""

from xml.etree import ElementTree

import pytest

from tests.support.world import ALLOW, BLOCK, SINCE, edit, folded, section, table_row

KNOWN = ALLOW | {"known": "RT-21"}
STATES = ("fixed", "still_false", "unacknowledged")


def test_what_differs_is_printed_and_fails_unless_it_is_known(rig):
    hook = rig.hook("echo 'BLOCKED: \x1b[2Jnot here' >&2; exit 2")
    rig.case(known="RT-21")
    assert "known (RT-21)" in rig.test().ok().out
    rig.case("git diff")
    result = rig.test()
    assert result.code == 1
    assert result.out.split("\n\n")[1:] == [
        f"{SINCE}-002  FAILED\n  hook      guard.sh\n  call      Bash: git diff\n  expected  allow\n  got       block\n"
        "  why       as it should be\n  today     guard.sh: BLOCKED: not here",
        "left out: the user's settings (~/.claude/settings.json is not here)\n"
        "2 cases: 0 as expected, 1 known to differ, 1 failed\n",
    ]
    edit(hook, "exit 2", "exit 0")
    assert f"{SINCE}-001  now passes; remove its 'known'" in rig.test().ok().out


def test_junit(world, rig):
    rig.hook("case $(cat) in *push*) exit 2;; *crash*) exit 1;; esac")
    for call, known in (("ls", None), ("push <&\0>", None), ("crash", None), ("push", "RT-1")):
        rig.case(call, known=known)
    assert rig.test("--junit", world.root / "out/report.xml").code == 1
    [suite] = ElementTree.parse(world.root / "out/report.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert [[part.tag for part in case] for case in suite] == [[], ["failure"], ["error"], ["skipped"]]


def test_no_cases_pass_but_cases_without_hooks_or_a_mistyped_harness_do_not(world, rig):
    assert "No cases yet" in world.cli("hooks", "test").ok().out
    world.cli("hooks", "test", "--harness", "typo").refused("typo", "does not exist")
    rig.case()
    rig.test().refused("no hook settings", "hooks.settings")


def test_a_corpus_that_lags_behind_its_labels_is_pointed_out(world, rig):
    rig.hook("exit 0")
    rig.case()
    assert rig.test().ok().err == ""
    rig.case()
    assert "hooks build" in world.cli("hooks", "test").ok().err


def test_three_false_of_four_two_fixed_and_one_still_false(world, rig):
    hook = rig.hook("case $(cat) in *'log -3'* | *'log -4'*) exit 2;; esac")
    world.blocks(4)
    world.label(ALLOW, ALLOW, KNOWN, BLOCK)
    world.run().ok()
    figures = {"blocks": 4, "false": 3, "share": 0.75, "fixed": 2, "still_false": 1, "unacknowledged": 0}
    assert world.kept()["metrics"]["false_blocks"] == figures | {"by_hook": {"guard.sh": figures}}
    assert table_row(world.draft.read_text(), "`guard.sh`") == ["4", "3", "75%", "2", "1", "0"]

    edit(hook, "log -3", "log -1")
    world.run().ok()
    assert [world.kept()["metrics"]["false_blocks"][state] for state in STATES] == [2, 0, 1]
    draft = world.draft.read_text()
    assert table_row(draft, f"`{SINCE}-001`") == ["`Bash: git log -1`", "`allow`", "`block`", "—"]
    assert f"remove `known` from their labels: `{SINCE}-003`" in draft
    assert f"(case `{SINCE}-001`, unacknowledged)" in section(draft, "Findings")


def test_a_crash_is_no_fix_and_cases_of_other_periods_are_not_counted(world, rig):
    rig.hook("exit 1")
    world.blocks(2)
    world.label(ALLOW, KNOWN)
    world.run().ok()
    assert [world.kept()["metrics"]["false_blocks"][state] for state in STATES] == [0, 1, 1]
    world.session("later", start="2026-11-10T10:00").prompt("go")
    world.run(since="2026-11-08", name="2026-11-15").ok()
    assert [world.kept("2026-11-15")["metrics"]["false_blocks"][state] for state in STATES] == [0, 0, 0]
    assert "today's hooks get 2 wrong" in (world.retros / "2026-11-15.md").read_text()


def test_without_hook_settings_the_draft_says_why_there_are_dashes(world):
    world.blocks(1)
    world.label(ALLOW)
    world.run().ok()
    draft = world.draft.read_text()
    assert "False blocks, fixed" in folded(draft, "Not measured")
    assert "no hook settings in `.claude/settings.json`" in section(draft, "What was not measured")


def test_a_recount_keeps_what_the_replay_gave(world, rig):
    rig.hook("exit 0")
    world.blocks(1)
    world.label(ALLOW)
    world.run().ok()
    before = world.kept()
    world.cli("metrics", world.project, "--out", next(world.retros.glob("*.metrics.json"))).ok()
    assert world.kept() == before


@pytest.mark.parametrize("deleted", ["hook-labels-*", "hook-*-*"])
def test_a_corpus_whose_labels_were_all_deleted_is_named_as_outdated(rig, world, deleted):
    rig.hook("exit 0")
    rig.case()
    assert rig.test().ok().err == ""
    for path in world.fixtures.glob(deleted):
        path.unlink()
    assert "is not what the labels now give" in world.cli("hooks", "test").ok().err
