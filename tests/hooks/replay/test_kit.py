"""Which of the harness's files reach a sandbox."""

import shutil
import sys
from contextlib import ExitStack

import pytest

from tests.support.world import ALLOW, append, git, write

PYTHON = sys.executable
PROJECT = '"$CLAUDE_PROJECT_DIR"'
EXITS_WITH = "import os, sys\nfrom pathlib import Path\n{}\nsys.exit(int(code))"


@pytest.mark.parametrize(
    ("body", "file"),
    [
        ('exit $(cat "$CLAUDE_PROJECT_DIR/.claude/deny.txt")', ".claude/deny.txt"),
        ('exit $(cat "${CLAUDE_PROJECT_DIR:-.}"/.claude/data/*.txt)', ".claude/data/a.txt"),
        (f'conf={PROJECT}/.claude\nexit $(cat "$conf/deny.txt")', ".claude/deny.txt"),
        (f'tool=Bash\nexit $(cat {PROJECT}/.claude/deny/"$tool".txt)', ".claude/deny/Bash.txt"),
        (f"exit $(find {PROJECT}/.claude/data -type f | xargs cat)", ".claude/data/deep/a"),
        ('exit $(cat "$CLAUDE_PROJECT_DIR/.claude/deny list.txt")', ".claude/deny list.txt"),
        ("exit $(cat ~/.claude/deny.txt)", "deny.txt"),
        (f"exit $(cat {PROJECT}/.claude/policy/deny.txt)", "policy/deny.txt"),
        ('top=$(cd "$(dirname "$0")/../.." && pwd)\nexit $(cat "$top/config/deny")', "config/deny"),
    ],
)
def test_a_shell_hooks_data(world, rig, body, file):
    rig.hook(body)
    write(world.harness / file, "2")
    assert rig.got() == "block"


@pytest.mark.parametrize("command", ["sh ~/.claude/hooks/guard.sh", None])
def test_the_projects_data_for_a_hook_in_the_home_folder_or_an_inline_one(world, rig, command):
    body = f"exit $(cat {PROJECT}/.claude/deny.txt)"
    rig.script("hooks/guard.sh", body)
    rig.handler(command=command or body)
    write(world.harness / ".claude/deny.txt", "2")
    assert rig.got() == "block"


@pytest.mark.parametrize("pattern", [".claude/rules.d/*.sh", ".claude/rules.d/[0-9]*", "rules.d/*.sh", "rules.d/*"])
def test_globbed_libraries(rig, pattern):
    rig.hook(f'for rule in {PROJECT}/{pattern}; do [ -f "$rule" ] && . "$rule"; done; exit 0')
    rig.script(f"{pattern.rpartition('/')[0]}/10-push.sh", "exit 2")
    assert rig.got() == "block"


@pytest.mark.parametrize(
    ("lines", "file"),
    [
        ('code = (Path(__file__).parent.parent / "config" / "deny.txt").read_text()', "config/deny.txt"),
        ('TOP = Path(__file__).resolve().parents[1]\ncode = (TOP/"config"/"deny").read_text()', "config/deny"),
        ('code = open(os.path.join(os.path.dirname(__file__), "..", "deny.txt")).read()', "deny.txt"),
        ('code = Path(os.environ["CLAUDE_PROJECT_DIR"], ".claude", "deny.txt").read_text()', ".claude/deny.txt"),
        ('sys.path.append(os.environ["CLAUDE_PROJECT_DIR"])\nfrom lib.rules import code', "lib/rules.py"),
        ('sys.path.append(os.environ["CLAUDE_PROJECT_DIR"] + "/a")\nimport re, lib.b\ncode = lib.b.code', "a/lib/b.py"),
    ],
)
def test_a_python_hooks_data_and_namespace_packages(world, rig, lines, file):
    write(world.harness / "hooks/guard.py", EXITS_WITH.format(lines))
    write(world.harness / file, "code = 2" if file.endswith(".py") else "2")
    rig.handler(command=f"{PYTHON} {PROJECT}/hooks/guard.py")
    assert rig.got() == "block"


@pytest.mark.parametrize(
    "command",
    [
        f"cd {PROJECT} && {PYTHON} hooks/guards/bash.py",
        f"cd {PROJECT}/hooks/guards && {PYTHON} bash.py",
        f"cd {PROJECT}; cd hooks; (cd /); {PYTHON} ./guards/bash.py",
        f'cd "$(git rev-parse --show-toplevel 2>/dev/null)" && sh -c "{PYTHON} hooks/guards/bash.py"',
        f"cd .. && {PYTHON} hooks/guards/bash.py",
        f"cd ~/.claude/hooks && {PYTHON} guards/bash.py",
        f"cd '/Users/some one/harness/hooks' && {PYTHON} guards/bash.py",
        f"cd {PROJECT}/hooks && {PYTHON} -m guards.bash",
        f"PYTHONPATH=$HOME/.claude/hooks {PYTHON} -m guards.bash",
        f"export PYTHONPATH={PROJECT}/hooks; {PYTHON} -B -m guards.bash",
    ],
)
def test_a_command_that_changes_folder_or_runs_a_module(world, rig, command):
    write(world.harness / "hooks/guards/bash.py", "raise SystemExit(2 * ('push' in input()))")
    rig.handler(command=command)
    for call, expected in (("git log", "allow"), ("git push", "block")):
        rig.case(call, expected, {"cwd": "/home/me/p/src"})
    assert "2 as expected" in rig.test().ok().out


