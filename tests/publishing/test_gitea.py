import http.server
import os
import threading

import pytest

from tests.support.gitea import free_port
from tests.support.repository import snapshot
from tests.support.world import NAME, SINCE, append, write

BRANCH, DRAFT = f"retro/{NAME}", f"docs/retro/{NAME}.md"
FILES = [
    DRAFT,
    f"docs/retro/{NAME}.metrics.json",
    f"docs/retro/fixtures/hook-blocks-{SINCE}.jsonl",
    "docs/retro/fixtures/hook-corpus.jsonl",
    f"docs/retro/fixtures/hook-labels-{SINCE}.json",
]


@pytest.fixture(autouse=True)
def retro(forge, drafted):
    drafted()


def only_pull(forge, branch=BRANCH, issue=1):
    [pull] = forge.pulls()
    assert (pull["state"], pull["merged"], pull["head"]["ref"], pull["base"]["ref"]) == ("open", False, branch, "main")
    assert pull["body"].startswith(f"Closes #{issue}\n")
    return pull


def test_the_retros_files_alone_go_into_a_pull_request_and_main_stays(world, forge):
    main = forge.git("rev-parse", "main")
    write(world.harness / "staged.txt", "mine")
    forge.git("add", "staged.txt")
    append(world.harness / "README.md", "edited")
    write(world.retros / "notes.md", "not this retro's")
    result = world.cli("publish").ok()
    pull = only_pull(forge)
    assert forge.changed_in(pull) == FILES
    assert (pull["title"], pull["html_url"] in result.out) == (f"Retro {NAME}: repo", True)
    assert "- RT-1 `False blocks by guard.sh`" in pull["body"]
    assert (forge.tips()["main"], forge.git("rev-parse", "main")) == (main, main)
    assert forge.git("status", "--short").splitlines() == ["M README.md", "A  staged.txt", "?? docs/retro/notes.md"]
    token = os.environ["GITEA_TOKEN"].encode()
    assert not any(token in content for content, _ in snapshot(world.harness).values())


def test_a_second_run_goes_on_with_the_same_issue_and_pull_request(world, forge):
    world.cli("publish").ok()
    first = forge.tips()[BRANCH]
    assert world.cli("publish").ok().out.count("nothing new") == 2
    append(world.draft, "\nA conclusion.\n")
    (world.work / "published.json").unlink()
    world.cli("publish").ok()
    assert forge.git("rev-parse", f"{forge.tips()[BRANCH]}^") == first
    assert len(forge.issues()) == 1
    only_pull(forge)


@pytest.mark.parametrize("hook", ["pre-commit", "pre-push"])
@pytest.mark.parametrize("is_main_ahead", [False, True])
def test_after_a_failure_halfway(world, forge, hook, is_main_ahead):
    if is_main_ahead:
        forge.commit({"own.txt": "unpushed"})
    before = world.kept_files()
    script = write(world.harness / ".git" / "hooks" / hook, "#!/bin/sh\necho 'not today' >&2; exit 1\n")
    script.chmod(0o755)
    world.cli("publish").refused("publish again")
    assert (world.kept_files(), forge.pulls(), list(forge.tips())) == (before, [], ["main"])
    script.unlink()
    world.cli("publish").ok()
    assert (len(forge.issues()), forge.changed_in(only_pull(forge))) == (1, FILES)
    assert len(forge.git("worktree", "list").splitlines()) == 1


def test_the_issue_is_found_without_a_record_among_many(world, forge):
    for number in range(3):
        forge.api("POST", "/issues", title=f"Before {number}")
    assert "#4, opened" in world.cli("publish", "--issue-only").ok().out
    assert list(forge.tips()) == ["main"]
    for number in range(3):
        forge.api("POST", "/issues", title=f"After {number}")
    (world.work / "published.json").unlink()
    world.cli("publish").ok()
    only_pull(forge, issue=4)


