"""The client's contract with a PreToolUse hook."""

import json
import sys

import psutil
import pytest

from tests.support.world import write


def says(decision, **more):
    output = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, **more}}
    return f"echo '{json.dumps(output)}'"


@pytest.mark.parametrize(
    ("body", "got"),
    [
        ("exit 0", "allow"),
        ("echo BLOCKED; echo BLOCKED >&2", "allow"),
        ("echo no >&2; exit 2", "block"),
        (says("allow") + "; exit 2", "block"),
        (says("deny"), "block"),
        (says("ask"), "block"),
        (says("defer"), "allow"),
        (says("deny") + "; exit 1", "block"),
        (says("allow") + "; exit 1", "allow"),
        ("echo first; " + says("deny"), "allow"),
        ("""echo '{"decision": "block"}'""", "block"),
        ("""echo '{"continue": false}'""", "block"),
        (says("block"), "error"),
        ("""echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'""", "error"),
        (says("deny", hookEventName="PostToolUse"), "error"),
        (says("deny", hookEventName="PostToolUse") + "; exit 2", "block"),
        (says("deny", permissionDecisionReason=None), "error"),
        (says("deny", updatedInput="ls"), "error"),
        ("""echo '{"decision": "deny"}'""", "error"),
        ("""echo '{"decision": "block", "continue": "yes"}'""", "error"),
        ("""echo '{"decision": "block", "note": 1}'""", "block"),
        ("""echo '{"decision": "block",}'""", "error"),
        ("""echo '{"decision": "block"'""", "allow"),
        ("""echo '{"level": 1}'; """ + says("deny"), "error"),
        ("""echo '{"level": 1}'; echo '{"level": 2}'""", "allow"),
        ("exit 1", "error"),
        ("kill -9 $$", "error"),
        ("if then", "error"),
        ("no-such-program-here || exit 0", "error"),
        ("yes | head -c 30000000 >&2; exit 2", "block"),
    ],
)
def test_exit_codes_and_json(rig, body, got):
    rig.hook(body)
    assert rig.got() == got


@pytest.mark.parametrize(
    ("body", "got"),
    [
        ("exit 1", "block"),
        ("kill -9 $$", "block"),
        ("sleep 9", "block"),
        ("if then", "block"),
        (says("allow") + "; exit 1", "block"),
        (says("allow", hookEventName="Stop"), "block"),
        ("echo '{oh}'", "block"),
        ("no-such-program-here; exit 0", "error"),
        ("echo plain text", "allow"),
        (says("allow"), "allow"),
    ],
)
def test_a_handler_that_blocks_on_failure(rig, body, got):
    rig.hook(body, onFailure="block", timeout=1 if "sleep" in body else 30)
    assert rig.got() == got


def test_a_block_that_only_a_failure_gave_passes_with_a_note(rig):
    rig.hook("exit 0", onFailure="block").unlink()
    rig.case(expected="block")
    assert "guard.sh is not in the harness; onFailure makes that a block" in rig.test().ok().out


@pytest.mark.parametrize(
    ("permissions", "body", "got"),
    [
        ({"deny": ["Bash(git log *)"]}, says("allow"), "block"),
        ({"ask": ["Bash(git *)"], "allow": ["Bash(git log)"]}, "exit 0", "block"),
        ({"deny": ["Bash(git push *)"]}, "exit 0", "allow"),
        ({"deny": ["Bash(git *)"]}, says("allow", updatedInput={"command": "tig"}), "allow"),
        ({"deny": ["Bash(tig *)"]}, says("allow", updatedInput={"command": "tig"}), "block"),
    ],
)
@pytest.mark.parametrize("file", ["settings.json", "settings.local.json"])
def test_permission_rules_have_their_say_whatever_the_hooks_answer(rig, permissions, body, got, file):
    rig.hook(body)
    path = rig.settings.with_name(file)
    write(path, (json.loads(path.read_text()) if path.exists() else {}) | {"permissions": permissions})
    assert rig.got() == got


def test_a_rule_that_replaced_the_last_hook_still_blocks(rig):
    write(rig.settings, {"permissions": {"deny": ["Bash(git push *)"]}})
    rig.case("git push", "block")
    assert "1 as expected" in rig.test().ok().out


@pytest.mark.parametrize(
    ("bodies", "got"),
    [
        ([says("allow"), says("ask")], "block"),
        ([says("ask"), says("defer")], "allow"),
        ([says("defer"), says("deny")], "block"),
        (["exit 1", "exit 2"], "block"),
        (["exit 1", says("allow")], "error"),
    ],
)
def test_precedence(rig, bodies, got):
    for number, body in enumerate(bodies):
        rig.hook(body, f"{number}.sh")
    assert rig.got() == got


