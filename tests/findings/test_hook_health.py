"""Hooks that are slow, fail, time out, run twice or never run."""

import pytest

from tests.support.advice import fail, hook_run, instructions, settings, shell
from tests.support.harness_rig import hooks

CRASH = "Failed with non-blocking status code: "
HOOKIFY_RULE = "---\nname: no-force\nenabled: true\nevent: bash\npattern: push --force\naction: block\n---\nNo.\n"


def registered(*commands, **entry):
    """The first command is on line 9."""
    scripts = {command.split()[-1].removeprefix("./"): "exit 0\n" for command in commands}
    return instructions() | scripts | settings(hooks(*commands, **entry))


def crash(session, command, event, error):
    return hook_run(session, command, event, kind="non_blocking_error", stderr=CRASH + error)


@pytest.mark.parametrize(
    ("event", "change"),
    [
        ("PostToolUse", "Move it to the event `Stop`"),
        ("Stop", 'add `"async": true`'),
        ("PreToolUse", "its matcher or an `if`"),
    ],
)
def test_a_hook_that_takes_eight_seconds_a_run(retro, event, change):
    retro.commit(registered("./format.sh", event=event))
    runs = [hook_run(session, "./format.sh", event, seconds=8) for session in retro.sessions(3) for _ in range(5)]
    finding = retro.only("slow-hook/format.sh").says(
        *(f"The `{event}` hook `format.sh` is slow", "15 times, in 3 sessions", "15 of its 15 runs", "median of 8 s"),
        *("**Cost:** 2 minutes.", "- `.claude/settings.json:9`, since 2026-09-01: `./format.sh`", change),
    )
    assert len(set(finding.ids) & set(runs)) == 3


def test_a_hook_that_takes_a_second_on_every_call(retro):
    retro.commit(registered("./guard.sh"))
    for session in retro.sessions(2) * 60:
        hook_run(session, "./guard.sh", "PreToolUse", seconds=1.5)
    retro.only("slow-hook/guard.sh").says(
        "120 times, in 2 sessions, for 1.5 s on average",
        "**Cost:** 3 minutes.",
        "`PreToolUse`: 90 s",
        "settings.json:9",
    )


def test_a_hook_that_the_owner_has_taken_out_is_no_finding(retro):
    retro.commit(registered("./format.sh", "./notify.sh", event="Stop"))
    for session in retro.sessions(6)[:3]:
        hook_run(session, "./format.sh", "Stop", seconds=40)
        crash(session, "./notify.sh", "Stop", "no display")
    assert sorted(retro.findings()) == ["failing-hook/notify.sh", "slow-hook/format.sh"]
    retro.forget()
    retro.commit(settings({}), "11-05")
    assert retro.findings() == {}


def test_a_hook_that_times_out_and_belongs_to_a_plugin(retro):
    for session in retro.sessions(3):
        hook_run(session, "${CLAUDE_PLUGIN_ROOT}/sync.sh", "SessionStart", 60, "cancelled", timedOut=True)
    retro.only("slow-hook/sync.sh").says(
        *("times out", "Since 2026-11-02 it has timed out 3 times, last on `SessionStart`", "**Cost:** 3 minutes."),
        *("It belongs to a plugin.", "a short `timeout`"),
    )


def test_hooks_that_are_quick_in_the_background_or_doing_their_job_are_no_finding(retro):
    retro.commit(registered("./index.sh", event="PostToolUse", **{"async": True}))
    sessions = retro.sessions(4)
    for number, session in enumerate(sessions):
        for _ in range(10):
            hook_run(session, "./index.sh", seconds=30)
            hook_run(session, "./quick.sh", seconds=0.3)
        hook_run(session, "./quick.sh", seconds=3)
        hook_run(session, "./stopped.sh", kind="cancelled")
        crash(session, "./unlucky.sh", "Stop", ["disk full", "no network", "out of memory", "killed"][number])
        hook_run(session, "./tests.sh", "Stop", kind="blocking_error", blockingError="Run the tests first")
        fail(session, "pytest", "1 failed, 3 passed")
    for _ in range(9):
        hook_run(sessions[-1], "./one-bad-day.sh", seconds=40)
        crash(sessions[-1], "./being-written.sh", "Stop", "syntax error")
    assert retro.findings() == {}


