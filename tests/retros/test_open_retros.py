"""Numbers and names of retros that are open at once: on branches, in worktrees and in other clones."""

import re
import shutil

import pytest

from harness_retro.repos import git as product_git
from tests.support.repository import Repository
from tests.support.world import ALLOW, NAME, append, edit, git, section, write

EARLIER, DRAFT = "2026-11-05", "docs/retro/2026-11-05.md"
BY_HAND = "## Backlog\n\n- [ ] RT-7 Written by hand\n"


@pytest.fixture
def repository(world):
    reread(world)
    repository = Repository(world.harness)
    repository.commit({".gitignore": ".claude/worktrees/\n"})
    return repository


def reread(world, project="/p/repo"):
    """Raises one finding, `rereads`."""
    for number in range(3):
        world.session(f"{project[3:]}-{number}", cwd=project).prompt("reread CLAUDE.md")


def numbers(draft):
    return re.findall(r"^### (RT-\d+) ", draft.read_text(), re.MULTILINE)


def run_in(world, harness, project="/p/repo", name=NAME):
    """The numbers of the draft's findings."""
    world.cli("run", project, "--since", "2026-11-01", "--name", name, "--harness", harness).ok()
    return numbers(harness / "docs" / "retro" / f"{name}.md")


def put_on_a_branch(repository, branch="retro/first"):
    repository.git("switch", "-c", branch)
    repository.git("add", "docs")
    repository.git("commit", "-m", "Retro")
    repository.git("switch", "main")


@pytest.mark.parametrize("place", ["local", "remote", "main ahead", "worktree", "detached worktree", "main checkout"])
def test_a_number_written_by_hand_elsewhere_is_passed(world, repository, place):
    harness = world.harness
    if place == "main checkout":
        harness = repository.worktree("main", "--detach")
        write(world.harness / DRAFT, BY_HAND)
    elif "worktree" in place:
        write(repository.worktree("main", "--detach" if "detached" in place else "-bother") / DRAFT, BY_HAND)
    else:
        repository.branch("other", {DRAFT: BY_HAND}, push=place == "remote")
        if place == "main ahead":
            repository.git("push", "origin", "other:main")
        if place != "local":
            repository.git("branch", "-D", "other")
    assert run_in(world, harness) == ["RT-8"]


def test_a_harness_in_a_subfolder_knows_only_its_own_retros(world, repository):
    repository.branch("other", {f"tools/{DRAFT}": BY_HAND, DRAFT: "### RT-30 Another harness's"})
    (world.harness / "tools").mkdir()
    assert run_in(world, world.harness / "tools") == ["RT-8"]
    write(repository.worktree("other") / "tools" / DRAFT, "### RT-11 Not committed")
    assert "RT-12 is free" in world.run("--harness", world.harness / "tools").ok().line("numbering")


def test_a_finding_that_was_deleted_elsewhere_keeps_its_number_used(world, repository):
    run_in(world, world.harness, name=EARLIER)
    write(world.harness / DRAFT, "# Nothing is left\n")
    put_on_a_branch(repository)
    assert run_in(world, world.harness) == ["RT-2"]


def test_two_projects_in_two_worktrees_and_the_number_for_a_finding_of_ones_own(world, repository):
    reread(world, "/p/api")
    assert run_in(world, world.harness) == ["RT-1"]
    assert run_in(world, repository.worktree("main", "-bsecond"), "/p/api", EARLIER) == ["RT-2"]
    result = world.run().ok()
    assert ("RT-3 is free" in result.line("numbering"), result.reran, result.err) == (True, [], "")


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_branch_that_appears_later_shifts_no_number_and_the_collision_is_told(world, repository, is_edited):
    world.run().ok()
    if is_edited:
        append(world.draft, "My note.\n")
        world.run().ok()
    repository.branch("other", {DRAFT: "### RT-1 Theirs\n\n- [ ] RT-2 Theirs too\n"})
    result = world.run().ok()
    assert (numbers(world.draft), result.reran) == (["RT-1"], [])
    assert f"the retro {EARLIER} in other has another RT-1; make this one RT-3" in result.err
    edit(world.draft, "### RT-1 ", "### RT-3 ")
    assert world.run().ok().err == ""
    assert "- [ ] RT-3 " in world.draft.read_text()