@pytest.mark.parametrize(
    ("matcher", "taken", "passed"),
    [
        ("*", ["Bash", "Write"], []),
        ("Edit|Write", ["Edit", "Write"], ["NotebookEdit", "Bash"]),
        ("Edit, Write", ["Write"], ["TodoWrite"]),
        ("Edit.*", ["Edit", "NotebookEdit"], ["Write"]),
        ("mcp__db", [], ["mcp__db__query"]),
        ("^mcp__(?<server>db)__", ["mcp__db__query"], ["Bash"]),
    ],
)
def test_matchers(rig, matcher, taken, passed):
    rig.hook("exit 2", matcher=matcher)
    for tool in taken + passed:
        rig.case((tool, {}), "block" if tool in taken else "allow")
    rig.test().ok()


def powershell(line):
    return "PowerShell", {"command": line}


def editing(path, tool="Write"):
    return tool, {"file_path": path}


@pytest.mark.parametrize(
    ("condition", "taken", "passed"),
    [
        ("Bash(git *)", ["git", "git log", "cd a && A=1 git push"], ["gitk", "echo git log", editing("git log")]),
        ("Bash(git push:*)", ["git push -f", "ls | git push", "git $VERB"], ["git log"]),
        (
            "PowerShell(Remove-Item *)",
            [powershell("cd a; remove-item b"), powershell("ls | rm"), powershell("if ($a) { del b }")],
            [powershell("Get-Item b"), powershell("git commit -m 'a; Remove-Item b'"), "rm b"],
        ),
        ("PowerShell(git push *)", [powershell("git push"), powershell("git $verb")], [powershell("git log")]),
        ("Read(//home/me/p/*.md)", [editing("/home/me/p/a.md", "Read")], [editing("/home/me/a.md", "Read")]),
        ("Edit(*.py)", [editing("/home/me/p/a/b.py"), editing("/home/me/p/b.py", "Edit")], [editing("/home/me/p/a")]),
        ("Write(/src/**)", [editing("/home/me/p/src/a/b")], [editing("/home/me/p/docs/src/a")]),
        ("Read(~/.ssh/*)", [editing("/home/me/.ssh/id", "Read")], [editing("/home/me/p/.ssh/id", "Read")]),
    ],
)
def test_conditions(rig, condition, taken, passed):
    rig.hook("exit 2", **{"if": condition})
    for call in taken + passed:
        rig.case(call, "block" if call in taken else "allow")
    rig.test().ok()


def test_the_payload_and_the_call_itself_is_never_run(world, rig):
    rig.hook(f'cat > {world.root}/payload; echo "$CLAUDE_PROJECT_DIR $HOME $PWD" > {world.root}/places')
    command = f"touch {world.root}/ran /home/me/p/a /home/me/p-tools/b"
    rig.case(command, row={"cwd": "/home/me/p/src", "session": "s1", "tool_use_id": "t1", "permission_mode": "plan"})
    rig.test().ok()
    root, home, cwd = (world.root / "places").read_text().split()
    payload = json.loads((world.root / "payload").read_text())
    assert payload | {"prompt_id": "", "transcript_path": ""} == {
        "session_id": "s1",
        "prompt_id": "",
        "transcript_path": "",
        "cwd": f"{root}/src",
        "permission_mode": "plan",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": f"touch {world.root}/ran {root}/a {home}/p-tools/b"},
        "tool_use_id": "t1",
    }
    assert (cwd, root == "/home/me/p", (world.root / "ran").exists()) == (f"{root}/src", False, False)


def test_a_hook_is_told_that_the_client_runs_it_and_in_which_agent(rig):
    rig.hook("""[ "$CLAUDECODE" = 1 ] && grep -q '"agent_type":"Explore"' && exit 2; exit 0""")
    rig.case(expected="block", row={"agent_id": "a", "agent_type": "Explore"})
    rig.case(row={"agent_id": "b", "agent_type": "Plan"})
    rig.case()
    rig.test().ok()


@pytest.mark.parametrize(
    ("root", "started_in", "project"),
    [
        ("/home/me/p/.claude/worktrees/x", "/home/me/p", "/home/me/p"),
        ("/home/me/p/.claude/worktrees/x", "/home/me/p/.claude/worktrees/x", "/home/me/p/.claude/worktrees/x"),
        ("/home/me/p/.claude/worktrees/x", None, "/home/me/p"),
        ("/srv/trees/x", "/srv/p", "/srv/p"),
        ("/home/me/p/api", "/home/me/p", "/home/me/p"),
    ],
)
def test_the_project_folder_stays_where_the_session_started(rig, root, started_in, project):
    rig.hook('echo "project=$CLAUDE_PROJECT_DIR top=$(git rev-parse --show-toplevel)." >&2; exit 2')
    rig.case(row={"root": root, "cwd": root, "started_in": started_in})
    assert f"project={project} top={root}." in rig.test().out


def test_a_hook_that_hangs_is_ended_with_its_children(world, rig):
    escapes = f"{sys.executable} -c 'import os, time; os.setsid(); time.sleep(99)'"
    rig.hook(f"sleep 99 & echo $! > {world.root}/pids; {escapes} & echo $! >> {world.root}/pids; wait", timeout=2)
    assert rig.got() == "error"
    pids = list(map(int, (world.root / "pids").read_text().split()))
    alive = [it for it in psutil.process_iter(["status"]) if it.pid in pids and it.info["status"] != "zombie"]
    assert (len(pids), alive) == (2, [])


