"""Which branches are finished."""

import os

import pytest

from tests.support.repository import Repository
from tests.support.world import edit, git, process, write


def test_a_merged_branch_that_stayed_on_the_server(repo, search):
    repo.git("branch", "-d", repo.merge(repo.branch("feat/6-x")))
    found = search()
    assert found["leftovers"] == [
        {
            "kind": "remote-branch",
            "repo": str(repo.path),
            "item": "feat/6-x",
            "hint": "git push origin --delete feat/6-x",
            "why": "merged",
        }
    ]
    assert (found["totals"]["remote-branch"], sum(found["totals"].values()), len(found["totals"])) == (1, 1, 6)


def test_a_clean_repository_with_work_going_on(repo, hints):
    repo.branch("feat/1")
    repo.commit()
    repo.push()
    assert hints() == []


@pytest.mark.parametrize(("how", "flag"), [("--no-ff", "-d"), ("--ff", "-d"), ("--squash", "-D"), ("rebase", "-D")])
def test_every_kind_of_merge_counts_even_after_main_rewrote_the_files(repo, hints, how, flag):
    repo.merge(repo.branch("x", {"a": "1\n"}, {"a": "1\n2\n", "b": "\0binary"}), how)
    expected = [f"git branch {flag} x", "git push origin --delete x"]
    assert hints() == expected
    repo.commit({"a": "other", "b": "other"})
    repo.push()
    assert hints() == expected
    repo.git("branch", flag, "x")
    assert hints() == expected[1:]


def test_a_squash_onto_a_main_that_had_changed_the_same_file(repo, hints):
    text = (repo.path / "README.md").read_text()
    repo.branch("x", {"README.md": text.replace("line 10\n", "ours\n")}, None, push=False)
    repo.commit({"README.md": "a new top\n" + text.replace("line 7\n", "theirs\n")})
    repo.merge("x", "--squash")
    assert hints() == ["git branch -D x"]


def test_a_squash_of_a_branch_that_had_taken_main_in(repo, hints):
    repo.branch("x", {"a": "1"}, push=False)
    repo.commit()
    repo.git("switch", "x")
    repo.git("merge", "--no-edit", "main")
    repo.commit({"a": "2"})
    repo.git("switch", "main")
    repo.merge("x", "--squash")
    repo.commit({"a": "3"})
    repo.push()
    assert hints() == ["git branch -D x"]


@pytest.mark.parametrize(("ours", "theirs"), [("if a:\n  b\n", "if a:\nb\n"), ("\0one", "\0two")])
def test_a_change_that_only_resembles_one_on_main_is_not_merged(repo, hints, ours, theirs):
    repo.branch("x", {"a": ours})
    repo.commit({"a": theirs})
    repo.push()
    assert hints() == []


@pytest.mark.parametrize("how", ["--no-ff", "--squash", "rebase"])
def test_work_after_the_merge_keeps_the_branch_and_its_twin(repo, hints, how):
    repo.git("switch", repo.merge(repo.branch("x"), how))
    repo.commit()
    repo.git("switch", "main")
    assert hints() == []


def test_a_change_that_main_undid_and_the_branch_makes_again(repo, hints):
    repo.branch("old")
    repo.commit({"a": "1"})
    repo.git("revert", "--no-edit", "HEAD")
    repo.push()
    repo.branch("again", {"a": "1"})
    assert hints() == []


def test_a_gone_upstream_is_a_leftover_whose_hint_loses_nothing(repo, hints):
    repo.git("push", "origin", "--delete", repo.branch("x"))
    assert hints() == ["git branch -d x"]
    assert process(["sh", "-c", *hints()], cwd=repo.path).code != 0
    assert repo.git("branch", "--list", "x") == "x"


@pytest.mark.parametrize("state", ["on another branch", "behind", "ahead of its upstream"])
def test_the_hint_for_a_merged_branch_works_where_git_would_refuse_it_plain(repo, search, state):
    repo.branch("busy")
    repo.git("switch", repo.branch("x", push=state == "ahead of its upstream"))
    repo.commit()
    repo.git("switch", "main")
    repo.merge("x")
    if state == "on another branch":
        repo.git("switch", "busy")
    elif state == "behind":
        repo.git("reset", "--hard", "HEAD~")
    [hint] = [item["hint"] for item in search()["leftovers"] if item["kind"] == "local-branch"]
    process(["sh", "-c", hint], cwd=repo.path).ok()
    assert (repo.git("branch", "--list", "x"), "-D" in hint) == ("", False)


def test_branches_that_were_only_just_started(repo, hints):
    merged = repo.merge(repo.branch("done", push=False))
    repo.git("branch", "local")
    repo.git("branch", "from-the-wrong-place", merged)
    repo.git("push", "origin", "main:refs/heads/pushed")
    write(repo.worktree("in-a-worktree", "-b") / ".superpowers/sdd/plan/notes.md", "x")
    repo.git("switch", "-c", "empty")
    repo.git("commit", "--allow-empty", "-m", "Start")
    repo.git("switch", "main")
    assert hints() == ["git branch -d done"]
    repo.commit()
    repo.push()
    assert hints() == ["git branch -d done"]


def test_a_fresh_clone_sees_merges_and_takes_an_old_idle_branch_for_finished(world, repo, hints, monkeypatch):
    repo.merge(repo.branch("merged"))
    repo.git("push", "origin", "main:refs/heads/idle")
    world.project = str(world.root / "clone")
    git(world.root, "clone", str(repo.origin), "clone")
    assert hints() == ["git push origin --delete merged"]
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(repo.git('log', '-1', '--format=%ct')) + 31 * 86400} +0000")
    repo.commit()
    repo.push()
    assert "git push origin --delete idle" in hints("--fetch")


def test_main_is_the_remotes_default_branch_and_long_lived_branches_stay(world, hints):
    repo = Repository(world.root / "trunk", default="trunk")
    world.project = str(repo.path)
    repo.git("remote", "set-head", "origin", "trunk")
    for name in ("develop", "release/1"):
        repo.merge(repo.branch(name, push=False))
    assert hints() == ["git branch -d release/1"]
    world.settings("leftovers: {keep: ['release/*']}")
    assert hints() == ["git branch -d develop"]


def test_hints_can_be_pasted_whatever_the_names(world, hints):
    repo = Repository(world.root / "my $(repo)'s")
    world.project = str(repo.path)
    for name in ("a;touch${IFS}x", "it's", "ветка", "$(touch>y)", "v1", "{a,b}", "a!b", "z\u202ez"):
        repo.merge(repo.branch(name))
    repo.git("tag", "v1")
    repo.git("push", "origin", "refs/tags/v1", "it's:refs/heads/-f", "it's:refs/heads/+main")
    repo.git("update-ref", "refs/heads/-D", "refs/heads/v1")
    write(repo.worktree("it's") / ".superpowers/sdd/a  b/notes.md", "x")
    edit(repo.path / ".git" / "config", "[core]", "[core]\nquotePath = true")
    process(["bash", "-ec", "\n".join(hints())], cwd=repo.path).ok()
    assert hints() == []
    assert sorted(os.listdir(repo.path)) == sorted([".claude", ".git", *repo.git("ls-files").split()])
    assert git(repo.origin, "tag") == "v1\n"
    assert "main" in git(repo.origin, "branch").split()
