"""Two retros that were drafted apart have one number for two items. The issue stays with the one pushed first."""

import itertools

import pytest

from harness_retro.bridge.keys import jira_keys
from tests.support.bridge.drafts import LATER, VERDICT, pushed, retro
from tests.support.bridge.parts import carry_out, home, user_settings
from tests.support.world import NAME, edit, git, write

LAST = "2026-11-22"
FIRST, SECOND = "RT-4 Mend the hook, due 2026-12-01", "RT-4 Trim the memory"
KEY = {"key": "AURORA-4"}
CLOSED = ("ensure_status", {"status": "Done", **KEY})
ON_RT_4 = [VERDICT | {"id": "RT-4"}]
# What stands above an item: a rule's finding, a heading by hand, or nothing.
HEADINGS = {"rule": "### RT-4 {0} <!-- key: {0} -->\nOf the {0}.\n", "hand": "### RT-4 {0}\nOf the {0}.\n", "bare": ""}
KINDS = list(itertools.product(HEADINGS, repeat=2))
ORDERS = [(NAME, LATER), (LATER, NAME)]


def retitled(title):
    return [("ensure_fields", {"summary": title, **KEY})]


class Branches:
    def __init__(self, world):
        self.world, self.folder = world, world.harness
        user_settings("jira: {project: AURORA}")
        write(self.folder / "CLAUDE.md", "Be brief.")
        git(self.folder, "init", "--initial-branch", "main")
        self.commit()

    def commit(self):
        git(self.folder, "add", ".")
        git(self.folder, "commit", "--allow-empty", "-m", "Save")

    def switch(self, branch):
        self.commit()
        git(self.folder, "switch", branch)

    def draft(self, branch, name, item, kind):
        git(self.folder, "switch", "--create", branch, "main")
        path = retro(self.folder, f"- [ ] {item}", name, HEADINGS[kind].format(branch))
        self.commit()
        return path

    def two(self, kinds=("hand", "hand"), names=(NAME, LATER)):
        """The first is pushed, and the second is checked out."""
        first = self.draft("first", names[0], FIRST, kinds[0])
        assert len(pushed(self.world)) == 1
        return first, self.draft("second", names[1], SECOND, kinds[1])

    def merge(self, *flags):
        self.switch("main")
        for branch in ("first", "second"):
            git(self.folder, "merge", "--no-edit", *flags, branch)
            self.commit()

    def is_left_out(self, *flags):
        said = self.world.cli("bridge", "push", *flags).ok().err
        return "RT-4 is left out" in said and carry_out() == []


@pytest.fixture
def branches(world):
    return Branches(world)


@pytest.mark.parametrize("names", [*ORDERS, (NAME, NAME)])
@pytest.mark.parametrize("kinds", KINDS, ids="-".join)
def test_the_second_stays_out_through_its_whole_life_and_the_first_lives_on(world, branches, kinds, names):
    first, second = branches.two(kinds, names)
    assert (branches.is_left_out(), jira_keys(home(), world.harness)) == (True, {})
    edit(second, "the memory", "it")
    assert branches.is_left_out()
    last = retro(world.harness, "- [ ] RT-4 Trim it", LAST, "", verdicts=ON_RT_4)
    assert branches.is_left_out()
    edit(last, "[ ] RT-4 Trim it", "[x] RT-4 Trimmed")
    assert branches.is_left_out()
    retro(world.harness, "", "2026-11-29", "", verdicts=ON_RT_4)
    assert branches.is_left_out()

    branches.switch("first")
    edit(first, "Mend", "Rewrite")
    assert (pushed(world), jira_keys(home(), world.harness)) == (
        retitled("RT-4 Rewrite the hook"),
        {"RT-4": "AURORA-4"},
    )
    retro(world.harness, "- [x] RT-4 Rewritten, due 2026-12-01", "2026-11-23", "", verdicts=ON_RT_4)
    assert [kind for kind, _ in pushed(world)] == ["ensure_fields", "ensure_comment", "ensure_status"]


def test_the_warning_names_the_line_the_other_item_and_the_cure(world, branches):
    _, second = branches.two()
    assert world.cli("bridge", "push").ok().err == (
        f"warning: {second}:10: RT-4 is left out: the retro {NAME} pushed another item under that number "
        "(“RT-4 Mend the hook”, AURORA-4). Give this one an unused number in every draft that has it, and push again. "
        "If it is the same item, push it once with that title, and then change it.\n"
    )


