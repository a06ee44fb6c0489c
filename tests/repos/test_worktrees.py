"""No hint for a worktree loses what only that worktree has."""

import shutil

import pytest

from tests.support.world import git, process, write


@pytest.fixture
def merged(repo):
    repo.commit({".gitignore": ".env\nnode_modules/\n*.pyc\n.superpowers/\n.claude/worktrees/\n"})
    return repo.worktree(repo.merge(repo.branch("x", push=False)))


def test_a_locked_worktree_is_in_use(repo, hints):
    repo.worktree(repo.merge(repo.branch("x")), "--lock")
    assert hints() == []


@pytest.mark.parametrize("name", ["README.md", "new/notes.md"])
def test_uncommitted_work_makes_a_merged_worktree_active(repo, merged, hints, name):
    repo.git("config", "status.showUntrackedFiles", "no")
    for path in (name, ".superpowers/sdd/plan/progress.md"):
        write(merged / path, "more")
    assert hints() == []


def test_ignored_files_are_shown_and_not_deleted(world, repo, merged, search, hints):
    for name in (".env", "node_modules/a/index.js", "src/__pycache__/a.pyc", ".superpowers/sdd/plan/progress.md"):
        write(merged / name, "x")
    assert [item["why"] for item in search()["leftovers"]] == ["no-active-task", "ignored-files", "in-a-worktree"]
    assert "ignored files" in world.cli("leftovers", world.project, "--markdown").ok().out
    assert "!! .env" in process(["sh", "-ec", "\n".join(hints())], cwd=repo.path).ok().out
    (merged / ".env").unlink()
    assert hints() == [f"git worktree remove {merged}", "git branch -d x"]


def test_no_hint_orphans_the_commit_of_a_detached_worktree_that_was_moved(world, repo, hints):
    for name in ("a", "b"):
        repo.git("worktree", "add", "--detach", world.root / name)
    shutil.rmtree(world.root / "a")
    assert hints() == ["git worktree prune"]
    git(world.root / "b", "commit", "--allow-empty", "-m", "Only here")
    shutil.move(world.root / "b", world.root / "moved")
    for hint in hints():
        process(["sh", "-c", hint], cwd=repo.path).ok()
        assert "Only here" in repo.git("log", "--all", "--format=%s")
    assert (hints(), len(repo.git("worktree", "list").splitlines())) == ([], 1)
