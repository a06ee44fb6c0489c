"""One issue for each RT-n of a harness, from whichever of its checkouts. No remote here is ever contacted."""

import shutil

import pytest

from harness_retro.bridge.database import database_file
from harness_retro.bridge.keys import jira_keys
from tests.support.bridge.drafts import pushed, retro
from tests.support.bridge.parts import home, user_settings
from tests.support.world import git

KEYS = {"RT-1": "AURORA-1"}


@pytest.fixture(autouse=True)
def project():
    user_settings("jira: {project: AURORA}")


def repository(folder, origin=None, harnesses=(".",)):
    for inside in harnesses:
        retro(folder / inside)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", f"Start {folder.name} for {origin}")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def labels(world, harness, *flags):
    return [params["label"] for _, params in pushed(world, "--harness", harness, *flags)]


def clone(source, folder, origin=None, *flags):
    git(folder.parent, "clone", *flags, source.as_uri() if flags else str(source), folder.name)
    if origin:
        git(folder, "remote", "set-url", "origin", origin)
    return folder


@pytest.mark.parametrize("origin", [None, "https://forge.invalid/me/harness.git"])
def test_worktrees_and_clones_are_one_harness(world, origin):
    main, tree = repository(world.harness, origin), world.root / "tree"
    git(main, "worktree", "add", str(tree))
    first = clone(main, world.root / "first")
    checkouts = [main, first, clone(first, world.root / "second"), clone(main, world.root / "thin", None, "--depth=1")]
    assert len(labels(world, tree)) == 1
    assert [jira_keys(home(), checkout) for checkout in checkouts] == [KEYS] * 4
    assert [labels(world, checkout) for checkout in checkouts] == [[]] * 4


@pytest.mark.parametrize(
    "spelling",
    [
        "git@forge.invalid:me/harness",
        "ssh://git@forge.invalid:2222/Me/harness.git/",
        "https://me:pw@forge.invalid/me/harness",
    ],
)
def test_another_machine_gives_the_same_label_for_any_spelling_of_the_origin(world, spelling):
    here = labels(world, repository(world.harness, "https://forge.invalid/me/harness.git"))
    database_file(home()).unlink()
    assert labels(world, clone(world.harness, world.root / "there", spelling)) == here
    assert b":pw" not in database_file(home()).read_bytes()


def test_a_harness_stays_itself_as_it_gains_a_repository_an_origin_and_another(world):
    retro(world.harness)
    assert len(labels(world, world.harness)) == 1
    assert labels(world, repository(world.harness, "git@forge.invalid:me/old")) == []
    git(world.harness, "remote", "set-url", "origin", "git@forge.invalid:me/new")
    assert labels(world, world.harness) == []
    assert labels(world, clone(world.harness, world.root / "fresh", "git@forge.invalid:me/new")) == []


def test_two_harnesses_never_share_an_issue(world):
    both = repository(world.root / "both", "git@forge.invalid:me/both", harnesses=("a", "b"))
    retro(world.root / "plain")
    harnesses = [
        repository(world.root / "one"),
        repository(world.root / "two"),
        world.root / "plain",
        both / "a",
        both / "b",
    ]
    found = []
    for harness in harnesses:
        assert jira_keys(home(), harness) == {}
        found += labels(world, harness)
    shutil.rmtree(harnesses[0])
    found += labels(world, repository(harnesses[0], "git@forge.invalid:me/successor"))
    assert len(set(found)) == 6


@pytest.mark.parametrize("is_same", [True, False])
def test_shared_history_with_another_origin_is_asked_about_once(world, is_same):
    [label] = labels(world, repository(world.harness, "git@forge.invalid:me/harness"))
    own_id, other = label.split("-")[1], clone(world.harness, world.root / "other", "git@forge.invalid:you/harness")
    world.cli("bridge", "push", "--harness", other).refused("or a fork", f"--harness-id {own_id}")
    assert labels(world, other, "--harness-id", own_id if is_same else "fork") == (
        [] if is_same else ["retro-fork-RT-1"]
    )
    assert (labels(world, other), jira_keys(home(), other)) == ([], KEYS)


def test_keys_are_those_that_jira_gave_in_the_order_of_their_numbers(world):
    retro(world.harness, "- [ ] RT-10 Ten\n- [ ] RT-9 Nine")
    world.cli("bridge", "push").ok()
    assert jira_keys(home(), world.harness) == {}
    pushed(world)
    before = {path: path.read_bytes() for path in home().iterdir()}
    assert list(jira_keys(home(), world.harness).items()) == [("RT-9", "AURORA-9"), ("RT-10", "AURORA-10")]
    assert {path: path.read_bytes() for path in home().iterdir()} == before


def test_keys_make_no_file(world):
    assert (jira_keys(world.root / "none", world.harness), (world.root / "none").exists()) == ({}, False)
