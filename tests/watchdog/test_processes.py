"""With real processes throughout: the installed hook, the cycle, the supervisor and a stand-in client."""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from harness_retro.watchdog.processes import is_locked
from tests.support.serving import served
from tests.support.watched import CLIENT, COMMAND, TOKEN, stand_in, until
from tests.support.world import fake_hex, process, rows, write


@pytest.fixture
def dog(real_dog):
    stand_in("systemctl", "exit 1")
    real_dog.cli("install").ok()
    yield real_dog
    settle(real_dog)


def settle(dog):
    write(dog.folder / "release", "")
    until(lambda: not any(map(is_locked, dog.places.sessions.glob("[!.]*.lock"))))


def starts(dog):
    return rows(path) if (path := dog.folder / "starts.jsonl").exists() else []


def test_a_client_dies_a_tick_resumes_it_telegram_hears_and_the_route_shows_it(dog, telegram):
    assert process([*CLIENT, "s1", "SessionStart", "UserPromptSubmit", "PreToolUse", "die"], cwd=dog.folder).code == -9
    dog.set(dispatch=[*CLIENT, "{session}", "say=resumed", "SessionStart", "UserPromptSubmit", "hold", "Stop"])
    for _ in range(2):
        process([*COMMAND, "tick"]).ok()
    until(lambda: "resumed" in dog.places.of("s1", "log").read_text())
    assert (dog.states(), psutil.pid_exists(starts(dog)[1]["pid"])) == ({"s1": "working"}, True)
    settle(dog)
    process([*COMMAND, "tick"]).ok()
    assert (dog.states(), len(starts(dog))) == ({"s1": "finished"}, 2)
    assert telegram.delivered == ["[Watchdog] 🔄 redelegated 1: s1"]
    with served() as server:
        [row] = server.ask("/api/watchdog/history?limit=50").json
    assert (row["session"], row["action"]) == ("s1", "redelegation")
    assert [path for path in dog.places.top.rglob("*") if path.stat().st_mode & 0o077] == []


def test_the_default_command_is_the_clients_resume_with_no_added_permissions(dog):
    calls = stand_in("claude", "")
    write(dog.places.home / "settings.yaml", {"watchdog": {"folders": [str(dog.folder)]}})
    dog.fail("s1")
    dog.cli("tick").ok()
    settle(dog)
    words = calls.read_text().split()
    assert (words[:3], [word for word in words[3:] if word.startswith("-")]) == (["-p", "--resume", "s1"], [])


def test_the_run_gets_its_arguments_with_no_shell_and_no_token_and_its_log_is_redacted(dog, telegram, monkeypatch):
    dog.folder = dog.folder / "$(touch x) {session}"
    dog.folder.mkdir()
    dog.set(dispatch=[*CLIENT, "{session}", "in={folder}", "$HOME; {other} *", f"say=password={fake_hex()}"])
    dog.fail("s1")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(dog.world.root / "the timer's"))
    dog.tick()
    settle(dog)
    [start] = starts(dog)
    assert start["arguments"][:3] == ["s1", f"in={dog.folder}", "$HOME; {other} *"]
    assert (TOKEN in str(start), start["environment"]["CLAUDE_CONFIG_DIR"]) == (False, str(dog.world.claude))
    assert dog.places.of("s1", "log").read_text().endswith("attempt 1\npassword=<redacted>\n")


def test_a_relative_program_is_never_the_repositorys(dog):
    for folder in (dog.folder, dog.places.home):
        write(folder / "resume.sh", f"#!/bin/sh\necho {folder.name}").chmod(0o755)
    dog.set(dispatch=["./resume.sh"])
    dog.fail("s1")
    dog.tick()
    settle(dog)
    assert dog.places.of("s1", "log").read_text().endswith("\nharness-retro\n")


@pytest.mark.parametrize(
    ("script", "actions", "words"),
    [
        (None, ["error"], "missing or not executable"),
        ("#!/no/such/shell", ["error"], "could not be started"),
        ("#!/bin/sh\nexit 7", ["redelegation", "error"], "exit code 7; see s1.log"),
        ("#!/bin/sh\nkill -9 $$", ["redelegation", "error"], "signal 9"),
    ],
)
def test_a_dispatch_command_that_is_missing_or_fails(dog, script, actions, words):
    if script:
        write(dog.places.home / "resume", script).chmod(0o755)
    dog.set(dispatch=["./resume"])
    for session in ("s1", "s2"):
        dog.fail(session)
    for _ in range(3):
        dog.tick()
        settle(dog)
    assert dog.actions("s1") == dog.actions("s2") == [*actions, "rapid_refail", "backoff"]
    assert words in next(row["detail"] for row in dog.history() if row["action"] == "error")