def test_a_named_issue_is_remembered_and_must_exist(world, forge):
    world.cli("publish", "--issue", "7").refused("no issue #7")
    forge.api("POST", "/issues", title="By hand")
    world.cli("publish", "--issue", "#1", "--issue-only").ok()
    world.cli("publish").ok()
    assert (len(forge.issues()), only_pull(forge)["number"]) == (1, 2)
    world.cli("publish", "--issue", "2").refused("no issue #2")


def test_a_pull_request_opened_by_hand_gets_the_link_and_keeps_its_text(world, forge):
    forge.git("switch", "-c", "worktree-retro-1")
    forge.commit({"hooks/guard.sh": "mended"}, push=True)
    forge.api("POST", "/pulls", head="worktree-retro-1", base="main", title="Mine", body="My words")
    world.cli("publish").ok()
    pull = only_pull(forge, "worktree-retro-1", issue=2)
    assert (pull["body"], forge.changed_in(pull)) == ("Closes #2\n\nMy words", [*FILES, "hooks/guard.sh"])


@pytest.mark.parametrize("branch", ["main", "feat/2-x", "add-harness-retro"])
def test_other_work_stays_out_and_the_checkout_stays_on_it(world, forge, branch):
    forge.git("switch", "-C", branch)
    forge.commit({"own.txt": "unpushed"})
    before = forge.git("rev-parse", "HEAD"), forge.git("status", "--short", "--branch")
    assert f"left on {branch}" in world.cli("publish").ok().out
    assert forge.changed_in(only_pull(forge)) == FILES
    assert (forge.git("rev-parse", "HEAD"), forge.git("status", "--short", "--branch")) == before


def test_a_reviewers_commit_is_never_undone(world, forge):
    world.cli("publish").ok()
    forge.edit_on_the_web(BRANCH, DRAFT, world.draft.read_bytes() + b"\nDecided.\n")
    theirs = forge.tips()[BRANCH]
    world.label_corrections({})
    world.cli("publish").refused(f"git pull --rebase --autostash origin {BRANCH}")
    forge.git("pull", "--rebase", "--autostash", "origin", BRANCH)
    world.cli("publish").ok()
    assert forge.git("rev-parse", f"{forge.tips()[BRANCH]}^") == theirs


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_after_the_merge_there_is_nothing_to_publish_until_an_edit(world, forge, how):
    world.cli("publish").ok()
    forge.git("switch", "main")
    forge.git("merge", how, "--no-commit", BRANCH)
    forge.git("commit", "-m", "Merged")
    forge.api("PATCH", "/pulls/2", state="closed")
    forge.git("push", "origin", "main")
    assert "Nothing to publish" in world.cli("publish").ok().out
    append(world.draft, "\nAn afterthought.\n")
    world.cli("publish").ok()
    [pull] = [pull for pull in forge.pulls() if pull["state"] == "open"]
    assert (pull["head"]["ref"], forge.changed_in(pull)) == (f"{BRANCH}-2", [DRAFT])


def test_an_edit_on_the_old_branch_after_a_squash_merge_starts_from_main(world, forge):
    world.cli("publish").ok()
    forge.api("PATCH", "/pulls/2", state="closed")
    squashed = forge.git("commit-tree", "-p", "main", "-m", "Squashed", "HEAD^{tree}")
    forge.git("push", "origin", f"{squashed}:refs/heads/main")
    for _ in range(2):
        append(world.draft, "\nAn afterthought.\n")
        assert "Conflict" not in world.cli("publish").ok().out
    [pull] = [pull for pull in forge.pulls() if pull["state"] == "open"]
    assert forge.changed_in(pull) == [DRAFT]


@pytest.mark.parametrize("is_main_ahead", [False, True])
def test_an_abandoned_export_leaves_the_pull_request(world, forge, is_main_ahead):
    if is_main_ahead:
        forge.commit({"own.txt": "unpushed"})
    world.cli("publish").ok()
    for file in world.fixtures.glob(f"*-{SINCE}.*"):
        file.unlink()
    assert "is not what the labels now give" in world.cli("publish", "--dry-run").ok().err
    world.session("later", "2026-11-05T10:00").prompt("one")
    world.run(since="2026-11-04").ok()
    world.cli("publish").ok()
    assert [file for file in forge.changed_in(only_pull(forge)) if SINCE in file] == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_mended_hook_that_stays_behind_is_named(world, forge, is_committed):
    forge.commit({"hooks/guard.sh": "wrong"}, push=True)
    assert "Left out" not in world.cli("publish", "--dry-run").ok().out
    write(world.harness / "hooks" / "guard.sh", "mended")
    if is_committed:
        forge.git("commit", "-am", "Mend")
    for flags in (["--dry-run"], []):
        assert "hooks/guard.sh" in world.cli("publish", *flags).ok().out.partition("Left out")[2]


