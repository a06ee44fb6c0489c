"""The other kinds of leftovers, workspaces, and what cannot be looked at."""

import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.repository import Repository, snapshot
from tests.support.world import fake_hex, folded, git, process, section, write


@pytest.fixture
def untidy(repo):
    done = repo.worktree(repo.merge(repo.branch("feat/1")))
    active = repo.worktree(repo.branch("feat/2"))
    shutil.rmtree(repo.worktree(repo.branch("feat/3")))
    for place, name in ((repo.path, "plan-w"), (done, "plan-x"), (active, "plan-y")):
        write(place / ".superpowers/sdd" / name / "progress.md", "x")
    write(repo.path / ".superpowers/sdd/.gitignore", "*")
    repo.commit({f"openspec/changes/{name}/tasks.md": "x" for name in ("old", "archive/2026-01-01-a", "busy", "next")})
    repo.branch("feat/4", {"openspec/changes/busy/tasks.md": "y"})
    repo.git("branch", "feat/5-next")
    repo.commit()
    repo.push()
    repo.git("reset", "--hard", "HEAD~")
    return repo


def test_all_six_kinds_and_nothing_of_an_active_task(untidy, search):
    worktrees = untidy.path / ".claude/worktrees"
    assert [(item["kind"], item["item"], item["hint"]) for item in search()["leftovers"]] == [
        ("checkout", "main", "git pull --ff-only origin main"),
        ("sdd-workspace", ".superpowers/sdd/plan-w", f"rm -r {untidy.path}/.superpowers/sdd/plan-w"),
        ("sdd-workspace", (inner := f"{worktrees}/feat-1/.superpowers/sdd/plan-x"), f"rm -r {inner}"),
        ("worktree", f"{worktrees}/feat-1", f"git worktree remove {worktrees}/feat-1"),
        ("worktree", f"{worktrees}/feat-3", "git worktree prune"),
        ("local-branch", "feat/1", "git branch -d feat/1"),
        ("remote-branch", "feat/1", "git push origin --delete feat/1"),
        ("openspec-change", "openspec/changes/old", "openspec archive old"),
    ]


def test_the_hints_work_from_the_top_down(untidy, hints):
    process(["sh", "-ec", "\n".join(hints()[:-1])], cwd=untidy.path).ok()
    assert hints() == ["openspec archive old"]


def test_without_fetch_not_a_byte_changes(world, untidy, hints):
    git(untidy.origin, "branch", "-D", "feat/1")
    os.utime(untidy.path / "README.md", (1, 1))
    before = snapshot(untidy.path)
    assert "git push origin --delete feat/1" in hints()
    assert snapshot(untidy.path) == before
    assert "git push origin --delete feat/1" not in hints("--fetch")
    assert os.listdir(world.harness) == []


def test_the_main_checkout_dirty_on_a_finished_branch_or_at_work(repo, hints):
    write(repo.path / "notes/new.md", "x")
    assert hints() == ["git status"]
    repo.git("switch", repo.merge(repo.branch("done", push=False)))
    assert hints() == [
        "git status && git switch main && git pull --ff-only origin main",
        "git switch main && git branch -d done",
    ]
    repo.commit()
    write(repo.path / ".superpowers/sdd/plan/progress.md", "x")
    assert hints() == []


@pytest.mark.parametrize("on", ["main", "done"])
def test_a_main_that_diverged(repo, search, on):
    repo.merge(repo.branch("done", push=False))
    repo.git("reset", "--hard", "HEAD~")
    repo.commit()
    repo.git("switch", on)
    item = search()["leftovers"][0]
    assert (item["kind"], item["why"]) == ("checkout", "diverged")
    assert {line[0] for line in process(["sh", "-c", item["hint"]], cwd=repo.path).ok().out.splitlines()} == {"<", ">"}
    write(repo.path / "new", "x")
    assert search()["leftovers"][0]["why"] == "diverged-and-dirty"


def test_an_sdd_workspace_in_the_main_checkout_that_is_an_active_tasks(repo, search):
    repo.branch("feat/12-login-form", {"docs/plans/2026-10-01-passwords.md": "x"})
    active = ["feat-12-login-form", "feat/12-login-form", "12-login-form", "2026-10-11-Login_Form", "plan-login-form"]
    for name in (*active, "2026-10-01-passwords", "2026-10-12-logout", "login-formats"):
        write(repo.path / ".superpowers/sdd" / name / "progress.md", "x")
    listed = [os.path.basename(item["item"]) for item in search()["leftovers"]]
    assert listed == ["2026-10-12-logout", "login-formats"]


