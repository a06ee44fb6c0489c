"""The feature cycle as the skill leads it, with real hooks and a real forge."""

import json
import os
import re
import shlex

import yaml

from tests.support.world import BLOCK, append, edit, process, write

GUARD = "#!/bin/sh\nif grep -q 'git '; then echo 'BLOCKED: no git' >&2; exit 2; fi\n"
PLAN = "#!/bin/sh\n[ -f docs/plan.md ] || { echo 'BLOCKED: no plan' >&2; exit 2; }\n"


def harness_with_two_hooks(world, forge):
    groups = []
    for name, matcher, code in (("guard.sh", "Bash", GUARD), ("plan.sh", "Write", PLAN)):
        write(world.harness / "hooks" / name, code).chmod(0o755)
        groups.append(
            {"matcher": matcher, "hooks": [{"type": "command", "command": f"$CLAUDE_PROJECT_DIR/hooks/{name}"}]}
        )
    write(world.harness / ".claude" / "settings.json", {"hooks": {"PreToolUse": groups}})
    world.cli("init").ok()
    forge.git("add", ".")
    forge.commit({".gitignore": ".claude/worktrees/\n"}, push=True)
    return (world.harness / ".claude" / "skills" / "harness-retro" / "SKILL.md").read_text()


def test_every_command_of_the_skill_in_its_order(world, forge):
    skill, main = harness_with_two_hooks(world, forge), forge.tips()["main"]
    front_matter = yaml.safe_load(skill.split("---\n")[1])
    assert (front_matter["name"], front_matter["disable-model-invocation"]) == ("harness-retro", True)
    session = world.blocks(1)
    session.blocked("Write", {"file_path": "/p/repo/src/a.py"}, "plan.sh", "BLOCKED: no plan")
    session.blocked("Bash", {"command": "git fetch"}, "guard.sh", "BLOCKED: no git")
    corrections = [session.prompt("No, do not ask me"), session.prompt("Why ask again?")]
    commit = session.call("Bash", {"command": "ruff check . && git commit -m Cart"})
    commands = "".join(re.findall(r"```sh\n(.*?)```", skill, re.DOTALL)).splitlines()
    assert all(any(line.startswith(it) for line in commands) for it in re.findall("`(harness-retro [^`]*)`", skill))
    values = {"PROJECT": world.project, "ID": corrections[1], "WORDS": "ask", "START": "2026-11-01"}

    def run_next(code=0):
        line = re.sub(r"\b[A-Z]{2,}\b", lambda name: shlex.quote(str(values[name[0]])), commands.pop(0))
        result = process(["bash", "-o", "pipefail", "-c", line])
        assert result.code == code, result.err
        return result

    values["ISSUE"] = re.search(r"#(\d+), opened", run_next().out)[1]
    worktree = world.harness / ".claude" / "worktrees" / "retro-1"
    forge.git("worktree", "add", "-b", "worktree-retro-1", str(worktree))
    os.chdir(worktree)
    stop = run_next(code=4)
    values["NAME"] = name = stop.out.split()[1]
    hook_labels, correction_labels = re.findall(r"```json\n(.*?)```", skill, re.DOTALL)
    example = json.loads(hook_labels)
    block, allow, skip = example["labels"].values()
    ids = dict.fromkeys(re.findall(r"[\d-]{10}-00\d", stop.err))
    labels = dict(zip(ids, [allow | {"known": "RT-1"}, block, skip], strict=True))
    write(worktree / re.search(r"Label them in +(.*)", stop.err)[1], example | {"labels": labels})
    run_next()
    assert "1 known to differ" in run_next().out
    kind = json.loads(correction_labels)["labels"]["<id>"]
    write(worktree / f"docs/retro/fixtures/correction-labels-{name}.json", {"labels": dict.fromkeys(corrections, kind)})
    run_next()
    append(worktree / ".claude/harness-retro.yaml", re.findall(r"```yaml\n(.*?)```", skill, re.DOTALL)[0])
    assert "3 checks" in run_next().line("checks")
    assert re.search(r"^>.*Why ask again", run_next().out, re.MULTILINE)
    assert "2 cases in 1 session" in run_next().out
    assert corrections[0] in run_next().out
    assert "3 cases in 1 session" in run_next().out
    assert commit in run_next().out
    calls, busiest = run_next().out.split()
    assert calls == "4"
    assert "do not ask me" in world.cli("show", busiest).ok().out
    run_next()
    run_next()
    run_next()
    assert commands == []

    [pull], [issue] = forge.pulls(), forge.issues()
    assert (pull["head"]["ref"], pull["merged"], forge.tips()["main"]) == ("worktree-retro-1", False, main)
    assert pull["body"].startswith(f"Closes #{issue['number']}\n")
    assert "RT-2 `A correction repeats: asks needless confirmation`" in pull["body"]
    assert {f"docs/retro/{name}.md", f"docs/retro/{name}.metrics.json", ".claude/harness-retro.yaml"} < set(
        forge.changed_in(pull)
    )
    process(["bash", "tests/run.sh"]).ok()


def test_a_mended_hook_is_fixed_and_a_broken_one_turns_run_sh_red(world, forge):
    harness_with_two_hooks(world, forge)
    world.blocks(1).blocked("Write", {"file_path": "/p/repo/src/a.py"}, "plan.sh", "BLOCKED: no plan")
    world.label({"expected": "allow", "why": "only reads", "known": "RT-1"}, BLOCK)

    def states():
        world.run().ok()
        return [world.kept()["metrics"]["false_blocks"][state] for state in ("still_false", "fixed")]

    assert states() == [1, 0]
    process(["bash", "tests/run.sh"]).ok()
    edit(world.harness / "hooks" / "guard.sh", "'git '", "'git push'")
    assert states() == [0, 1]
    edit(world.harness / "hooks" / "plan.sh", "exit 2", "exit 0")
    assert process(["bash", "tests/run.sh"]).code == 1
