"""A second retro, or a second copy of one, while the first pull request is open."""

import json

import pytest

from tests.support.world import ALLOW, BLOCK, NAME, SINCE, append, edit, git, rows

BRANCH, DRAFT, LATER = f"retro/{NAME}", f"docs/retro/{NAME}.md", "2026-11-09"


@pytest.fixture(autouse=True)
def first(world, forge, drafted):
    """Published with a finding written by hand, and the checkout is back on main."""
    drafted()
    append(world.draft, "\nWritten by hand.\n")
    world.cli("publish").ok()
    forge.git("switch", "main")
    return forge.tips()[BRANCH]


def draft_another_project(world, name=NAME):
    world.project = "/p/api"
    world.blocks(1, session=world.session("api"))
    world.label(BLOCK)
    world.run(name=name).ok()


def merge_the_first(forge):
    forge.api("PATCH", "/pulls/2", state="closed")
    forge.git("push", "origin", f"{BRANCH}:main")


def test_a_fresh_draft_on_main_never_replaces_the_published_one(world, forge, first):
    world.label(ALLOW)
    world.run().ok()
    for flags in (["--dry-run"], []):
        world.cli("publish", *flags).refused("not made from", f"git switch {BRANCH}")
    assert forge.tips()[BRANCH] == first


def test_a_second_clone_goes_on_only_from_the_retros_branch(world, forge, first):
    clone = world.root / "second"
    forge.git("clone", forge.url, str(clone))
    world.fixtures = clone / "docs" / "retro" / "fixtures"
    world.label(ALLOW)
    world.run("--harness", clone).ok()
    for flags in (["--dry-run"], []):
        world.cli("publish", "--harness", clone, *flags).refused("not here", f"git switch {BRANCH}")
    (clone / "docs").rename(world.root / "aside")
    git(clone, "switch", BRANCH)
    append(clone / DRAFT, "\nFrom the second clone.\n")
    world.cli("publish", "--harness", clone).ok()
    assert (len(forge.issues()), len(forge.pulls())) == (1, 1)
    assert git(clone, "rev-parse", f"{forge.tips()[BRANCH]}^").strip() == first


def test_another_project_of_the_same_day_needs_its_own_name(world, forge, first):
    world.cli("publish", "/p/api", "--name", NAME, "--issue-only").refused("pulls/2", f"--name {NAME}-api")
    draft_another_project(world)
    world.cli("publish").refused("pulls/2", f"--name {NAME}-api")
    append(world.draft, "\nAbout the api.\n")
    for file in world.retros.glob(f"{NAME}.*"):
        file.rename(file.with_name(file.name.replace(NAME, f"{NAME}-api")))
    world.run(name=f"{NAME}-api").ok()
    assert "Also open     #2" in world.cli("publish", "--name", f"{NAME}-api").ok().out
    assert (forge.tips()[BRANCH], len(forge.issues())) == (first, 2)
    assert "About the api." in forge.git("show", f"{forge.tips()[f'{BRANCH}-api']}:docs/retro/{NAME}-api.md")


def test_another_project_does_not_inherit_the_issue_of_its_name(world, forge):
    forge.api("PATCH", "/pulls/2", state="closed")
    assert "#3, opened" in world.cli("publish", "/p/api", "--name", NAME, "--issue-only").ok().out


def test_a_name_that_was_merged_meanwhile(world, forge):
    draft_another_project(world)
    merge_the_first(forge)
    world.cli("publish").refused("has not pulled", f"--name {NAME}-api")
    assert len(forge.issues()) == 1


def test_opening_the_issue_tells_of_open_retros(world):
    said = world.cli("publish", world.project, "--name", NAME, "--issue-only").ok().out
    assert (f"#2, already open from {BRANCH}" in said, "Also open" in said) == (True, False)
    assert "Also open     #2" in world.cli("publish", world.project, "--name", LATER, "--issue-only").ok().out


def test_the_conflict_after_the_first_is_merged_and_the_manuals_way_out(world, forge):
    draft_another_project(world, LATER)
    assert "Conflict" not in world.cli("publish").ok().out
    merge_the_first(forge)
    assert "hook-corpus.jsonl" in world.cli("publish").ok().out.partition("Conflict")[2]
    forge.git("merge", "-X", "theirs", "--no-edit", "origin/main")
    assert world.run(name=LATER).code == 4
    edit(
        world.fixtures / f"hook-labels-{SINCE}.json", '"labels": {', f'"labels": {{"{SINCE}-002": {json.dumps(BLOCK)}, '
    )
    world.run(name=LATER).ok()
    assert "Conflict" not in world.cli("publish").ok().out
    cases = rows(world.fixtures / "hook-corpus.jsonl")
    assert [(case["project"], case["expected"]) for case in cases] == [("/p/repo", "allow"), ("/p/api", "block")]


@pytest.mark.parametrize("line", ["### RT-1 By hand", "- [ ] RT-1 By hand"])
def test_a_number_that_collides_with_one_from_another_clone_and_the_way_out(world, forge, line):
    forge.git("branch", "-D", BRANCH)
    forge.git("branch", "-D", "--remotes", f"origin/{BRANCH}")
    draft_another_project(world, LATER)
    append(draft := world.retros / f"{LATER}.md", f"\n{line}\n")
    assert "Collision" not in world.cli("publish", "--dry-run").ok().out
    for flags in ([], ["--dry-run"]):
        said = world.cli("publish", *flags).ok().out.partition("Collision")[2]
        assert f"the retro {NAME} in origin/{BRANCH} has another RT-1; make this one RT-2" in said
    edit(draft, line, line.replace("RT-1", "RT-2"))
    world.run(name=LATER).ok()
    assert "Collision" not in world.cli("publish").ok().out