def test_a_hook_that_fails_and_a_guard_that_fails_open(retro):
    retro.commit(registered("./guard.sh"))
    for number, session in enumerate(retro.sessions(3)):
        crash(session, "./guard.sh", "PreToolUse", f"line {number}: jq: command not found")
        for _ in range(2):
            crash(session, "./notify.sh", "Stop", "no display")
    found = retro.findings()
    found.pop("failing-hook/guard.sh").says(
        *("3 times, in 3 sessions", "Each call then went through unchecked", "3 sessions with this fault"),
        *(
            "> line 2: jq: command not found",
            "`.claude/settings.json:9`, since 2026-09-01",
            "Mend what the error names",
        ),
    )
    found.pop("failing-hook/notify.sh").says("6 times, in 3 sessions", "It is in none of the settings files")
    assert found == {}


def test_a_hook_that_the_settings_register_twice(retro):
    retro.commit(registered("./format.sh", "bash ./format.sh", event="Stop", matcher=""))
    retro.sessions(1)
    retro.only("doubled-hook/format.sh").says(
        "is registered twice",
        "- `.claude/settings.json:9`, since 2026-09-01: `./format.sh`",
        "- `.claude/settings.json:13`, since 2026-09-01: `bash ./format.sh`",
        "Delete one of the two entries.",
    )


def test_a_hook_that_the_sessions_ran_twice_is_one_finding_with_its_failures(retro):
    for session in retro.sessions(3):
        hook_run(session, "./save.sh", "Stop", seconds=0.5, trigger=session.session)
        hook_run(session, "bash ./save.sh", "Stop", 0.5, "non_blocking_error", session.session, stderr=CRASH + "locked")
    retro.only("doubled-hook/save.sh").says(
        *("In 3 sessions it ran twice on one event, 3 times in all", "It also failed there 3 times"),
        *("One entry is `./save.sh`, the other `bash ./save.sh`", "> locked"),
    )


@pytest.mark.parametrize(
    ("entry", "subject", "parts"),
    [
        ({"matcher": "Bash(git commit*)"}, "never-matches", ["no tool is named `Bash(git commit*)`", "that is `Bash`"]),
        ({"event": "PreToolCall"}, "unknown-event", ["has no event `PreToolCall`", "Move it under the event"]),
    ],
)
def test_a_hook_that_can_never_run_costs_the_sessions_since_its_day(retro, entry, subject, parts):
    retro.commit(registered("./guard.sh", **entry), "11-04")
    retro.sessions(5)
    retro.only(f"dead-hook/{subject}").says(
        "`guard.sh`", "3 sessions with this fault", "`.claude/settings.json:9`, since 2026-11-04", *parts
    )


def test_a_hook_whose_script_was_deleted(retro):
    retro.commit(registered("./guard.sh"))
    retro.sessions(2)
    assert retro.findings() == {}
    retro.commit({"guard.sh": None}, "10-20")
    retro.only("dead-hook/script-missing").says("is gone: `guard.sh`", "`.claude/settings.json:9`", "Remove the entry")


@pytest.mark.parametrize("is_started", [False, True])
def test_a_script_that_no_readable_settings_register_is_judged_by_the_recorded_starts(retro, is_started):
    retro.commit(instructions() | {".claude/hooks/guard.sh": "exit 0\n", ".gitignore": ".claude/settings.json\n"})
    for session in retro.sessions(3):
        command = ".claude/hooks/guard.sh" if is_started else "./other.sh"
        session.record(
            "progress",
            toolUseID=session.session,
            data={"type": "hook_progress", "hookEvent": "PreToolUse", "command": command},
        )
    if is_started:
        assert retro.findings() == {}
    else:
        retro.only("dead-hook/never-started").says("3 sessions recorded every start", "- `.claude/hooks/guard.sh`")


