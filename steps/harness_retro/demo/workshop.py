"""The invented harness's hook scripts and commit, and the shop's git history."""

from pathlib import Path

from harness_retro.core.files import write_bytes, write_json
from harness_retro.repos import git

# During the week its owner made it allow `git log`. It still blocks `git diff`.
_GUARD_MAIN = r"""#!/bin/sh
call=$(cat)
case $call in
*'"command":"git log '*) exit 0 ;;
*'"command":"git '*main*) echo "BLOCKED: not on main" >&2; exit 2 ;;
esac
"""
_REQUIRE_PLAN = """#!/bin/sh
[ -f "$CLAUDE_PROJECT_DIR/docs/plan.md" ] && exit 0
echo "BLOCKED: write docs/plan.md first" >&2
exit 2
"""
# Not the user's own configuration, whose hooks and signing key have no place in a demo.
_GIT_VARIABLES = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Owner" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "owner@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


def write_hooks(harness: Path) -> None:
    groups = []
    for name, matcher, code in (("guard-main.sh", "Bash", _GUARD_MAIN), ("require-plan.sh", "Write", _REQUIRE_PLAN)):
        script = harness / ".claude" / "hooks" / name
        write_bytes(script, code.encode())
        script.chmod(0o755)
        handler = {"type": "command", "command": f'"$CLAUDE_PROJECT_DIR"/.claude/hooks/{name}'}
        groups.append({"matcher": matcher, "hooks": [handler]})
    write_json(harness / ".claude" / "settings.json", {"hooks": {"PreToolUse": groups}})


def commit_the_fix(harness: Path, finding: str, day: str) -> None:
    write_bytes(harness / "CLAUDE.md", b"Launch subagents with the model sonnet.\n")
    variables = _GIT_VARIABLES | {f"GIT_{role}_DATE": f"{day}T08:00:00Z" for role in ("AUTHOR", "COMMITTER")}
    git.run(harness, "init", "--initial-branch=main", variables=variables)
    git.run(harness, "add", "--all", variables=variables)
    git.run(harness, "commit", "--message", f"Name a model for subagents ({finding})", variables=variables)


def write_history(project: Path) -> None:
    """One task was squash-merged and never cleared away. Another is still going on."""

    def run(*arguments: str) -> None:
        git.run(project, *arguments, variables=_GIT_VARIABLES)

    def work_on(branch: str, file: str) -> None:
        run("switch", "--create", branch, "main")
        write_bytes(project / file, f'"""{branch}"""\n'.encode())
        run("add", file)
        run("commit", "--message", f"Add {file}")
        run("push", "--set-upstream", "origin", branch)
        run("switch", "main")

    origin = project.with_suffix(".git")
    run("init", "--bare", "--initial-branch=main", str(origin))
    run("init", "--initial-branch=main")
    run("remote", "add", "origin", str(origin))
    run("add", "--all")
    run("commit", "--message", "Start the shop")
    work_on("feat/7-discounts", "shop/discounts.py")
    work_on("feat/9-gift-cards", "shop/gift_cards.py")
    run("merge", "--squash", "feat/7-discounts")
    run("commit", "--message", "Add discount codes")
    run("push", "--set-upstream", "origin", "main")
    run("worktree", "add", ".claude/worktrees/discounts", "feat/7-discounts")