def test_the_table_says_that_remote_branches_are_as_last_fetched(world, repo):
    def table(*flags):
        return world.cli("leftovers", world.project, "--markdown", *flags).ok().out

    repo.merge(repo.branch("local", push=False))
    assert "pushed to it since" not in table()
    repo.merge(repo.branch("x"))
    assert ("pushed to it since" in table(), "pushed to it since" in table("--fetch")) == (True, False)
    shutil.rmtree(repo.origin)
    assert "pushed to it since" in table("--fetch")


def test_a_retro_written_inside_the_project_does_not_dirty_it(world, repo):
    world.session().prompt("go")
    world.run("--harness", repo.path).ok()
    assert world.run("--harness", repo.path).ok().reran == []


def test_the_draft_and_the_metrics_follow_the_repository(world, repo):
    world.session().prompt("go")
    world.run().ok()
    assert "Leftovers" in folded(world.draft.read_text(), "Zero")
    repo.merge(repo.branch("a|b", push=False))
    assert world.run().ok().reran == ["findings", "summary", "compare", "draft", "report"]
    assert world.kept()["metrics"]["leftovers"]["by_kind"]["local-branch"] == 1
    row = "| local branch | `a\\|b` | merged | `git branch -d 'a\\|b'` |"
    assert row in world.draft.read_text()
    assert row in world.cli("leftovers", world.project, "--markdown").ok().out
    assert "| локальная ветка |" in world.cli("leftovers", world.project, "--markdown", "--lang", "ru").ok().out


@pytest.mark.parametrize(
    "table",
    [
        "| Репозиторий | Что это |\n|---|---|\n| `api/` | сервер |\n| `libs/my web` | клиент |\n| `lost` | — |\n",
        "\ufeffWhat | Repo\r\n:-- | --:\r\nserver | [api](./api)\r\nclient | **my web**\r\nold | lost\r\n",
        "| Repository |\n|-|\n| https://me:pw@example.invalid/o/api.git |\n"
        "| libs\\my web |\n| https://me:pw@x/lost |\n",
    ],
)
def test_a_workspace_goes_by_its_table(world, search, table):
    top = world.root / "workspace"
    world.project = str(top)
    for folder in ("api", "libs/my web", "unlisted"):
        repo = Repository(top / folder)
        repo.merge(repo.branch("x", push=False))
    write(top / "CLAUDE.md", table + "\n| Command | Does |\n|---|---|\n| `make` | builds |\n")
    found = search()
    assert [item["hint"] for item in found["leftovers"]] == [
        f"cd {top}/api && git branch -d x",
        f"cd '{top}/libs/my web' && git branch -d x",
    ]
    assert found["unmeasured"] == [{"repo": f"{top}/lost", "reason": "absent", "detail": None}]


@pytest.mark.parametrize(
    ("commands", "reason", "words"),
    [
        (None, "absent", "not on this machine"),
        ([], "no-repository", "no git repository"),
        (["init"], "no-remote", "no remote"),
        (["init", "remote add origin nowhere"], "no-default-branch", "default branch is not known"),
    ],
)
def test_what_cannot_be_looked_at_is_reported_and_stops_nothing(world, search, commands, reason, words):
    for folder in [world.local_project()] if commands is not None else []:
        for command in commands:
            git(folder, *command.split())
    found = search()
    assert (found["leftovers"], found["totals"], found["unmeasured"][0]["reason"]) == ([], {}, reason)
    world.session().prompt("go")
    world.run().ok()
    assert words in section(world.draft.read_text(), "What was not measured")
    assert world.kept()["metrics"]["leftovers"]["total"] is None


class AsksForAPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", "Basic")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("credentials", ["", f"me:{fake_hex()}@", f"{fake_hex()}@"])
def test_a_fetch_that_fails_asks_nothing_and_shows_no_credentials(world, repo, monkeypatch, credentials):
    repo.merge(repo.branch("x"))
    asker = write(world.root / "askpass", f"#!/bin/sh\ntouch {world.root}/asked\n")
    asker.chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(asker))
    repo.git("config", "core.askPass", asker)
    world.session().prompt("go")
    with HTTPServer(("127.0.0.1", 0), AsksForAPassword) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        repo.git("remote", "set-url", "origin", f"http://{credentials}127.0.0.1:{server.server_port}/o/r.git")
        results = world.run("--fetch").ok(), world.cli("leftovers", world.project, "--fetch").ok()
        server.shutdown()
    draft = world.draft.read_text()
    assert "The fetch failed" in section(draft, "What was not measured")
    assert "git push origin --delete x" in draft
    assert fake_hex() not in draft + repr(results) + (world.work / "leftovers.json").read_text()
    assert not (world.root / "asked").exists()
