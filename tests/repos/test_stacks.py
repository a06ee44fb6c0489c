"""Branches that were started on top of each other, and merged without their commits."""

import itertools

import pytest

from tests.support.world import git

NAMES = ("lower", "upper", "third", "fourth")


def text(**changed):
    """Forty lines, of which `l5="x"` replaces the fifth."""
    return "".join(f"{changed.get(f'l{number}', f'line {number}')}\n" for number in range(40))


def change(repo, file="shared", **lines):
    path = repo.path / file
    kept = {f"l{number}": line for number, line in enumerate(path.read_text().splitlines())} if path.exists() else {}
    repo.commit({file: text(**kept | lines)})


def on(repo, branch, *work, start=None):
    """Each item of `work` is a commit, given as the arguments of `change`."""
    repo.git("switch", *(["-c", branch, start] if start else [branch]))
    for lines in work:
        change(repo, **lines)
    repo.git("switch", "main")


def stack(repo, height=2, file=None):
    """Two commits a branch, in one file for all or in a file of its own."""
    for level, (below, name) in enumerate(itertools.pairwise(("main", *NAMES[:height]))):
        work = ({"file": file or name, f"l{level * 8 + step * 4}": name} for step in range(2))
        on(repo, name, *work, start=below)
    return NAMES[:height]


def land(repo, name, how="squash", since="main", into="main"):
    """As a forge does it: the branch itself stays as it is."""
    repo.git("switch", into)
    if how == "rebase":
        repo.commit()
        repo.git("cherry-pick", f"{since}..{name}")
    else:
        whole = repo.git("commit-tree", f"{name}^{{tree}}", "-p", repo.git("merge-base", since, name), "-m", "Squashed")
        repo.git("cherry-pick", whole)
    repo.git("switch", "main")


def take_in(repo, branch, other="main"):
    repo.git("switch", branch)
    repo.git("merge", "--no-edit", other)
    repo.git("switch", "main")


def remove(repo, branch, file):
    repo.git("switch", branch)
    repo.git("rm", file)
    repo.git("commit", "-m", "Remove")
    repo.git("switch", "main")


@pytest.fixture
def merged(repo, search):
    """The branches that the hints would delete, after the default branch has rewritten every file."""
    change(repo)

    def names():
        repo.push()
        before = search()["leftovers"]
        repo.commit(dict.fromkeys(repo.git("ls-files").split(), "rewritten"))
        repo.push()
        assert search()["leftovers"] == before
        assert {item["why"] for item in before} <= {"squashed-or-rebased"}
        return sorted(item["item"] for item in before)

    return names


def test_two_stacked_branches_each_squashed_then_main_edits_the_upper_ones_file(repo, hints):
    repo.branch("lower", {"a": "1\n"}, push=False)
    repo.git("switch", "lower")
    repo.branch("upper", {"b": "2\n"}, push=False)
    repo.merge("lower", "--squash")
    repo.merge("upper", "--squash")
    repo.commit({"b": "3\n"})
    repo.push()
    assert hints() == ["git branch -D lower", "git branch -D upper"]


@pytest.mark.parametrize("file", [None, "shared"], ids=["own files", "one file"])
@pytest.mark.parametrize("are_lower_ones_deleted", [False, True])
@pytest.mark.parametrize("ways", ["squash squash", "squash rebase", "rebase squash", "squash rebase squash squash"])
def test_a_stack_merged_from_the_bottom_while_main_goes_on(repo, merged, ways, are_lower_ones_deleted, file):
    names = stack(repo, len(ways.split()), file)
    for below, name, how in zip(("main", *names), names, ways.split(), strict=False):
        change(repo, l36=f"before {name}")
        land(repo, name, how, since=below)
    if are_lower_ones_deleted:
        repo.git("branch", "-D", *names[:-1])
    assert merged() == sorted(names[-1:] if are_lower_ones_deleted else names)


def test_a_lower_branch_that_is_left_only_on_the_remote(repo, merged):
    stack(repo, file="shared")
    land(repo, "lower")
    land(repo, "upper", since="lower")
    repo.git("push", "origin", "lower", "upper")
    repo.git("branch", "-D", "lower")
    assert merged() == ["lower", "upper", "upper"]


@pytest.mark.parametrize("file", [None, "shared"], ids=["own files", "one file"])
@pytest.mark.parametrize("when", ["before both", "through the lower one", "between", "after both"])
def test_an_upper_branch_that_took_main_in(repo, merged, when, file):
    stack(repo, file=file)
    change(repo, l36="main")
    if when == "before both":
        take_in(repo, "upper")
    elif when == "through the lower one":
        take_in(repo, "lower")
        take_in(repo, "upper", "lower")
    land(repo, "lower")
    if when == "between":
        take_in(repo, "upper")
    repo.git("merge", "--squash", "upper")
    repo.git("commit", "-m", "Squashed")
    if when == "after both":
        take_in(repo, "upper")
    repo.git("branch", "-D", "lower")
    assert merged() == ["upper"]