def test_a_branch_named_retro_is_not_in_the_way(world, forge):
    forge.git("push", "origin", "main:retro")
    world.cli("publish").ok()
    only_pull(forge, f"retro-{NAME}")


def test_a_findings_title_neither_mentions_nor_closes(world, forge):
    append(world.draft, "\n### RT-9 @owner closes #77 <b>`now`</b> \\<i\\>\n")
    world.cli("publish", "--lang", "ru").ok()
    pull = only_pull(forge)
    assert pull["title"] == f"Ретро {NAME}: repo"
    assert "- RT-9 `@owner closes #77 now ‹i›`" in pull["body"]


def test_a_dry_run_needs_no_token_and_changes_nothing(world, forge, monkeypatch):
    monkeypatch.delenv("GITEA_TOKEN")
    before = snapshot(world.harness / ".git")
    said = world.cli("publish", "--dry-run").ok().out
    assert all(part in said for part in (*FILES, BRANCH))
    assert (snapshot(world.harness / ".git"), forge.issues()) == (before, [])


class TestRefusals:
    @pytest.fixture(autouse=True)
    def the_work_stays_whole(self, world, forge, retro):
        before = world.kept_files()
        yield
        assert (world.kept_files(), forge.git("branch", "--format=%(refname:short)")) == (before, "main")

    @pytest.mark.parametrize(
        ("token", "words"),
        [("", "is not set"), ("b4d" * 13, "does not accept"), ("two\nlines", "holds no token")],
    )
    def test_a_bad_token(self, world, monkeypatch, token, words):
        monkeypatch.setenv("GITEA_TOKEN", token)
        result = world.cli("publish")
        result.refused("GITEA_TOKEN", words, "write:issue")
        assert not token or token.split()[0] not in result.out + result.err

    def test_a_token_that_only_reads(self, world, forge, monkeypatch):
        monkeypatch.setenv("GITEA_TOKEN", forge.server.new_token("read:issue,read:repository"))
        world.cli("publish").refused("forbids", "write:repository")

    def test_no_such_repository_and_the_urls_password_is_not_shown(self, world, forge):
        forge.git("remote", "set-url", "origin", forge.url.replace("//", "//me:hunter2@").replace("harness-", "lost-"))
        result = world.cli("publish")
        result.refused("does not exist")
        assert "hunter2" not in result.out + result.err

    def test_an_empty_repository(self, world, forge):
        forge.git("remote", "set-url", "origin", forge.server.api("POST", "user/repos", name="empty")["clone_url"])
        world.cli("publish", "--issue-only").refused("is empty", "push")

    def test_a_renamed_repository(self, world, forge):
        forge.api("PATCH", name=f"{forge.name}-new")
        world.cli("publish").refused("has moved", "git remote set-url")

    def test_a_forge_that_is_down(self, world, monkeypatch):
        monkeypatch.setenv("GITEA_URL", f"http://127.0.0.1:{free_port()}")
        world.cli("publish").refused("cannot be reached")

    def test_another_kind_of_server_never_sees_the_token(self, world, monkeypatch):
        seen = []

        class NotFound(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                seen.append(self.headers["Authorization"])
                self.send_error(404)

            def log_message(self, *_):
                pass

        with http.server.HTTPServer(("127.0.0.1", 0), NotFound) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            monkeypatch.setenv("GITEA_URL", f"http://127.0.0.1:{server.server_port}")
            world.cli("publish").refused("does not answer as Gitea")
        assert seen == [None]
