import pytest

from tests.support.harness_rig import hooks, moment, plugin

SETTINGS, LOCAL, SCRIPT = ".claude/settings.json", ".claude/settings.local.json", ".claude/hooks/guard.sh"


def faults(rig, **options):
    return [(fault.why, fault.instead) for fault in rig.read(**options).hook_faults]


@pytest.mark.parametrize(
    ("matcher", "instead"),
    [
        ("Bash(git commit*)", "Bash"),
        ("Bash(*)", "Bash"),
        ("Edit(src/*.ts|lib/*)|Write(*.ts)", "Edit|Write"),
        ("Bash.*git commit", "Bash"),
        ("edit|write", "Edit|Write"),
        ("Edit Write", "Edit|Write"),
        ('tool == "Bash" && command matches "rm"', "Bash"),
        ("mcp__my-server", "mcp__my-server__.*"),
        ("*.py", ""),
    ],
)
def test_a_matcher_that_no_tool_can_match(rig, matcher, instead):
    assert faults(rig.write({SETTINGS: hooks("x", matcher=matcher)})) == [("never-matches", instead)]


@pytest.mark.parametrize(
    "matcher",
    [
        "",
        "*",
        "Bash|bash",
        "Bash(.*)",
        "Task(Create|Plan)",
        "NewTool",
        "mcp__a__b",
        "mcp__.*__x",
        "^(?!Read)",
        "(.*)*(.*)*(.*)*!",
    ],
)
def test_a_matcher_that_may_match(rig, matcher):
    assert not faults(rig.write({SETTINGS: hooks("x", matcher=matcher)}))


@pytest.mark.parametrize(
    ("event", "instead"),
    [
        ("preToolUse", "PreToolUse"),
        ("PostToolsUse", "PostToolUse"),
        ("PreCommit", "PreToolUse"),
        ("session_start", "SessionStart"),
    ],
)
def test_a_misspelled_event(rig, event, instead):
    assert faults(rig.write({SETTINGS: hooks("x", event=event)})) == [("unknown-event", instead)]


@pytest.mark.parametrize("event", ["SessionStart", "SomeNewEvent", "_PreToolUse"])
def test_other_events_are_not_judged(rig, event):
    assert not faults(rig.write({SETTINGS: hooks("x", event=event, matcher="bash")}))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("rec save", "sh -c 'if ! command -v rec >/dev/null 2>&1; then printf \"none\"; exit 0; fi; exec rec save'"),
        ("rec save", "command -v rec >/dev/null && rec save || true"),
        (SCRIPT, f'bash "$CLAUDE_PROJECT_DIR"/{SCRIPT}'),
        (f"/home/ann/shop/{SCRIPT}", f"${{CLAUDE_PROJECT_DIR}}/{SCRIPT}"),
    ],
)
def test_the_same_work_in_two_spellings_runs_twice(rig, first, second):
    rig.of_user({"settings.json": hooks(first, matcher="Bash|Edit")}).commit({SETTINGS: hooks(second), SCRIPT: ""})
    (fault,) = rig.read().hook_faults
    assert (fault.why, fault.hook.place.file, fault.other.file) == ("twice", SETTINGS, "~/.claude/settings.json")


@pytest.mark.parametrize(
    "other",
    [
        hooks("rec save", matcher="*"),
        hooks("rec load"),
        hooks("MODE=full rec save"),
        hooks("rec save > log.txt"),
        hooks("exec rec save", matcher="Edit"),
        hooks("exec rec save", event="PostToolUse"),
        hooks("exec rec save", **{"if": "Bash(git *)"}),
    ],
)
def test_work_that_differs_or_that_the_client_runs_once(rig, other):
    assert not faults(rig.write({SETTINGS: hooks("rec save"), LOCAL: other}))


def test_a_plugins_identical_copy_runs_too(rig):
    rig.of_user(plugin("rec", {"hooks/hooks.json": hooks("rec save")})).write({SETTINGS: hooks("rec save")})
    assert [(it.why, it.hook.scope) for it in rig.read().hook_faults] == [("twice", "project")]


@pytest.mark.parametrize(
    "command", [f'"$CLAUDE_PROJECT_DIR/{SCRIPT}" --strict', f"cd x && uv run --quiet {SCRIPT}", f"bash -c './{SCRIPT}'"]
)
def test_a_hooks_script_is_read_and_never_run(rig, command):
    rig.commit({SETTINGS: hooks(command), SCRIPT: "touch ran\n"}).commit({SCRIPT: "touch ran\necho BLOCKED\n"}, day=6)
    contents = rig.read()
    (script,) = contents.hook_scripts
    assert (contents.hooks[0].script, script.place.file, script.lines[1]) == (SCRIPT, SCRIPT, "echo BLOCKED")
    assert script.place_of(2).since == moment(6)
    assert not list(rig.root.rglob("ran"))


def test_a_script_that_is_gone(rig):
    rig.commit({SETTINGS: hooks(SCRIPT), SCRIPT: "x"}).commit({SCRIPT: None, ".claude/hooks/guard.py": "x"})
    assert faults(rig) == [("script-missing", ".claude/hooks/guard.py")]
    assert not faults(rig.commit({SETTINGS: hooks(f"[ -x {SCRIPT} ] && {SCRIPT}")}))
    assert not faults(rig.commit({SETTINGS: hooks(SCRIPT), ".gitignore": "guard.sh"}))


def test_a_script_that_was_never_committed_is_missing_only_in_the_project_itself(rig):
    assert not faults(rig.commit({SETTINGS: hooks(SCRIPT)}))
    assert faults(rig, project=rig.path) == [("script-missing", "")]