@pytest.mark.parametrize("how", ["squash", "rebase"])
@pytest.mark.parametrize("lower_then", ["stays", "is deleted", "edits the same file"])
def test_the_upper_branch_merged_into_the_lower_one_first(repo, merged, how, lower_then):
    stack(repo, file="shared")
    on(repo, "lower", {"file": "other"})
    land(repo, "upper", how, since="lower", into="lower")
    if lower_then == "edits the same file":
        on(repo, "lower", {"l8": "reworded"})
    land(repo, "lower")
    if lower_then == "is deleted":
        repo.git("branch", "-D", "lower")
    assert merged() == (["upper"] if lower_then == "is deleted" else ["lower", "upper"])


def test_a_lower_branch_that_was_mended_after_the_upper_one_began(repo, merged):
    stack(repo, 3)
    on(repo, "lower", {"file": "lower", "l0": "mended"})
    on(repo, "upper", {"file": "upper", "l8": "mended"})
    for below, name in itertools.pairwise(("main", *NAMES[:3])):
        land(repo, name, since=below)
    assert merged() == ["lower", "third", "upper"]


def test_commits_that_changed_places_in_a_rebase(repo, merged):
    on(repo, "x", {"l0": "first"}, {"l10": "second"}, start="main")
    change(repo, l36="main")
    repo.git("cherry-pick", "x", "x~")
    assert merged() == ["x"]


def test_a_file_that_the_branch_added_and_removed_needs_no_merge(repo, merged):
    on(repo, "x", {"file": "scratch"}, {"l0": "work"}, start="main")
    remove(repo, "x", "scratch")
    land(repo, "x")
    assert merged() == ["x"]


def test_a_clone_without_old_blobs_is_still_checked(world, repo, hints):
    change(repo)
    stack(repo)
    on(repo, "open", {"l0": "open"}, start="main")
    change(repo, l36="main")
    land(repo, "lower")
    land(repo, "upper", since="lower")
    repo.git("push", "origin", "--all")
    git(repo.origin, "config", "uploadpack.allowFilter", "true")
    git(world.root, "clone", "--filter=blob:none", repo.origin.as_uri(), "partial")
    world.project = str(world.root / "partial")
    assert hints() == ["git push origin --delete lower", "git push origin --delete upper"]


class TestUnmergedWorkStays:
    @pytest.mark.parametrize("file", [None, "shared"], ids=["own files", "one file"])
    @pytest.mark.parametrize(
        ("landed", "expected"), [(["lower"], ["lower"]), (["upper"], []), (["lower", "third"], ["lower"])]
    )
    def test_a_stack_with_a_gap(self, repo, merged, landed, expected, file):
        names = stack(repo, 3, file)
        for name in landed:
            land(repo, name, since=("main", *names)[names.index(name)])
        assert merged() == expected

    @pytest.mark.parametrize(
        "work", [{"l20": "more"}, {"l0": "line 0", "l4": "line 4"}, {"l8": "line 8", "l12": "line 12"}]
    )
    @pytest.mark.parametrize("is_main_busy", [False, True])
    def test_a_later_commit_even_one_that_only_undoes_part_of_the_stack(self, repo, merged, work, is_main_busy):
        stack(repo, file="shared")
        if is_main_busy:
            change(repo, l36="main")
        land(repo, "lower")
        land(repo, "upper", since="lower")
        on(repo, "upper", work)
        repo.git("branch", "-D", "lower")
        assert merged() == []

    @pytest.mark.parametrize("is_lower_mended", [False, True])
    def test_an_upper_branch_that_removes_a_file_of_the_lower_one(self, repo, merged, is_lower_mended):
        on(repo, "lower", {"file": "kept"}, {"file": "removed"}, start="main")
        repo.git("branch", "upper", "lower")
        remove(repo, "upper", "removed")
        if is_lower_mended:
            on(repo, "lower", {"file": "removed", "l0": "mended"})
        land(repo, "lower")
        assert merged() == ["lower"]

    def test_a_change_made_again_after_it_and_its_revert_were_merged(self, repo, merged):
        on(repo, "x", {"l0": "on"}, {"l0": "line 0"}, start="main")
        change(repo, l36="main")
        land(repo, "x", "rebase")
        on(repo, "x", {"l0": "on"})
        assert merged() == []

    def test_an_upper_branch_merged_into_a_lower_one_that_is_open(self, repo, merged):
        stack(repo)
        land(repo, "upper", since="lower", into="lower")
        assert merged() == []

    def test_an_upper_branch_that_the_lower_one_took_in_and_reverted(self, repo, merged):
        stack(repo)
        land(repo, "upper", since="lower", into="lower")
        remove(repo, "lower", "upper")
        land(repo, "lower")
        assert merged() == ["lower"]

    def test_work_that_is_only_in_a_merge_commit(self, repo, merged):
        stack(repo)
        land(repo, "lower")
        land(repo, "upper", since="lower")
        take_in(repo, "upper")
        repo.git("switch", "upper")
        (repo.path / "shared").write_text(text(l0="slipped in"))
        repo.git("commit", "--all", "--amend", "--no-edit")
        repo.git("switch", "main")
        assert merged() == ["lower"]

    def test_the_same_patch_in_another_place_of_the_file(self, repo, merged):
        change(repo, **{f"l{number}": "same" for number in (4, 5, 6, 24, 25, 26)})
        on(repo, "x", {"l5": "new"}, start="main")
        change(repo, l36="main")
        change(repo, l25="new")
        assert merged() == []
