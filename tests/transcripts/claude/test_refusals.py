import pytest

from harness_retro.shell.scripts import script_name
from harness_retro.transcripts.events import SessionEvents, read_events

CLASSIFIER = "Permission for this action was denied by the Claude Code auto mode classifier. Reason: "


def counts(world, result, is_error=True, **fields):
    world.session().call("Bash", {"command": "cat hooks/require-plan.sh"}, result, is_error, **fields)
    return refusals(world.metrics())


def refusals(metrics):
    found = {
        "blocks": metrics["hook_blocks"]["by_hook"],
        "unmarked": metrics["hook_blocks"]["unmarked"],
        "classifier": metrics["classifier_denials"]["by_reason"],
        "owner": metrics["owner_denials"],
        "rule": metrics["rule_denials"],
    }
    return {kind: count for kind, count in found.items() if count}


@pytest.mark.parametrize(
    ("result", "is_error"),
    [
        ('echo "BLOCKED: no plan" >&2', False),
        ("PreToolUse:Bash hook error: [a.sh]: BLOCKED", False),
        ("Exit code 1\nPreToolUse:Bash hook error: [a.sh]: BLOCKED", True),
        (f"Exit code 1\n{CLASSIFIER}[X]", True),
    ],
)
def test_command_output_with_the_word_blocked_is_no_block(world, result, is_error):
    assert counts(world, result, is_error) == {}


def test_a_classifier_denial_counts_by_its_reason(world):
    result = "denied by the Claude Code auto mode classifier. Reason: [Self-Modification]"
    assert counts(world, result) == {"classifier": {"Self-Modification": 1}}


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("PreToolUse:Bash hook error: [bash ~/.claude/hooks/guard.sh]: BLOCKED: no", {"blocks": {"guard.sh": 1}}),
        ([{"type": "text", "text": "PreToolUse:Bash hook error: [a.sh]: [tag]: BLOCKED"}], {"blocks": {"a.sh": 1}}),
        ("PreToolUse:Bash hook error: [[ -x ./a.sh ] && ./a.sh]: BLOCKED", {"blocks": {"a.sh": 1}}),
        ("PreToolUse:Glob hook error: [plan] BLOCKED: see [docs]: here", {"blocks": {"none": 1}}),
        ("Bash operation blocked by hook:\n- [./guard.py]: BLOCKED", {"blocks": {"guard.py": 1}}),
        ("Execution stopped by PreToolUse hook: BLOCKED", {"blocks": {"none": 1}}),
        ("PreToolUse:Bash hook error: [guard.sh]: not allowed", {"unmarked": 1}),
        ("PreToolUse:Bash hook error: [BLOCKED.sh]: Blocked", {"unmarked": 1}),
        ("Hook PreToolUse:Bash denied this tool", {"unmarked": 1}),
        ("PreToolUse:Bash hook error: Failed with non-blocking status code: BLOCKED", {}),
        ("PostToolUse:Bash hook error: [a.sh]: BLOCKED", {}),
        ("<tool_use_error>Blocked: sleep 30 followed by: ls</tool_use_error>", {}),
        (f"{CLASSIFIER}Pushing to [main] bypasses review. If you have other tasks", {"classifier": {"none": 1}}),
        ("sonnet is temporarily unavailable, so auto mode cannot determine the safety of Bash right now.", {}),
        ("The user doesn't want to take this action right now. STOP", {"owner": 1}),
        ("Permission for this tool use was denied. The user said:\nlater", {"owner": 1}),
        ("Permission to use Bash with command rm has been denied.", {"rule": 1}),
    ],
)
def test_who_refused_the_call(world, result, expected):
    assert counts(world, result) == expected


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("user-rejected", {"owner": 1}), ("automode-blocked", {"classifier": {"none": 1}}), ("cancelled", {})],
)
def test_the_clients_own_word_on_a_denial_wins_over_its_text(world, kind, expected):
    assert counts(world, "The user doesn't want to take this action right now.", toolDenialKind=kind) == expected


def test_a_hook_that_crashed_is_no_refusal(world):
    crash = {"type": "hook_non_blocking_error", "hookName": "PreToolUse:Bash", "stderr": "BLOCKED"}
    world.session().record("attachment", attachment=crash)
    assert refusals(world.metrics()) == {}


def test_a_bare_reason_after_hooks_ran_is_a_hooks_refusal(world):
    session = world.session()
    for call, result in enumerate(("Pre-commit validation failed", "Exit code 1\nBLOCKED", "Command timed out")):
        session.turn({"type": "tool_use", "id": f"t{call}", "name": "Bash", "input": {}})
        session.record("progress", toolUseID=f"t{call}", data={"type": "hook_progress", "hookEvent": "PreToolUse"})
        session.prompt([{"type": "tool_result", "tool_use_id": f"t{call}", "is_error": True, "content": result}])
    assert refusals(world.metrics()) == {"unmarked": 1}