@pytest.mark.parametrize("place", ["harness", "dotfiles"])
@pytest.mark.parametrize("is_a_folder", [False, True])
def test_a_linked_hook_finds_its_real_folder(world, rig, place, is_a_folder):
    top = world.harness if place == "harness" else world.root / place
    real = rig.script(top / "tools/guard.sh", '. "$(dirname "$(readlink -f "$0")")/common.sh"')
    common = rig.script(top / "tools/common.sh", "exit 2")
    rig.handler(command=f"{PROJECT}/.claude/hooks/guard.sh")
    link = world.harness / ".claude/hooks/guard.sh"
    link, real = (link.parent, real.parent) if is_a_folder else (link, real)
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(real)
    world.blocks(1)
    world.label(ALLOW)
    world.run().ok()
    assert "got       block" in world.cli("hooks", "test").out
    write(common, "exit 0")
    world.run().ok()
    assert world.kept()["metrics"]["false_blocks"]["fixed"] == 1


def test_a_label_stands_in_for_data_but_neither_for_the_script_nor_in_the_harness(world, rig):
    rig.hook(f"exit $(cat {PROJECT}/.claude/deny.txt)")
    real, package = write(world.harness / "policy/deny.txt", "2"), write(world.harness / "node_modules/a", "mine")
    (world.harness / ".claude/deny.txt").symlink_to(real)
    rig.case(sandbox={"files": {".claude/deny.txt": "0", ".claude/hooks/guard.sh": "exit 1", "node_modules/a": "x"}})
    rig.case(expected="block")
    rig.test().ok()
    assert (real.read_text(), package.read_text()) == ("2", "mine")


def test_the_projects_files_stay_out_and_the_setting_is_named(world, rig):
    guard = f"case $1 in {PROJECT}/src/* | ~/.claude/*.md | */a.md) ;; esac; [ -e src -o -e a.md ] && exit 1"
    rig.hook(f'here=$(dirname "$0")\n{guard}\n[ -f {PROJECT}/config/deny.txt ] && exit 2; exit 0')
    for name in ("config/deny.txt", "src/a.py", "a.md"):
        write(world.harness / name, "x")
    rig.case()
    note = next(line for line in rig.test().ok().out.splitlines() if line.startswith("note:"))
    assert ("lacks config/deny.txt;" in note, "hooks.files" in note) == (True, True)
    rig.case(expected="block", sandbox={"files": {"config/deny.txt": ""}})
    assert "note:" not in rig.test().ok().out
    world.settings("hooks: {files: [config]}")
    assert rig.got() == "block"


def test_state_that_git_ignores_and_other_worktrees_stay_out(world, rig):
    rig.hook(f"ls {PROJECT}/.claude/state/approved || ls {PROJECT}/.claude/worktrees/* || exit 2")
    git(world.harness, "init")
    for name in (".gitignore", ".claude/state/approved", ".claude/worktrees/x/a.sh"):
        write(world.harness / name, "state/")
    assert rig.got() == "block"
    write(world.harness / ".gitignore", ".claude/")
    assert rig.got() == "allow"


def test_a_file_that_could_not_be_foreseen_is_an_error_that_names_the_setting(world, rig):
    write(world.harness / "hooks/guard.py", "open('yned'[::-1])")
    write(world.harness / "deny", "")
    rig.handler(command=f"{PYTHON} hooks/guard.py")
    assert (rig.got(), "hooks.files" in rig.test().out) == ("error", True)
    world.settings("hooks: {files: [deny]}")
    assert rig.got() == "allow"


def test_data_and_globbed_libraries_make_the_replay_stale(world, rig):
    rig.hook(f'cat {PROJECT}/.claude/deny.txt; for rule in {PROJECT}/.claude/rules.d/*.sh; do . "$rule"; done')
    files = [write(world.harness / ".claude" / name, "true") for name in ("deny.txt", "rules.d/a.sh")]
    world.blocks(1)
    world.label(ALLOW)
    world.run().ok()
    for file in files:
        append(file, "\n")
        assert world.run().ok().reran == ["hook_replay"]
    write(world.harness / ".claude/rules.d/b.sh", "true")
    assert "b.sh is new" in world.run().ok().line("hook_replay")
    write(world.harness / ".claude/skills/a/SKILL.md", "unrelated")
    # A skill is a part of the harness's contents, which only the last steps read.
    assert world.run().ok().reran == ["check_proposals", "findings", "draft", "report"]


def test_a_script_runs_while_a_file_that_we_copied_is_still_open_for_writing(rig, monkeypatch):
    """As it is in a child that another thread forked during the copy, and that has not started its program yet."""
    rig.hook("exit 0")
    copy, held = shutil.copyfile, []
    with ExitStack() as stack:

        def copy_and_hold(source, target, **options):
            copy(source, target, **options)
            held.append(stack.enter_context(open(target, "ab")))

        monkeypatch.setattr(shutil, "copyfile", copy_and_hold)
        assert (rig.got(), len(held)) == ("allow", 1)
