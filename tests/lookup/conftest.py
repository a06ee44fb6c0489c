import shutil

import pytest


@pytest.fixture
def ids(world):
    """A session in which a bit of everything happens. Its transcripts are deleted, so only the store has it."""
    session = world.session("session-one")
    session.common = {"gitBranch": "fix"}
    session.record("attachment", attachment={"type": "skill_listing", "content": "- review: Reviews\n- ship: Ships"})
    found = {"prompt": session.prompt("Look at the PR")}
    session.reply("I will read the diff.")
    found["failed"] = session.call(
        "Bash", {"command": "gh pr diff 7 --stat"}, "Exit code 1\nunknown flag: --stat", True
    )
    found["hidden"] = session.call("Bash", {"command": "cd a && timeout 9 gh pr diff --stat | head"}, "unknown flag: x")
    found["ok"] = session.call("Bash", {"command": "gh pr view 7"}, "private output")
    found["mention"] = session.call("Bash", {"command": "git commit -m 'run gh pr diff --stat'"})
    found["write"] = session.call("Write", {"file_path": "/p/repo/src/a.py", "content": "a" * 3000 + "NEEDLE"})
    found["agent"] = session.call("Agent", {"subagent_type": "Explore"}, toolUseResult={"agentId": "a1"})
    found["inner"] = session.subagent("a1").call("Read", {"file_path": "/p/repo/docs/b.md"})
    found["denied"] = session.denied("Bash", {"command": "git push"}, "not yet")
    crash = {"type": "hook_non_blocking_error", "hookEvent": "Stop", "command": "./lint.sh", "stderr": "no ruff"}
    found["hook"] = session.record("attachment", attachment=crash | {"durationMs": 1500})
    later = world.session("session-two", start="2026-11-05T10:00")
    found["later"] = later.prompt("no, Смотри the DIFF again")
    later.turn({"type": "tool_use", "id": "toolu_waiting", "name": "Bash", "input": {"command": "sleep 99"}})
    found["waiting"] = "toolu_waiting"
    shutil.copy(session.path, world.session("the-fork").path)
    world.session("theirs", cwd="/p/other").prompt("the diff")
    world.cli("archive").ok()
    shutil.rmtree(world.claude)
    return found