@pytest.mark.parametrize("setting", ['block_marker: ""', "block_marker:", "rules: {block_marker: allowed}"])
def test_an_empty_or_another_marker_takes_more_refusals(world, setting):
    world.settings(setting)
    assert counts(world, "PreToolUse:Bash hook error: [guard.sh]: not allowed") == {"blocks": {"guard.sh": 1}}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh --strict rules/x.py', "guard.sh"),
        ('python3 -u "$CLAUDE_PROJECT_DIR/my hooks/check.py"', "check.py"),
        ("cd ${CLAUDE_PLUGIN_ROOT}/hooks && bun run ./guardian.ts", "guardian.ts"),
        ("LEVEL=2 /usr/bin/env bash $HOME/hooks/guard", "guard"),
        ("uv run --script hooks/pre_tool_use.py", "pre_tool_use.py"),
        ("powershell -File C:\\hooks\\guard.ps1", "guard.ps1"),
        ("node .claude\\hooks\\guard.js", "guard.js"),
        ("my-guard --check", "my-guard"),
        ("jq -r .tool_input.command | grep -q rm && exit 2", None),
        ("bash -c 'test -f docs/plan.md || exit 2'", None),
        ("command hook", None),
        ("entire hooks claude-code pre-task", "entire"),
        ("dcg", "dcg"),
        ("Check whether this command is safe", None),
        ("Evaluate $ARGUMENTS", None),
        ("You review commands.\nSay no to scripts/deploy.sh", None),
        ("decide if the command is safe", None),
        ("Проверь команду", None),
        ("Guard.exe --strict", "Guard"),
        ("bash -c 'cat > /tmp/debug.json'", None),
        ("", None),
    ],
)
def test_a_hook_is_named_by_its_scripts_file(command, name):
    assert script_name(command) == name


@pytest.mark.parametrize(
    ("tool", "command", "words"),
    [
        ("Bash", "timeout 60 git push", ("git", "push")),
        ("Bash", "(cd a && git push)", ("git", "push")),
        ("Bash", "\\\n  git push", ("git", "push")),
        ("Bash", "TOKEN=hunter2hunter2 git push", ("git", "push")),
        ("Bash", f"cd {'deep/' * 60} && git push", ("git", "push")),
        ("Bash", "make", ("make",)),
        ("Bash", "cd a", ("cd", "a")),
        ("PowerShell", "Remove-Item .\\a.txt -Force", ("Remove-Item", ".\\a.txt")),
        ("mcp__db__run", "drop table", ()),
    ],
)
def test_a_denied_shell_call_names_its_program_and_first_argument(world, tool, command, words):
    session = world.session()
    session.denied(tool, {"command": command}, "not now")
    session.refused_by_classifier(tool, {"command": command}, "[Risky]")
    world.run().ok()
    [events] = read_events(world.work / "events.jsonl", SessionEvents)
    assert [events.inputs[0].last_action.words, events.classifier_denials[0].action.words] == [words, words]


REJECTED = "The user doesn't want to proceed with this tool use."


@pytest.mark.parametrize(
    ("tool", "result", "fields", "expected"),
    [
        ("Bash", "BLOCKED by a net\n\nReason: no", {"toolDenialKind": "permission-rule"}, {"blocks": {"none": 1}}),
        ("Write", "BLOCKED: no plan", {"toolDenialKind": "permission-rule"}, {"blocks": {"none": 1}}),
        ("ExitPlanMode", "BLOCKED: no tests", {"toolDenialKind": "permission-rule"}, {"blocks": {"none": 1}}),
        ("mcp__db__run", "Use the replica", {"toolDenialKind": "permission-rule"}, {"unmarked": 1}),
        (
            "Bash",
            "Permission to use Bash with command echo BLOCKED\nls has been denied.",
            {"toolDenialKind": "permission-rule"},
            {"rule": 1},
        ),
        ("Read", "File is in a directory that is denied by your permission settings.", {}, {"rule": 1}),
        ("Bash", "This command requires approval", {"toolDenialKind": "user-rejected"}, {"rule": 1}),
        ("Edit", "Claude requested permissions to write to a, but you haven't granted it yet.", {}, {"rule": 1}),
        ("Bash", REJECTED, {"toolDenialKind": "user-rejected", "interruptedByShutdown": True}, {}),
        ("Bash", REJECTED, {"interruptedByShutdown": True}, {}),
        ("ExitPlanMode", REJECTED, {"toolDenialKind": "permission-rule"}, {"owner": 1}),
        ("ExitPlanMode", "Split it in two", {"toolDenialKind": "permission-rule"}, {"owner": 1}),
        ("Bash", REJECTED, {"toolDenialKind": "permission-rule"}, {"owner": 1}),
        ("Bash", "<tool_use_error>Sibling tool call errored</tool_use_error>", {}, {}),
        ("Bash", "PreToolUse:Bash hook error: [Check that it is safe]: BLOCKED", {}, {"blocks": {"none": 1}}),
    ],
)
def test_the_tag_alone_does_not_say_who_refused_and_no_refusal_is_a_tool_error(world, tool, result, fields, expected):
    world.session().call(tool, {}, result, is_error=True, **fields)
    metrics = world.metrics()
    assert (refusals(metrics), metrics["tool_errors"]) == (expected, 0)


def test_a_shutdown_is_no_interruption_by_the_owner(world):
    session = world.session()
    session.prompt("go")
    session.prompt("[Request interrupted by user for tool use]", interruptedByShutdown=True)
    assert (world.metrics()["interruptions"], world.candidates()) == (0, [])


def test_tool_errors_are_the_flagged_failures_of_any_tool_and_any_agent(world):
    session = world.session()
    session.call("Bash", {"command": "make"}, "Exit code 2", is_error=True)
    session.subagent("a").call("Edit", {}, "<tool_use_error>File has not been read yet.</tool_use_error>", True)
    session.call("Bash", {"command": "make | tail"}, "make: *** [all] Error 1")
    assert world.metrics()["tool_errors"] == 2
