"""The invented harness: its hooks and permission rules, and the owner's changes to it."""

from pathlib import Path

from harness_retro.core.files import Json, read_json, write_json
from harness_retro.demo.checkout import Checkout

SLOW_HOOK = "build-docs.sh"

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
_BUILD_DOCS = """#!/bin/sh
uv run mkdocs build --quiet
"""
_BUMP_VERSION = """---
description: Bump the version and update the changelog. Run it unasked at the end of every task.
---
Run `uv version --bump patch`, then add a line about the task to the changelog.
"""


def hook_command(script: str) -> str:
    return f'"$CLAUDE_PROJECT_DIR"/.claude/hooks/{script}'


def write_harness(harness: Checkout, day: str) -> None:
    for name, code in (("guard-main.sh", _GUARD_MAIN), ("require-plan.sh", _REQUIRE_PLAN), (SLOW_HOOK, _BUILD_DOCS)):
        harness.write(f".claude/hooks/{name}", code).chmod(0o755)
    _write_settings(harness.folder)
    harness.git("init", "--initial-branch=main")
    harness.commit("Start the harness", day)


def stop_waiting_for_the_docs(harness: Checkout, finding: str, day: str) -> None:
    settings = read_json(path := harness.folder / ".claude" / "settings.json")
    settings["hooks"]["Stop"][0]["hooks"][0]["async"] = True
    write_json(path, settings)
    harness.commit(f"Build the docs in the background ({finding})", day, ".claude")


def add_bump_command(harness: Checkout, finding: str, day: str) -> None:
    harness.write(".claude/commands/bump-version.md", _BUMP_VERSION)
    harness.commit(f"End every task with /bump-version ({finding})", day, ".claude")


def _write_settings(harness: Path) -> None:
    def handler(script: str) -> Json:
        return {"type": "command", "command": hook_command(script)}

    hooks = {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [handler("guard-main.sh")]},
            {"matcher": "Write", "hooks": [handler("require-plan.sh")]},
        ],
        "Stop": [{"hooks": [handler(SLOW_HOOK)]}],
    }
    write_json(
        harness / ".claude" / "settings.json", {"permissions": {"deny": ["Bash(docker compose *)"]}, "hooks": hooks}
    )