@pytest.mark.parametrize("was_pushed_before", [True, False])
@pytest.mark.parametrize("names", ORDERS)
@pytest.mark.parametrize("kinds", [("rule", "hand"), ("hand", "rule"), ("bare", "bare")], ids="-".join)
def test_they_stay_apart_once_both_are_merged(world, branches, kinds, names, was_pushed_before):
    first, second = branches.two(kinds, names)
    assert not was_pushed_before or branches.is_left_out()
    branches.merge()
    edit(second, "[ ]", "[x]")
    assert branches.is_left_out("--name", names[1])
    retro(world.harness, f"- [ ] {SECOND}", LAST, "", verdicts=ON_RT_4)
    assert branches.is_left_out()
    edit(first, "[ ]", "[x]")
    assert pushed(world) == [CLOSED]


def test_after_a_squash_merge_the_stamp_tells_an_item_by_hand_from_one_that_was_carried(world, branches):
    _, second = branches.two(("bare", "bare"))
    edit(second, "# Retro\n", "# Retro\n<!-- retro-draft schema=1 lang=en delivered=RT-3 prose=edited -->\n")
    branches.merge("--squash")
    assert branches.is_left_out("--dry-run")
    edit(second, "delivered=RT-3", "delivered=RT-3,RT-4")
    assert pushed(world)[:1] == retitled(SECOND)


def test_a_verdict_is_left_out_if_the_older_heading_is_the_other_findings(world, branches):
    branches.two(names=(LATER, NAME))
    branches.merge()
    retro(world.harness, f"- [ ] {FIRST}", LAST, "", verdicts=ON_RT_4)
    assert ("the verdict on RT-4 is left out" in world.cli("bridge", "push").ok().err, carry_out()) == (True, [])


def test_in_a_draft_that_carries_both_each_checkbox_goes_its_own_way(world, branches):
    branches.two()
    assert branches.is_left_out()
    branches.merge()
    last = retro(world.harness, f"- [ ] {SECOND}, due 2026-11-25\n- [ ] {FIRST}", LAST, "")
    assert branches.is_left_out()
    edit(last, "Trim", "Cut")
    assert branches.is_left_out()
    edit(last, "[ ] RT-4 Mend", "[x] RT-4 Rewrite")
    assert pushed(world) == [*retitled("RT-4 Rewrite the hook"), CLOSED]


def test_if_both_are_merged_before_any_push_the_issue_has_only_its_own_findings_text(world, branches):
    branches.draft("first", NAME, FIRST, "rule")
    branches.draft("second", LATER, SECOND, "hand")
    branches.merge()
    [(_, params)] = pushed(world)
    assert ("Of the second." in params["description"], "first" in params["description"]) == (True, False)
    assert branches.is_left_out("--name", NAME)


@pytest.mark.parametrize("is_merged", [True, False])
@pytest.mark.parametrize("kind", HEADINGS)
def test_a_new_number_is_the_cure(world, branches, kind, is_merged):
    first, second = branches.two(("hand", kind))
    assert branches.is_left_out()
    if is_merged:
        branches.merge()
    second.write_text(second.read_text().replace("RT-4", "RT-9"))
    assert world.cli("bridge", "push").ok().err == ""
    assert [params["summary"] for _, params in carry_out()] == ["RT-9 Trim the memory"]
    assert jira_keys(home(), world.harness) == {"RT-4": "AURORA-4", "RT-9": "AURORA-9"}
    branches.merge()
    # A draft that was made before the cure still carries the old number.
    retro(world.harness, f"- [x] {SECOND}", LAST, "")
    assert branches.is_left_out()
    edit(first, "[ ]", "[x]")
    assert pushed(world) == [CLOSED]


def rename(draft, name):
    draft.with_suffix(".metrics.json").rename(draft.with_name(f"{name}.metrics.json"))
    return draft.rename(draft.with_name(f"{name}.md"))


@pytest.mark.parametrize("name", ["2026-11-07", LATER])
@pytest.mark.parametrize("kind", HEADINGS)
def test_a_renamed_retro_keeps_its_issue(world, branches, kind, name):
    draft = branches.draft("first", NAME, FIRST, kind)
    pushed(world)
    edit(draft := rename(draft, name), "12-01", "12-02")
    assert pushed(world) == [("ensure_fields", {"duedate": "2026-12-02", **KEY})]
    edit(draft, "[ ] RT-4 Mend", "[x] RT-4 Rewrite")
    assert pushed(world) == [*retitled("RT-4 Rewrite the hook"), CLOSED]


