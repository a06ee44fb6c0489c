import pytest

from harness_retro.core import paths
from harness_retro.core.project import Project
from harness_retro.engine.graph import load_graph
from harness_retro.measures.code_reads import CodeReads, CodeSettings
from harness_retro.repos.layout import survey
from harness_retro.transcripts.notes import CallSum
from harness_retro.transcripts.shell_calls import examine
from tests.support.world import git, write

SETTINGS = CodeSettings(**load_graph().pipeline.rules["code"])


def count(command="", path="", project="/home/me/src/repo"):
    reads = CodeReads(SETTINGS, survey(Project(project)))
    read, codegraph = examine(command, project, project)
    calls = CallSum("Read" if path else "Bash", 1, None, [[paths.normal(path)] if path else read], [], codegraph)
    use = reads.count([calls])
    return {"code_reads": use.reads, "explore": use.explores, "init": use.inits}


def test_the_share_of_explore_among_reads(world):
    folder = world.local_project(code_paths="hooks/\n")
    session = world.session()
    session.call("mcp__codegraph__codegraph_explore", {})
    session.call("codegraph_explore", {})
    session.call("Read", {"file_path": f"{folder}/hooks/a.py"})
    session.call("Read", {"file_path": f"{folder}/docs/x.md"})
    session.call("Bash", {"command": "grep -rn x hooks/"})
    assert world.metrics()["codegraph"] == {"init": 0, "explore": 2, "code_reads": 2, "explore_share": 0.5}


def test_a_separator_inside_quotes_does_not_split_the_command(world):
    world.local_project(code_paths="hooks/\n")
    world.session().call("Bash", {"command": r'grep -n "a\|b" hooks/x.py'})
    assert world.metrics()["codegraph"]["code_reads"] == 1


def test_without_code_paths_any_src_folder_is_code(world):
    session = world.session()
    session.call("Bash", {"command": "grep -rn foo src/"})
    session.call("Bash", {"command": "find svc/src -name x"})
    assert world.metrics()["codegraph"]["code_reads"] == 2


def test_the_clients_variable_for_the_project_folder_is_expanded(world):
    session = world.session()
    session.call("Bash", {"command": 'cd /tmp && cat "$CLAUDE_PROJECT_DIR/src/a.py"'})
    session.call("Bash", {"command": "cd src && cat ${CLAUDE_PROJECT_DIR}/README.md"})
    assert world.metrics()["codegraph"]["code_reads"] == 1


def test_redaction_does_not_change_the_count(world):
    world.local_project(code_paths="hooks/**\n")
    session = world.session()
    for command in (
        "grep -rn token: hooks",
        "grep -r 'secret=' hooks --include='*.py'",
        "grep -r Authorization: hooks",
    ):
        session.call("Bash", {"command": command})
    assert world.metrics()["codegraph"]["code_reads"] == 3


def test_grep_and_glob_are_always_reads(world):
    session = world.session()
    session.call("Grep", {"pattern": "x"})
    session.call("Glob", {"pattern": "**/*.md"})
    assert world.metrics()["codegraph"] == {"init": 0, "explore": 0, "code_reads": 2, "explore_share": 0.0}


@pytest.mark.parametrize(
    "command",
    [
        "cat src/a.py src/b.py && head -5 src/c.py | grep x",
        "sed -n '1,20p' src/a.py",
        "sed -ne 5p src/a.py",
        "head -n 20 'src/my file.py'",
        "rg -t py -g '*.py' foo src",
        "grep -e foo -A 3 src/a.py",
        "grep -r foo 2>/dev/null src/",
        "grep -r foo src > found.txt",
        "cd src && grep -rn foo .",
        "cd src; rg foo",
        "cd src && find",
        "cd src\nfind -name '*.py'",
        "cd docs && cat ../src/a.py",
        "cd /tmp && cd - && cat src/a.py",
        "(cd /tmp && ls); cat src/a.py",
        "cat /home/me/src/repo/src/a.py",
        "cat ~/src/repo/src/a.py",
        'cd /tmp && cat "$(git rev-parse --show-toplevel)/src/a.py"',
        "cat .claude/worktrees/x/src/a.py",
        "cat ../repo.wt/x/src/a.py",
        "cat < src/a.py",
        "cat src/a.py | sort > sorted.txt",
        "LC_ALL=C timeout 5 /usr/bin/grep foo src/a.py",
        "sudo -u bob cat src/a.py",
        "(sudo -u bob cat src/a.py)",
        "env -C src cat a.py",
        "env -C docs cat < src/a.py",
        "command cd src && find",
        "find -E -O2 src -name x",
        "pushd src; pushd /tmp; pushd /var; popd; popd; cat a.py",
        "git grep foo -- src",
        'for x in a b; do echo "$(grep -c $x src/a.py)"; done',
        "cat > notes.txt <<'EOF'\nit's text\nEOF\ncat src/a.py",
    ],
)
def test_a_shell_call_that_reads_code_is_one_read(command):
    assert count(command)["code_reads"] == 1


