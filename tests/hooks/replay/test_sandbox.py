"""What a hook finds around it, and how its own files are found."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.repository import snapshot
from tests.support.world import ALLOW, append, fake_hex, write

ON_A_BRANCH_WITH_A_PLAN = '[ "$(git branch --show-current)" = feat/1 ] && grep -q plan docs/plan.md || exit 2'


def test_the_labels_files_and_branch_and_no_case_sees_another(world, rig):
    is_clean = 'git diff-index --quiet HEAD && [ -z "$(git status --porcelain)" ] || exit 1'
    rig.hook(f"{is_clean}; touch mark ~/mark; {ON_A_BRANCH_WITH_A_PLAN}")
    plan = {"docs/plan.md": "# plan"}
    write(world.harness / "docs/plan.md", "the harness's own plan")
    rig.case(sandbox={"branch": "feat/1", "files": plan})
    rig.case(row={"branch": "feat/1"}, sandbox={"files": plan})
    rig.case(expected="block", sandbox={"branch": "feat/1"})
    rig.case(expected="block", row={"branch": "feat/1"}, sandbox={"branch": "main", "files": plan})
    rig.test().ok()
    before = snapshot(world.harness)
    world.cli("hooks", "test").ok()
    assert (snapshot(world.harness), Path.home().joinpath("mark").exists()) == (before, False)
    assert list(Path.home().glob(".cache/harness-retro/*")) == []


def test_a_call_from_a_worktree_is_replayed_in_one(rig):
    rig.hook('[ "$(git rev-parse --git-dir)" != "$(git rev-parse --git-common-dir)" ] || exit 2')
    inside = "/home/me/p/.claude/worktrees/x"
    rig.case(row={"root": inside, "cwd": inside}, sandbox={"branch": "x"})
    rig.case(expected="block")
    rig.test().ok()


@pytest.mark.parametrize("root", ["/home/me/p", "/home/me/p/.claude/worktrees/x"])
def test_the_labels_files_are_what_its_branch_adds_to_main_unless_they_are_ignored(world, rig, root):
    looks = "git diff --name-only main...HEAD; git status --porcelain --ignored; git branch --show-current"
    rig.hook(f"({looks}) > {world.root}/seen")
    files = {".gitignore": ".env", ".env": "A=1", "docs/plan.md": "# plan"}
    rig.case(row={"root": root, "cwd": root}, sandbox={"branch": "feat/1", "files": files})
    rig.test().ok()
    assert (world.root / "seen").read_text().splitlines() == [".gitignore", "docs/plan.md", "!! .env", "feat/1"]


@pytest.mark.parametrize(("branch", "branches"), [("master", ["master"]), ("main/x", ["main/x", "master"])])
def test_a_branch_that_main_cannot_stand_beside(world, rig, branch, branches):
    rig.hook(f"git branch --format='%(refname:short)' > {world.root}/seen")
    rig.case(sandbox={"branch": branch})
    rig.test().ok()
    assert (world.root / "seen").read_text().split() == branches


def test_a_commit_in_one_cases_worktree_is_not_seen_in_another(rig):
    rig.hook("git log --all --format=%s | grep -q Mine && exit 2; git commit -q --allow-empty -m Mine")
    for _ in range(12):
        rig.case(row={"root": "/home/me/p/.worktrees/x", "cwd": "/home/me/p/.worktrees/x"})
    assert "12 as expected" in rig.test().ok().out


def test_a_call_recorded_on_windows(rig):
    rig.hook('grep -q "$CLAUDE_PROJECT_DIR/src/a.py" && exit 2; exit 0')
    row = {"root": "D:\\p", "cwd": "D:\\p", "started_in": "d:\\p", "home": None}
    rig.case(("Write", {"file_path": "d:\\p\\src\\a.py"}), "block", row)
    rig.test().ok()


def test_a_labels_input_stands_in_and_is_never_shown(rig):
    rig.hook(f"grep {fake_hex()} >&2 && exit 2; exit 0")
    rig.case("tea --token <redacted>", input={"command": f"tea --token {fake_hex()}"})
    out = rig.test().out
    assert ("got       block" in out, fake_hex() in out) == (True, False)


def test_the_owners_tokens_and_folders_do_not_reach_a_hook(rig, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", fake_hex())
    rig.hook('[ -z "$GITEA_TOKEN$HARNESS_RETRO_HOME" ] && [ "$CLAUDE_CONFIG_DIR" = ~/.claude ] || exit 2')
    assert rig.got() == "allow"


@pytest.mark.parametrize("path", ["../x", "/etc/x", "a/../../x", "~/x", "C:\\x", "..\\x", ".git/hooks/pre-commit", ""])
def test_a_path_that_leaves_the_sandbox_is_refused_in_a_label_and_in_the_corpus(world, rig, path):
    rig.hook("exit 0")
    rig.case(sandbox={"files": {path: "x"}})
    world.cli("hooks", "build").refused("hook-labels", "sandbox path")
    write(world.fixtures / "hook-corpus.jsonl", {"id": "a", **ALLOW, "sandbox": {"files": {path: "x"}}})
    world.cli("hooks", "test").refused("hook-corpus.jsonl", "sandbox path")


@pytest.mark.parametrize(
    "handler",
    [
        {"command": "hooks/guard.sh"},
        {"command": "bash ${CLAUDE_PROJECT_DIR}/hooks/guard.sh"},
        {"command": "~/.claude/hooks/guard.sh"},
        {"command": 'bash "$HOME/projects/harness/hooks/guard.sh"'},
        {"command": "/Users/someone/harness/hooks/guard.sh"},
        {"command": "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"},
        {"command": "bash -c '$(git rev-parse --show-toplevel)/hooks/guard.sh'"},
        {"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/hooks/guard.sh"]},
    ],
)
def test_a_script_is_found_in_the_harness_however_it_is_named(rig, handler):
    rig.script("hooks/guard.sh", '. "$(dirname "$0")/../lib/common.sh"; refuse')
    rig.script("lib/common.sh", "refuse() { exit 2; }")
    rig.handler(**handler)
    assert rig.got() == "block"


def test_a_python_hook_with_its_own_package(rig):
    body = "import pathlib, sys\nsys.path.insert(0, str(pathlib.Path(__file__).parents[1]))\nfrom rules import CODE"
    rig.script("hooks/guard.py", f"{body}\nsys.exit(CODE)", shebang="")
    rig.script("rules/__init__.py", "CODE = 2", shebang="")
    rig.handler(command=f"{sys.executable} $CLAUDE_PROJECT_DIR/hooks/guard.py")
    assert rig.got() == "block"


def test_what_makes_the_replay_stale(world, rig):
    hook = rig.hook('. "$CLAUDE_PROJECT_DIR/lib/common.sh"')
    common = rig.script("lib/common.sh", 'source_dir="$CLAUDE_PROJECT_DIR/lib"; . "$source_dir/deep.sh"')
    deep, data = rig.script("lib/deep.sh", "true"), write(world.harness / "policy/words.txt", "a")
    world.settings("hooks: {files: ['policy/*.txt']}")
    world.blocks(1)
    world.label(ALLOW)
    world.run().ok()
    for file in (hook, common, deep, data, rig.settings):
        append(file, "\n")
        result = world.run().ok()
        # The hook's own script is a part of the harness's contents too, which the last steps read.
        assert result.reran == [
            "hook_replay",
            *(["check_proposals", "findings", "draft", "report"] if file == hook else []),
        ]
        assert file.name in result.line("hook_replay")
    write(world.harness / "README.md", "unrelated")
    assert world.run().ok().reran == []
    os.chmod(hook, 0o644)
    assert world.run().ok().reran == [
        "hook_replay",
        "apply_labels",
        "findings",
        "surroundings",
        "patches",
        "summary",
        "compare",
        "draft",
        "report",
    ]