def test_the_number_that_an_empty_draft_offers_follows_a_new_branch(world, repository):
    world.settings("findings: {rules: {rereads: {weight: 0}}}")
    world.run().ok()
    repository.branch("other", {DRAFT: BY_HAND})
    assert "draft" in world.run().ok().reran
    assert "`### RT-8 " in world.draft.read_text()


@pytest.mark.parametrize("own", ["RT-1", "RT-40"])
def test_a_retro_keeps_the_numbers_of_its_own_branch(world, repository, own):
    world.run().ok()
    edit(world.draft, "### RT-1 ", f"### {own} ")
    append(world.draft, "\n### RT-50 By hand\n")
    put_on_a_branch(repository)
    assert not world.draft.exists()
    assert run_in(world, world.harness) == [own]
    world.blocks(1)
    world.label(ALLOW)
    assert (world.run().ok().err, sorted(numbers(world.draft))) == ("", [own, "RT-51"])


class TestTheSameFindingInBoth:
    @pytest.fixture(autouse=True)
    def first(self, world, repository):
        assert run_in(world, world.harness, name=EARLIER) == ["RT-1"]

    @pytest.mark.parametrize("is_edited", [False, True])
    def test_it_has_one_number_and_after_the_merge_one_item(self, world, repository, is_edited):
        put_on_a_branch(repository)
        assert (world.run().ok().err, numbers(world.draft)) == ("", ["RT-1"])
        if is_edited:
            append(world.draft, "My note.\n")
        repository.git("merge", "retro/first")
        assert (world.run().ok().err, numbers(world.draft)) == ("", ["RT-1"] * is_edited)
        assert section(world.draft.read_text(), "Backlog").count("- [ ] RT-1 ") == 1
        assert world.run().ok().reran == []

    def test_it_gets_a_new_number_if_it_is_ticked_off_there(self, world, repository):
        edit(world.harness / DRAFT, "- [ ] RT-1", "- [x] RT-1")
        put_on_a_branch(repository)
        assert run_in(world, world.harness) == ["RT-2"]

    def test_it_gets_a_new_number_if_that_one_has_been_given_again(self, world, repository):
        put_on_a_branch(repository)
        repository.commit({"docs/retro/2026-11-06.md": "### RT-1 Something else\n"})
        assert run_in(world, world.harness) == ["RT-2"]

    def test_it_gets_a_new_number_if_this_draft_has_that_one(self, world, repository):
        put_on_a_branch(repository)
        write(world.draft, "- [ ] RT-1 A note of mine\n")
        assert run_in(world, world.harness) == ["RT-2"]


def test_an_item_that_both_carry_or_discuss_is_no_collision(world, repository):
    repository.commit({"docs/retro/2026-10-01.md": BY_HAND})
    repository.branch("other", {DRAFT: "### RT-7 What we decided\n\n- [ ] RT-7 Reworded\n"})
    world.run().ok()
    append(world.draft, "\n### RT-7 Once more\n")
    assert world.run().ok().err == ""