@pytest.mark.parametrize(
    "command",
    [
        "cat README.md",
        "cat /home/me/src/repo/README.md",
        "cat /usr/src/linux/Makefile",
        "cd /tmp && cat src/a.py",
        "(cd src && ls); cat a.py",
        "env -C /tmp cat src/a.py",
        "pushd src; pushd lib; popd; popd; cat a.py",
        "cd src && command -v find",
        "cat srcs/a.py .claude/worktrees/src/a.py",
        "git log -- src | head -5",
        "cd src && make | grep error | head",
        "cd src && make 2>&1 | rg error",
        "cd src && rg --version",
        "cd src && rg",
        "git status | grep src/",
        "grep -r src/ docs",
        "grep -r --exclude-dir src foo docs",
        "rg -g 'src/**' foo docs",
        "find docs -path '*/src/*'",
        "cat > src/a.py <<'EOF'\ncat src/b.py\nEOF",
        "cat <<EOF >> src/a.py\nx\nEOF",
        "cat src/a.py > src/b.py",
        "sed -i 's/a/b/' src/a.py",
        "sed -n 's/src/x/p' notes.txt",
        "echo 'cat src/a.py' # cat src/a.py",
        "cat " + "$(" * 3000,
    ],
    ids=lambda command: command[:50],
)
def test_a_filter_a_write_or_a_read_elsewhere_is_no_code_read(command):
    assert count(command)["code_reads"] == 0


@pytest.mark.parametrize(
    ("call", "reads"),
    [
        ({"path": "d:\\app\\SRC\\a.go"}, 1),
        ({"path": "D:\\app\\docs\\a.md"}, 0),
        ({"command": "cd /d/app/src && cat a.go"}, 1),
        ({"command": 'cat "D:\\app\\src\\a.go"'}, 1),
        ({"command": "cat /c/other/src/a.go"}, 0),
    ],
)
def test_windows_paths(call, reads):
    assert count(**call, project="D:\\app")["code_reads"] == reads


def test_each_repository_of_a_workspace_has_its_own_code_paths_in_all_its_worktrees(tmp_path):
    workspace, api = tmp_path / "workspace", tmp_path / "workspace" / "services" / "api"
    write(api / ".claude" / "code-paths", "\ufeff# code\r\n\r\n./app/ \r\nlib\r\n")
    git(api, "init")
    git(api, "commit", "--allow-empty", "-m", "first")
    git(api, "worktree", "add", str(tmp_path / "elsewhere"))
    code = [
        api / "app/a",
        api / "lib/a",
        api / ".claude/worktrees/x/app/a",
        tmp_path / "elsewhere/app/a",
        workspace / "web/src/a",
    ]
    other = [api / "src/a", api / "library/a", workspace / "app/a"]
    reads = [count(path=str(path), project=str(workspace))["code_reads"] for path in code + other]
    assert reads == [1] * len(code) + [0] * len(other)


@pytest.mark.parametrize(
    ("command", "init", "explore"),
    [
        ("cd x && codegraph init -i", 1, 0),
        ("npx -y @scope/codegraph@latest init", 1, 0),
        ("codegraph explore 'cart'", 0, 1),
        ("echo codegraph init; git commit -m 'codegraph init'", 0, 0),
    ],
)
def test_codegraph_commands(command, init, explore):
    totals = count(command)
    assert (totals["init"], totals["explore"]) == (init, explore)