def test_endless_output_is_capped(rig):
    rig.hook("yes", timeout=0.5)
    rig.case()
    result = rig.test()
    assert ("no answer in 0.5 s" in result.out, len(result.out) < 1000) == (True, True)


@pytest.mark.parametrize("command", ['"$CLAUDE_PROJECT_DIR"/hooks/gone.sh', "python3 hooks/gone.py", "sh ~/gone.sh"])
def test_a_missing_script_is_an_error_even_where_its_runner_exits_with_2(rig, command):
    rig.handler(command=command)
    assert rig.got() == "error"


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    ("body", "got"),
    [
        ("source gone.sh; exit 0", "error"),
        ("echo first >&2; . ./gone.sh; exit 2", "error"),
        ('library=./gone; . "$library"; exit 0', "error"),
        ("./gone || exit 2", "error"),
        ("sh gone.sh || exit 2", "error"),
        ("bash gone.sh; exit 0", "error"),
        ("no-such-program-here || exit 2", "error"),
        ("touch plain.sh; ./plain.sh; exit 0", "error"),
        ("echo 'if then' > bad; . ./bad; exit 0", "error"),
        (f"if true; then {sys.executable} missing.py; fi", "error"),
        (f"{sys.executable} -m missing || exit 2", "error"),
        (f"{sys.executable} -c 'import missing'; " + says("deny"), "error"),
        ('echo seen >> "${HOME}/logs/hook.log"; exit 0', "allow"),
        ("grep -q plan < docs/plan.md || exit 2", "block"),
        ("cat src/a.py || exit 2", "block"),
        ("cd docs || exit 2", "block"),
        ("echo 'BLOCKED: line 3: the plan: not found' >&2; exit 2", "block"),
    ],
)
def test_missing_code_is_an_error_whatever_follows_and_a_missing_project_file_is_not(rig, shell, body, got):
    rig.script("hooks/guard.sh", body)
    rig.handler(command=f"{shell} hooks/guard.sh")
    assert rig.got() == got


def test_a_missing_script_under_a_condition_is_an_error(rig):
    rig.handler(command=f"if true; then {sys.executable} missing.py; fi")
    assert rig.got() == "error"


def test_a_script_that_may_not_be_run_is_an_error(rig):
    rig.hook("exit 0").chmod(0o644)
    assert rig.got() == "error"


@pytest.mark.parametrize("kind", ["prompt", "agent", "http", "mcp_tool"])
def test_a_handler_that_cannot_be_replayed_is_reported_as_such(rig, kind):
    rig.handler(type=kind)
    assert rig.got() == "unreplayable"
    rig.hook("exit 0")
    assert f"note: a handler of type {kind}: this type cannot be replayed" in rig.test().ok().out


def test_one_handler_in_two_files_runs_once_and_one_in_the_background_has_no_say(world, rig):
    rig.hook(f"echo >> {world.root}/runs")
    rig.hook("exit 2", "late.sh", **{"async": True})
    write(world.harness / "other.json", rig.settings.read_text())
    world.settings("hooks: {settings: [.claude/settings.json, other.json]}")
    assert (rig.got(), (world.root / "runs").read_text()) == ("allow", "\n")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{,}", "not valid JSON"),
        ({"hooks": {"PreToolUse": [{"hooks": [{"type": "http", "onFailure": "deny"}]}]}}, "continue or block"),
        ({"hooks": []}, "'hooks' must be an object"),
        ({"hooks": {"preToolUse": []}}, "write PreToolUse"),
        ({"hooks": {"PreToolUse": [{"matcher": "(", "hooks": []}]}}, "no regular expression"),
        ({"hooks": {"PreToolUse": [{"type": "command", "command": "true"}]}}, "must be a list"),
        ({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}]}}, "seconds"),
    ],
)
def test_bad_hook_settings_are_named(rig, content, words):
    rig.case()
    write(rig.settings, content)
    rig.test().refused(rig.settings, words)


@pytest.mark.parametrize(
    ("handler", "meant"),
    [({"matcher": "mcp__GitHub__.*"}, "mcp__github__"), ({"if": "mcp__GitHub"}, "mcp__github")],
)
def test_a_servers_name_in_another_case_is_named(rig, handler, meant):
    rig.hook("exit 2", **handler)
    rig.case(("mcp__github__push", {}))
    rig.test().refused(rig.settings, f"write {meant}.")


@pytest.mark.parametrize(("matcher", "got"), [("bash|Bash", "block"), ("mcp__.*bash.+", "allow")])
def test_a_word_in_a_matcher_that_only_looks_miscased(rig, matcher, got):
    rig.hook("exit 2", matcher=matcher)
    assert rig.got() == got