@pytest.mark.parametrize(
    ("file", "stop_hook", "subject", "why"),
    [
        ("no-force.local.md", "./other.sh", "plugin-unseen", "the plugin's was not among them"),
        ("no-force.md", "python3 hooks/stop.py", "misnamed", "only files named `hookify.*.local.md`"),
        ("no-force.local.md", "python3 hooks/stop.py", None, None),
    ],
)
def test_a_rule_for_hookify_that_has_no_effect(retro, file, stop_hook, subject, why):
    retro.commit(instructions() | {f".claude/hookify.{file}": HOOKIFY_RULE})
    for session in retro.sessions(3):
        hook_run(session, stop_hook, "Stop")
    if subject:
        retro.only(f"dead-hook/{subject}").says("have no effect: `no-force`", why, "3 sessions with this fault")
    else:
        assert retro.findings() == {}


def test_a_stop_hook_that_asks_for_what_cannot_be_done_is_the_cause_of_those_failures(retro):
    retro.commit(registered("./diary.sh", event="Stop", matcher=""))
    for session in retro.sessions(3):
        hook_run(session, "./diary.sh", "Stop", kind="blocking_error", blockingError="Write the diary first")
        session.call("mcp__diary__write", {}, "The server is not connected", is_error=True)
    retro.only("blocking-hook/diary.sh").says(
        *("kept the agent from stopping 3 times, in 3 sessions", "3 failed calls", "`.claude/settings.json:9`"),
        *("The last was `mcp__diary__write`: `The server is not connected`", "exit with 0 if it is not"),
    )


def test_a_hook_that_only_dumps_its_input(retro):
    for session in retro.sessions(3):
        hook_run(session, "cat > /tmp/payload.json")
        hook_run(session, "jq -r .tool_name >> logs/tools.txt")
    retro.only("debug-hook/payload.json").says("3 times on `PostToolUse`, in 3 sessions", "delete `/tmp/payload.json`")


def test_a_slow_hook_that_was_made_quick_is_judged_at_the_next_retro(retro):
    def work(sessions, seconds):
        for session in sessions * 3:
            shell(session, "ls")
            hook_run(session, "./format.sh", seconds=seconds)

    work(retro.sessions(8, "10-01"), 8)
    assert list(retro.first()) == ["slow-hook/format.sh"]
    work(retro.sessions(8), 0.2)
    assert retro.verdicts() == {"slow-hook/format.sh": ("improved", 24, 0)}


@pytest.mark.parametrize(("stop_hook", "verdict"), [("python3 hooks/stop.py", "improved"), (None, "no-clear-change")])
def test_a_dead_hook_has_improved_only_once_it_is_mended_or_seen_to_run(retro, stop_hook, verdict):
    retro.commit(registered("./guard.sh", matcher="Bash(git *)") | {".claude/hookify.no-force.local.md": HOOKIFY_RULE})
    for session in retro.sessions(3, "10-01"):
        hook_run(session, "./other.sh", "Stop")
    retro.first()
    retro.commit(registered("./guard.sh"), "10-15")
    [session] = retro.sessions(1)
    if stop_hook:
        hook_run(session, stop_hook, "Stop")
    verdicts = {key: it[0] for key, it in retro.verdicts().items()}
    assert verdicts == {"dead-hook/never-matches": "improved", "dead-hook/plugin-unseen": verdict}


def test_a_hook_that_has_run_well_for_as_long_as_it_failed_is_mended(retro):
    retro.commit(registered("./guard.sh"))
    sessions = retro.sessions(6)
    for session in sessions[:3]:
        crash(session, "./guard.sh", "PreToolUse", "jq: command not found")
    for session in sessions[3:5]:
        hook_run(session, "./guard.sh", "PreToolUse")
    retro.only("failing-hook/guard.sh")
    retro.forget()
    hook_run(sessions[5], "./guard.sh", "PreToolUse")
    assert retro.findings() == {}
