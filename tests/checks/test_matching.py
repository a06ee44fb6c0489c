import pytest
import yaml

from harness_retro.checks.acts import Call
from harness_retro.checks.past import refusal_of
from harness_retro.checks.reading import read_checks
from tests.support.world import write


@pytest.fixture
def refuses(tmp_path):
    def refuses(check, tool, arguments, cwd="/p/repo", branch="main", is_cut=False):
        checks = read_checks(write(tmp_path / "settings.yaml", yaml.safe_dump({"checks": {"it": check}})))
        return refusal_of(checks, Call(tool, arguments, cwd, is_cut), "/p/repo", branch, "") is not None

    return refuses


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npm", True),
        ("npm install", True),
        ("cd ui && CI=1 npm test | tail", True),
        ("sudo timeout 5 /usr/bin/npm i", True),
        ("for a in 1 2; do npm i $a; done", True),
        ("(cd ui; npm i)", True),
        ('echo "$(npm -v)"', True),
        ("bash -lc 'cd ui && npm i'", True),
        ("bash --login -e -c 'npm i'", True),
        ("npx npm-check", False),
        ("pnpm install", False),
        ("npmx", False),
        ('git commit -m "drop npm install"', False),
        ("git commit -m \"$(cat <<'EOF'\nnpm install is gone\nEOF\n)\"", False),
        ("cat > notes.md <<EOF\nnpm install\nEOF", False),
        ("grep -r 'npm install' . # npm i", False),
        ("which npm", False),
    ],
)
def test_a_command_is_a_case_and_a_mention_is_none(refuses, line, expected):
    assert refuses({"never": "Bash(npm *)"}, "Bash", {"command": line}) == expected


@pytest.mark.parametrize(
    ("rule", "tool", "arguments", "expected"),
    [
        ("Bash(git merge *)", "Bash", {"command": "git -C ../x --no-pager -c a=b merge main"}, True),
        ("Bash(git merge:*)", "Bash", {"command": "git merge-base a b"}, False),
        ("Bash(sudo *)", "Bash", {"command": "ls && sudo rm x"}, True),
        ("PowerShell(Remove-Item *)", "PowerShell", {"command": "ls; remove-item x"}, True),
        ("Edit(db/migrations/*.sql)", "Write", {"file_path": "/p/repo/db/migrations/1.sql"}, True),
        ("Edit(db/**)", "Edit", {"file_path": "/p/repo/.claude/worktrees/a/db/1.sql"}, True),
        ("Edit(**/*.sql)", "Edit", {"file_path": "/tmp/1.sql"}, False),
        ("Edit(*.{sql,csv})", "Edit", {"file_path": "a/b.csv"}, True),
        ("Edit(//etc/**)", "Edit", {"file_path": "/etc/hosts"}, True),
        ("Write(db/**)", "Edit", {"file_path": "/p/repo/db/1.sql"}, False),
        ("Read(.env)", "Bash", {"command": "cd app && cat .env"}, True),
        ("Read(.env)", "Bash", {"command": "echo .env >> .gitignore"}, False),
        ("Agent(Explore)", "Task", {"subagent_type": "Explore"}, True),
        ("Skill(deploy)", "Skill", {"skill": "deploy-docs"}, False),
        ("WebFetch(domain:example.com)", "WebFetch", {"url": "https://me@EXAMPLE.com:8/a"}, True),
        ("WebFetch(domain:example.com)", "WebFetch", {"url": "https://a.org/example.com"}, False),
        ("mcp__github", "mcp__github__merge", {}, True),
        ("TodoWrite", "TodoWrite", {}, True),
    ],
)
def test_the_permission_syntax(refuses, rule, tool, arguments, expected):
    assert refuses({"never": rule}, tool, arguments) == expected


def test_instead_spares_its_own_command_and_not_the_whole_line(refuses):
    check = {"never": "Bash(npm *)", "instead": ["Bash(pnpm *)", "Bash(npm view *)"]}
    assert not refuses(check, "Bash", {"command": "npm view left-pad"})
    assert refuses(check, "Bash", {"command": "pnpm build && npm i"})


def test_with_is_about_what_an_edit_adds(refuses):
    check, file = {"never": "Edit(**/*.py)", "with": r"^\s+import "}, {"file_path": "a.py"}
    assert refuses(check, "Edit", file | {"old_string": "x", "new_string": "x\n    import os"})
    assert refuses(check, "MultiEdit", file | {"edits": [{"old_string": "", "new_string": "  import os"}]})
    assert not refuses(check, "Edit", file | {"old_string": "  import os\nx", "new_string": "  import os\ny"})
    assert not refuses(check, "Write", file | {"content": "import os"})


def test_without_is_not_judged_on_a_text_that_was_cut(refuses):
    check, call = {"never": "Bash(gh pr create *)", "without": "Proposed change"}, {"command": "gh pr create -b x"}
    assert refuses(check, "Bash", call)
    assert not refuses(check, "Bash", call, is_cut=True)
    assert not refuses(check, "Bash", {"command": "gh pr create -b \"$(cat <<'E'\n## Proposed change\nE\n)\""})


@pytest.mark.parametrize(
    ("line", "branch", "expected"),
    [
        ("git commit", "main", True),
        ("git commit", "release/1", True),
        ("git commit", "feat/x", False),
        ("git commit", "", False),
        ("git switch -c feat/x && git commit", "main", False),
        ("cd .worktrees/x && git commit", "main", False),
        ("git worktree add x -b x && cd x && git commit", "main", False),
        ("gh pr checkout 12 && git commit", "main", False),
        ("git --git-dir=/tmp/o/.git commit", "main", False),
        ("git checkout -- a.txt && git commit", "main", True),
        ("git -C ../other commit", "main", False),
        ('cd "$DIR" && git commit', "main", False),
    ],
)
def test_on_branch_holds_only_where_the_branch_is_known(refuses, line, branch, expected):
    check = {"never": "Bash(git commit *)", "on_branch": ["main", "release/*"]}
    assert refuses(check, "Bash", {"command": line}, branch=branch) == expected


@pytest.mark.parametrize(
    ("cwd", "line", "expected"),
    [
        ("/p/repo", "go test", True),
        ("/p/repo", "cd src/cli && go test", False),
        ("/p/repo/src", "go test", False),
        ("/p/repo/src", "cd ../src2 && go test", True),
        ("/tmp", "go test", False),
    ],
)
def test_outside_follows_the_shells_folder(refuses, cwd, line, expected):
    assert refuses({"never": "Bash(go *)", "outside": "./src/"}, "Bash", {"command": line}, cwd=cwd) == expected


def test_a_runner_does_not_make_a_command_banned(refuses):
    assert not refuses({"never": "Bash(python *)"}, "Bash", {"command": "uv run python a.py"})