def test_damage_elsewhere_stops_nothing_and_hides_no_number(world, repository):
    stale = repository.worktree("main", "-bstale") / "docs" / "retro"
    files = {
        "2026-01-01.md": b"\xef\xbb\xbf### RT-3 \xff\r\n<!-- retro:numbers -->\r\n```\r\n",
        "2026-01-02.md": b"<!-- retro-draft schema=9 -->\n### RT-5 Newer\n### RT-999999999 A slip\n",
        "2026-01-03.md/inside": b"",
        "2026-01-01.metrics.json": b"<<<<<<< HEAD\n{}",
        "2026-01-02.metrics.json": b'{"period": 3, "findings": [{"id": "x", "key": ""}, {"id": "RT-6", "key": ""}]}',
        "2026-01-04.metrics.json": b"[" * 100_000,
    }
    for name, data in files.items():
        write(stale / name, "").write_bytes(data)
    (stale / "2026-01-05.md").symlink_to("nowhere")
    git(stale, "add", ".")
    git(stale, "commit", "-m", "Damaged")
    repository.branch("a-file", {"docs/retro": "no folder"})
    shutil.rmtree(repository.worktree("a-file"))
    write(world.harness / ".git" / "refs" / "heads" / "broken", "1" * 40)
    assert run_in(world, world.harness) == ["RT-7"]
    shutil.rmtree(stale)
    shutil.rmtree(world.retros)
    assert run_in(world, world.harness) == ["RT-7"]


def test_a_repository_without_commits(world):
    reread(world)
    git(world.harness, "init")
    assert run_in(world, world.harness) == ["RT-1"]


@pytest.mark.parametrize(
    ("flags", "expected"), [(["--depth=1", "--no-single-branch"], "RT-21"), (["--filter=blob:none"], "RT-8")]
)
def test_a_shallow_or_partial_clone_goes_by_what_it_has(world, repository, flags, expected):
    repository.branch("seen", {DRAFT: BY_HAND})
    repository.branch("unseen", {DRAFT: "### RT-20 Never checked out"})
    git(repository.origin, "config", "uploadpack.allowFilter", "true")
    git(world.root, "clone", *flags, repository.origin.as_uri(), "clone")
    for branch in ("seen", "main"):
        git(world.root / "clone", "switch", branch)
    assert run_in(world, world.root / "clone") == [expected]


def test_more_branches_cost_no_more_calls_of_git(world, repository, monkeypatch):
    calls, run = [], product_git.run
    monkeypatch.setattr(product_git, "run", lambda *words, **more: calls.append(words) or run(*words, **more))

    world.run().ok()

    def calls_with(branches):
        for number in branches:
            repository.branch(f"b{number}", {DRAFT: f"### RT-{number} Theirs"}, push=False)
        world.run().ok()
        calls.clear()
        assert f"RT-{max(branches) + 1} is free" in world.run().ok().line("numbering")
        return len(calls)

    assert calls_with([2]) == calls_with(range(3, 12))


class TestNames:
    @pytest.fixture(autouse=True)
    def _today(self, monkeypatch):
        monkeypatch.setattr("harness_retro.engine.retro_name.today", lambda _timezone: NAME)

    def name_of(self, world, project, since="2026-11-01"):
        return world.cli("run", project, "--since", since).out.split()[1]

    @pytest.mark.parametrize("state", ["on a branch", "in a worktree", "waiting for labels"])
    def test_another_project_or_period_gets_a_suffix_and_the_same_retro_none(self, world, repository, state):
        harness = world.harness if state == "on a branch" else repository.worktree("main", "-bfirst")
        if state == "waiting for labels":
            world.blocks(1)
        assert world.run("--harness", harness).code == (4 if state == "waiting for labels" else 0)
        if state == "on a branch":
            put_on_a_branch(repository)
        reread(world, "/p/api")
        assert self.name_of(world, "/p/api") == f"{NAME}-api"
        assert self.name_of(world, "/p/repo", "2026-11-02") == f"{NAME}-repo"
        assert self.name_of(world, "/p/repo") == NAME

    def test_a_name_stays_when_another_project_takes_it_later(self, world, repository):
        reread(world, "/p/api")
        assert self.name_of(world, "/p/repo") == NAME
        run_in(world, repository.worktree("main", "-bsecond"), "/p/api")
        assert self.name_of(world, "/p/repo") == NAME