@pytest.mark.parametrize("works", [True, False])
def test_under_systemd_a_run_gets_a_unit_of_its_own(dog, monkeypatch, works):
    script = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"' if works else "echo no bus >&2; exit 1"
    calls = stand_in("systemd-run", script)
    monkeypatch.setenv("INVOCATION_ID", "1")
    dog.fail("s1")
    dog.tick()
    settle(dog)
    assert (calls.read_text().startswith("--user --scope "), len(starts(dog))) == (True, works)
    if real := shutil.which("systemd-run", path=os.defpath):
        # It reads the flags, prints its version and asks nothing of the system.
        process([real, *calls.read_text().partition(" --description")[0].split(), "--version"]).ok()
    assert ("systemd-run could not start the run: no bus" in dog.history()[0]["detail"]) != works


def test_a_run_whose_supervisor_is_killed_still_holds_the_session(dog):
    dog.set(dispatch=[*CLIENT, "{session}", "hold"])
    dog.fail("s1")
    dog.tick()
    supervisor = psutil.Process(until(lambda: starts(dog))[0]["pid"]).parent()
    assert supervisor.cmdline()[-1].endswith("supervisor")
    supervisor.kill()
    until(lambda: not supervisor.is_running() or supervisor.status() == psutil.STATUS_ZOMBIE)
    assert dog.states() == {"s1": "working"}
    settle(dog)
    assert dog.states() == {"s1": "dead"}


def test_a_server_that_the_run_leaves_behind_does_not_hold_the_session(dog):
    dog.set(dispatch=["sh", "-c", "sleep 100 & echo $! >server; exit 1"])
    dog.fail("s1")
    dog.tick()
    settle(dog)
    assert dog.states() == {"s1": "dead"}
    os.kill(int((dog.folder / "server").read_text()), signal.SIGKILL)


def test_cycles_at_once_start_no_session_twice(dog):
    dog.set(dispatch=[*CLIENT, "{session}", "hold"])
    for session in "abc":
        dog.fail(session)
    ticks = [subprocess.Popen([*COMMAND, "tick"], stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [tick.wait() for tick in ticks] == [0] * 4
    settle(dog)
    assert (sorted(start["arguments"][0] for start in starts(dog)), len(dog.alerts())) == (list("abc"), 1)


def killed_at(dog, number):
    """Runs a cycle in a process that is killed at its nth point: just before or after an effect on the outside."""

    def count(frame, event, function):
        name = getattr(function, "__name__", "")
        is_effect = name in ("replace", "flock", "fork_exec", "waitpid") and function.__module__ is not None
        is_commit = name in ("__exit__", "executescript") and "Connection" in function.__qualname__
        if event in ("c_call", "c_return") and (is_effect or is_commit or name == "execute"):
            step = (frame.f_code.co_name, name)
            if (is_effect or is_commit or step in (("keep", name), ("close_cycle", name))) and next(counter) == number:
                os.kill(os.getpid(), signal.SIGKILL)

    counter, watchdog = itertools.count(), dog.watchdog()
    if not (pid := os.fork()):
        try:
            sys.setprofile(count)
            watchdog.tick()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def test_a_cycle_killed_at_any_point_starts_the_session_once_and_tells_of_it(dog):
    script = 'echo "$0" >>started; while [ ! -e release ]; do sleep 0.02; done'
    dog.set(dispatch=["sh", "-c", script, "{session}"])
    for number in itertools.count():
        (dog.folder / "release").unlink(missing_ok=True)
        dog.fail(session := f"s{number}")
        exit_code = killed_at(dog, number)
        dog.tick()
        settle(dog)
        dog.tick()
        assert (dog.folder / "started").read_text().split().count(session) == 1
        assert (dog.actions(session), dog.alerts()[-1]) == (["redelegation"], f"[Watchdog] 🔄 redelegated 1: {session}")
        assert dog.backoff(session).read_text().endswith("\n0\n")
        for path in dog.places.sessions.glob(f"{session}.*"):
            path.unlink()
        if exit_code != -signal.SIGKILL:
            break
    assert (exit_code, number > 20) == (0, True)


def test_run_loops_in_the_foreground_and_outlives_a_fault(dog):
    code = (
        "from harness_retro.watchdog import clock; clock.CYCLE_SECONDS = 0.1; from harness_retro.cli.main import main"
    )
    command = [sys.executable, "-c", f"{code}; main(['watchdog', 'run'])"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as loop:
        try:
            assert "Nothing new" in loop.stdout.readline()
            dog.set(max_attempts=0)
            until(lambda: "max_attempts" in loop.stdout.readline())
            dog.set(max_attempts=1)
            dog.fail("s1")
            until(lambda: dog.states() == {"s1": "finished"})
        finally:
            loop.terminate()
    assert loop.returncode == 0