def test_a_renamed_retro_does_not_repeat_its_verdict(world, branches):
    branches.draft("first", NAME, FIRST, "rule")
    later = retro(world.harness, f"- [ ] {FIRST}", LATER, "", verdicts=ON_RT_4)
    assert [kind for kind, _ in pushed(world)] == ["ensure_issue", "ensure_comment"]
    rename(later, f"{LATER}-shop")
    assert (pushed(world), pushed(world)) == ([], [])
    retro(world.harness, f"- [ ] {FIRST}", LAST, "", verdicts=[ON_RT_4[0] | {"now": 0.1}])
    assert [kind for kind, _ in pushed(world)] == ["ensure_comment"]


def test_an_item_that_changed_past_recognition_comes_back_by_its_old_title_as_the_warning_says(world, branches):
    draft = branches.draft("first", NAME, FIRST, "bare")
    pushed(world)
    edit(draft := rename(draft, LATER), "Mend", "Rewrite")
    assert branches.is_left_out()
    edit(draft, "Rewrite", "Mend")
    assert (world.cli("bridge", "push").ok().err, carry_out()) == ("", [])
    edit(draft, "Mend", "Rewrite")
    assert pushed(world) == retitled("RT-4 Rewrite the hook")


def test_an_item_is_retitled_wherever_its_retro_has_gone(world, branches):
    draft = retro(world.harness, f"- [ ] {FIRST}", findings="")
    pushed(world)
    clone = world.root / "clone"
    moves = [
        (world.harness, ["switch", "--create", "first"]),
        (world.harness, ["switch", "main"], ["merge", "--squash", "first"], ["commit", "-m", "Squash"]),
        (clone, ["clone", ".", str(clone)]),
    ]
    for count, (folder, *steps) in enumerate(moves, start=1):
        for step in steps:
            git(world.harness, *step)
        edit(folder / draft.relative_to(world.harness), "hook", "hook!")
        assert pushed(world, "--harness", folder) == retitled(f"RT-4 Mend the hook{'!' * count}")
        branches.commit()


def test_two_worktrees_with_uncommitted_retros_of_one_name_are_told_apart(world, branches):
    git(world.harness, "worktree", "add", str(other := world.root / "other"))
    first = retro(world.harness, f"- [ ] {FIRST}", findings="")
    pushed(world)
    retro(other, f"- [x] {SECOND}", findings="")
    assert branches.is_left_out("--harness", other)
    edit(first, "Mend", "Rewrite")
    assert pushed(world) == retitled("RT-4 Rewrite the hook")
    edit(other / first.relative_to(world.harness), "Trim", "Cut")
    assert branches.is_left_out("--harness", other)


def test_a_namesake_is_known_after_the_first_ones_branch_was_renamed(world, branches):
    branches.two(names=(NAME, NAME))
    git(world.harness, "branch", "--move", "first", "renamed")
    assert branches.is_left_out()


def test_a_reviewers_rewording_keeps_the_issue_through_a_squash_merge(world, branches):
    draft = branches.draft("first", NAME, FIRST, "bare")
    pushed(world)
    git(world.harness, "switch", "--create", "reviewed")
    edit(draft, "the hook", "the guard hook")
    branches.switch("main")
    git(world.harness, "merge", "--squash", "reviewed")
    branches.commit()
    assert pushed(world) == retitled("RT-4 Mend the guard hook")


def test_closing_a_gap_in_the_numbers_takes_no_other_items_issue(world, branches):
    draft = retro(world.harness, f"- [ ] {FIRST}\n- [ ] RT-5 Trim the memory", findings="")
    pushed(world)
    retro(world.harness, f"- [x] {SECOND}", findings="")
    for _ in range(2):
        said = world.cli("bridge", "push").ok().err
        assert ("RT-4 is left out: it was pushed as RT-5" in said, carry_out()) == (True, [])
    edit(draft, "RT-4", "RT-5")
    assert pushed(world) == [("ensure_status", {"status": "Done", "key": "AURORA-5"})]


def test_an_item_may_take_the_words_of_one_that_keeps_them(world, branches):
    draft = retro(world.harness, "- [ ] RT-4 Mend the hook\n- [ ] RT-5 Not needed", findings="")
    pushed(world)
    edit(draft, "Mend the hook", "Not needed")
    assert pushed(world) == retitled("RT-4 Not needed")


