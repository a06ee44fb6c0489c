"""Which folder holds a project's memory."""

import os
import re
from pathlib import Path

import pytest

from tests.support.repository import Repository
from tests.support.world import write


def slug(path):
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def remember(world, key, size):
    return write(world.claude / "projects" / slug(key) / "memory" / "MEMORY.md", "x" * size)


def work_in(world, folder):
    world.project = str(folder)
    session = world.session()
    session.prompt("one")
    return session


def index_bytes(world, *flags):
    return world.metrics(*flags)["memory"]["index_bytes"]


@pytest.fixture
def monorepo(world):
    repository = Repository(world.root / "mono")
    repository.commit({"packages/api/main.py": ""})
    remember(world, repository.path, 10)
    remember(world, world.root, 99)
    return repository


class TestOnThisMachine:
    def test_a_subfolder_has_the_repositorys_memory(self, world, monorepo):
        work_in(world, monorepo.path / "packages" / "api")
        write(world.claude / "projects" / slug(monorepo.path) / "memory" / "git.md", "123")
        assert world.metrics()["memory"] == {"index_bytes": 10, "files": 2, "bytes": 13, "index_lines": 1}

    @pytest.mark.parametrize("place", ["elsewhere", "mono/.claude/worktrees/x"])
    @pytest.mark.parametrize("inside", ["", "packages/api"])
    def test_a_linked_worktree_has_the_main_checkouts(self, world, monorepo, place, inside):
        monorepo.git("worktree", "add", world.root / place)
        work_in(world, monorepo.path)
        work_in(world, world.root / place / inside)
        assert index_bytes(world) == 10

    def test_a_repository_that_the_client_knows_by_a_link(self, world):
        Repository(world.root / "real").commit({"api/main.py": ""})
        (world.root / "link").symlink_to("real")
        remember(world, world.root / "link", 7)
        work_in(world, world.root / "link" / "api")
        assert index_bytes(world) == 7

    def test_memory_under_the_subfolders_name_counts_only_while_the_repository_has_none(self, world):
        Repository(world.root / "mono").commit({"api/main.py": ""})
        work_in(world, world.root / "mono" / "api")
        remember(world, world.project, 20)
        assert index_bytes(world) == 20
        remember(world, world.root / "mono", 10)
        assert world.metrics()["memory"]["bytes"] == 10

    def test_a_repository_inside_another_has_its_own(self, world, monorepo):
        work_in(world, Repository(monorepo.path / "vendor").path)
        assert index_bytes(world) == 0

    def test_outside_a_repository_no_parents_memory_counts(self, world):
        remember(world, world.root, 99)
        work_in(world, world.local_project())
        assert index_bytes(world) == 0


class TestOnAnotherMachine:
    @pytest.mark.parametrize(
        ("project", "repository", "separator"),
        [
            ("/home/me/mono/packages/api", "/home/me/mono", "/"),
            ("/home/me/mono/.claude/worktrees/x/api", "/home/me/mono", "/"),
            ("/home/me/mono.wt/x/api", "/home/me/mono", "/"),
            ("D:\\mono\\api", "D:\\mono", "\\"),
        ],
    )
    def test_a_note_saved_in_a_parents_name_shows_the_repository(self, world, project, repository, separator):
        remember(world, repository, 10)
        remember(world, "/home/me/mono/packages", 99)
        session = work_in(world, project)
        assert index_bytes(world) == 0
        note = separator.join(["", ".claude", "projects", slug(repository), "memory", "git.md"])
        session.call("Write", {"file_path": note, "content": "Tag from main."})
        assert index_bytes(world) == 10

    @pytest.mark.parametrize(
        ("owner", "tool"),
        [("/home/me", "Write"), ("/home", "Write"), ("/home/me/other", "Write"), ("/home/me/work", "Read")],
    )
    def test_the_home_folder_a_neighbour_and_a_mere_read_prove_nothing(self, world, owner, tool):
        remember(world, owner, 99)
        session = work_in(world, "/home/me/work/api")
        session.call(tool, {"file_path": f"/home/me/.claude/projects/{slug(owner)}/memory/MEMORY.md"})
        assert index_bytes(world) == 0

    def test_a_tilde_in_its_settings_is_not_this_machines_home(self, world):
        work_in(world, "/home/somebody-else/api")
        write(world.claude / "settings.json", {"autoMemoryDirectory": "~/notes"})
        write(Path.home() / "notes" / "MEMORY.md", "ours")
        assert index_bytes(world) == 0


class TestMovedByASetting:
    def test_each_settings_file_overrides_the_one_before(self, world, monorepo):
        api = monorepo.path / "packages" / "api"
        work_in(world, api)
        files = [
            world.claude / "settings.json",
            api / ".claude" / "settings.json",
            api / ".claude" / "settings.local.json",
            monorepo.path / ".claude" / "settings.local.json",
        ]
        for size, file in enumerate(files, start=1):
            index = write(world.root / f"notes-{size}" / "MEMORY.md", "x" * size)
            write(file, {"autoMemoryDirectory": str(index.parent), "model": "opus"})
            assert world.metrics()["memory"] == {"index_bytes": size, "files": 1, "bytes": size, "index_lines": 1}

    def test_a_folder_under_the_home_that_two_clients_share_counts_once(self, world, monorepo):
        work_in(world, monorepo.path)
        second = world.root / "second"
        (second / "projects" / "-p-other").mkdir(parents=True)
        for client_dir in (world.claude, second):
            write(client_dir / "settings.json", {"autoMemoryDirectory": "~/notes"})
        write(Path.home() / "notes" / "MEMORY.md", "12345")
        memory = world.metrics("--claude-dir", f"{world.claude},{second}")["memory"]
        assert (memory["files"], memory["bytes"]) == (1, 5)

    @pytest.mark.parametrize("text", ['{"autoMemoryDirectory": "notes"}', '{"autoMemoryDirectory": 1}', "[]", "{"])
    def test_a_setting_that_the_client_cannot_use_moves_nothing(self, world, monorepo, text):
        work_in(world, monorepo.path)
        write(world.claude / "settings.json", text)
        write(world.harness / "notes" / "MEMORY.md", "12345")
        assert index_bytes(world) == 10

    def test_a_folder_without_an_index_is_not_walked(self, world, monorepo):
        work_in(world, monorepo.path)
        write(monorepo.path / ".claude" / "settings.json", {"autoMemoryDirectory": str(world.root)})
        assert world.metrics()["memory"]["files"] == 0


def test_a_folder_named_by_hand_is_the_projects_if_one_of_its_sessions_is(world):
    world.session().prompt("one")
    world.session("theirs", cwd="/p/other", folder="work").prompt("one")
    index = remember(world, "work", 10)
    os.mkfifo(index.parent.parent / "pipe.jsonl")
    assert index_bytes(world) == 0
    world.session("ours", cwd="/p/repo/src", folder="work").prompt("one")
    assert index_bytes(world) == 10
