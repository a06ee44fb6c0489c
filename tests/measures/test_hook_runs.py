import shutil

import pytest

from harness_retro.shell.scripts import short_name


def result(session, kind, trigger, command, event="Stop", **fields):
    attachment = {"type": f"hook_{kind}", "hookEvent": event, "toolUseID": trigger, "command": command, **fields}
    return session.record("attachment", attachment=attachment)


def start(session, trigger, command, event="Stop"):
    session.record(
        "progress", toolUseID=trigger, data={"type": "hook_progress", "hookEvent": event, "command": command}
    )


def summary(session, trigger, milliseconds, errors=()):
    hooks = [{"command": command, "durationMs": took} for command, took in milliseconds]
    session.record("system", subtype="stop_hook_summary", toolUseID=trigger, hookInfos=hooks, hookErrors=errors)


def figures(total, seconds, failed=0, timed_out=0):
    return {"total": total, "failed": failed, "timed_out": timed_out, "seconds": seconds}


def test_a_run_counts_once_however_many_records_and_copies_tell_of_it(world):
    session = world.session()
    session.prompt("go")
    for trigger in ("t1", "t2"):
        start(session, trigger, "./slow.sh")
        start(session, trigger, "callback")
        world.cli("archive").ok()
        result(session, "success", trigger, "./slow.sh", durationMs=5000)
        result(session, "non_blocking_error", trigger, "./bad.py", stderr="Failed with non-blocking status code: x")
        summary(session, trigger, [("./slow.sh", 5000), ("./bad.py", 250), ("callback", None)], ["Failed with non-b"])
    shutil.copy(session.path, world.session("fork").path)
    by_hook = {"Stop: slow.sh": figures(2, 10), "Stop: bad.py": figures(2, 0.5, failed=2)}
    assert world.metrics()["hook_runs"] == figures(4, 10.5, failed=2) | {"by_hook": by_hook}


def test_each_way_in_which_a_run_ends(world):
    session = world.session()
    result(session, "cancelled", "a", "./x.sh", "UserPromptSubmit", timedOut=True, durationMs=30_000)
    result(session, "cancelled", "b", "./x.sh", "UserPromptSubmit", durationMs=100.4)
    start(session, "c", "./x.sh", "PreToolUse")
    result(session, "blocking_error", "d", "", blockingError={"blockingError": "Save first", "command": "./save.sh"})
    summary(session, "d", [("./save.sh", None)], ["Save first"])
    summary(session, "e", [("./save.sh", 1), ("./ok.sh", 1)], ["[./save.sh]: Failed with non-blocking status code: no"])
    assert world.metrics()["hook_runs"]["by_hook"] == {
        "UserPromptSubmit: x.sh": figures(2, 30.1, timed_out=1),
        "Stop: save.sh": figures(2, 0.001, failed=1),
        "Stop: ok.sh": figures(1, 0.001),
        "PreToolUse: x.sh": figures(1, 0),
    }


def test_a_hook_that_is_registered_twice_runs_twice(world):
    session = world.session()
    start(session, "a", "./x.sh")
    start(session, "a", "./x.sh")
    summary(session, "a", [("./x.sh", 1000), ("./x.sh", 2000)])
    assert world.metrics()["hook_runs"]["by_hook"] == {"Stop: x.sh": figures(2, 3)}


def test_only_the_runs_of_the_period_count(world):
    session = world.session(start="2026-10-31T23:59:40")
    for trigger in "abc":
        result(session, "success", trigger, "./x.sh", durationMs=1000)
    assert world.metrics()["hook_runs"]["seconds"] == 2


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ('python3 "${CLAUDE_PLUGIN_ROOT}/hooks/stop.py" --quiet', "stop.py"),
        ("$HOME/bin/guard check", "guard"),
        ("tracker hooks claude stop --json", "tracker hooks claude stop"),
        ("sh -c 'if ! command -v tracker >/dev/null; then exit 0; fi; exec tracker hooks stop'", "tracker hooks stop"),
        ('"${TRACKER:-tracker}" hooks stop', "tracker hooks stop"),
        ("npx -y safety-net", "npx -y safety-net"),
        ("Saving a checkpoint...", "Saving a checkpoint..."),
        ("echo " + "x" * 100, "echo " + "x" * 44 + "…"),
    ],
)
def test_a_hook_has_a_short_name_that_its_owner_knows(command, name):
    assert short_name(command) == name


def test_a_crash_that_a_summary_gives_to_no_hook_is_a_failure_but_no_further_run(world):
    summary(world.session(), "a", [("./x.sh", 1000), ("./y.sh", 1000)], ["Failed with non-blocking status code: no"])
    runs = world.metrics()["hook_runs"]
    assert (runs["total"], runs["failed"], runs["by_hook"]["Stop: none"]) == (2, 1, figures(0, 0, failed=1))


def test_a_summary_that_names_no_trigger_repeats_the_result_before_it(world):
    session = world.session()
    for trigger in "ab":
        result(session, "success", trigger, "./x.sh", durationMs=2000)
        summary(session, "", [("./x.sh", 2000)])
    summary(session, "", [("./x.sh", 2000)])
    assert world.metrics()["hook_runs"]["by_hook"] == {"Stop: x.sh": figures(3, 6)}