def drafted(world, name, item=""):
    """By a real run, with an item by hand."""
    world.session(name, f"{name}T10:00").prompt("Add a cart")
    world.run(since=name, name=name).ok()
    draft = world.retros / f"{name}.md"
    if item:
        edit(draft, "<!-- /retro:backlog -->\n", f"<!-- /retro:backlog -->\n\n- [ ] {item}\n")
    return draft


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_a_rerun_after_the_first_was_merged_in_does_not_take_the_second_for_it(world, branches, how):
    git(world.harness, "switch", "--create", "first")
    drafted(world, NAME, FIRST)
    pushed(world)
    branches.switch("main")
    git(world.harness, "switch", "--create", "second")
    second = drafted(world, LATER, SECOND)
    branches.commit()
    git(world.harness, how, "first")
    assert "an earlier retro's RT-4 is not carried over" in world.run(since=LATER, name=LATER).ok().err
    edit(second, "[ ] RT-4", "[x] RT-4")
    assert branches.is_left_out()

    edit(second, "[x] RT-4", "[ ] RT-9")
    assert "not carried over" not in world.run(since=LATER, name=LATER).ok().err
    assert f"- [ ] {FIRST}" in second.read_text()
    assert [params["summary"] for _, params in pushed(world)] == ["RT-9 Trim the memory"]


def test_an_item_that_was_typed_into_both_drafts_is_one_item(world, branches):
    first, second = drafted(world, NAME), drafted(world, LATER, "RT-4 Mend the hook")
    edit(first, "<!-- /retro:backlog -->\n", f"<!-- /retro:backlog -->\n\n- [ ] {FIRST}\n")
    pushed(world, "--name", NAME)
    assert "not carried over" not in world.run(since=LATER, name=LATER).ok().err
    edit(second, "[ ] RT-4", "[x] RT-4")
    assert (second.read_text().count("] RT-4"), pushed(world)[-1]) == (1, CLOSED)


def test_a_carried_item_is_reworded_in_a_retro_that_was_committed_without_the_earlier_one(world, branches):
    drafted(world, NAME, FIRST)
    pushed(world)
    edit(later := drafted(world, LATER), "RT-4 Mend", "RT-4 Urgent: mend")
    git(world.harness, "add", str(later))
    git(world.harness, "commit", "-m", "The later one")
    assert pushed(world) == retitled("RT-4 Urgent: mend the hook")


def test_a_carried_item_is_retitled_and_gets_a_heading_in_one_edit(world, branches):
    drafted(world, NAME, FIRST)
    pushed(world)
    edit(later := drafted(world, LATER), "RT-4 Mend", "RT-4 Rewrite")
    edit(later, "## Backlog", "### RT-4 The hook\nWatch: `metrics.owner_denials` down\n\n## Backlog")
    assert pushed(world) == retitled("RT-4 Rewrite the hook")


def test_an_item_by_hand_keeps_its_issue_through_real_runs(world):
    user_settings("jira: {project: AURORA}")
    world.session().prompt("Add a cart")
    world.run().ok()
    edit(world.draft, "<!-- /retro:backlog -->\n", f"<!-- /retro:backlog -->\n\n- [ ] {FIRST}\n")
    assert len(pushed(world)) == 1
    world.run().ok()
    edit(world.draft, "Mend", "Rewrite")
    assert pushed(world) == retitled("RT-4 Rewrite the hook")
    world.session("s2", "2026-11-10T10:00").prompt("Add a basket")
    world.run(since="2026-11-09", name=LATER).ok()
    edit(world.retros / f"{LATER}.md", "[ ] RT-4 Rewrite", "[x] RT-4 Replace")
    assert pushed(world) == [*retitled("RT-4 Replace the hook"), CLOSED]


@pytest.mark.parametrize("names", ORDERS)
def test_one_finding_of_two_open_retros_is_one_issue_whose_fields_follow_the_first(world, branches, names):
    def draft(branch, name, item):
        git(branches.folder, "switch", "--create", branch, "main")
        path = retro(branches.folder, f"- [ ] {item}", name)
        branches.commit()
        return path

    first = draft("first", names[0], "RT-1 Let git log pass, due 2026-12-01")
    assert len(pushed(world)) == 1
    second = draft("second", names[1], "RT-1 Let it pass")
    assert (world.cli("bridge", "push").ok().err, carry_out()) == ("", [])
    branches.merge()
    edit(second, "Let it pass", "Let it pass, due 2026-12-24")
    assert f"from the retro {names[0]}" in world.cli("bridge", "push", "--name", names[1]).ok().err
    edit(first, "2026-12-01", "2026-12-02")
    assert pushed(world, "--name", names[0]) == [("ensure_fields", {"duedate": "2026-12-02", "key": "AURORA-1"})]
