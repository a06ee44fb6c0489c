import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from harness_retro.watchdog import beat
from harness_retro.watchdog.client_hooks import hook_command
from tests.support.watched import COMMAND
from tests.support.world import fake_hex, write


def event(name="PreToolUse", session="s1", **fields):
    return json.dumps({"session_id": session, "hook_event_name": name, "cwd": "/p", **fields}).encode()


def send(command, given, **variables):
    done = subprocess.run(
        command, shell=True, input=given, capture_output=True, env=os.environ | variables, check=False
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def script(dog):
    """Without the redirection and the `|| true` of the installed hook, which would hide a fault."""
    return hook_command(dog.places).partition(" >")[0]


def stored(dog, session="s1"):
    return json.loads(dog.places.of(session, "beat").read_text())


def files(dog):
    return sorted(str(path.relative_to(dog.places.home)) for path in dog.places.home.rglob("*.beat"))


def test_the_hook_and_the_command_record_state_process_and_folder(real_dog):
    write(real_dog.places.home / "settings.yaml", "not: [valid")
    for session, command in [("s1", script(real_dog)), ("s2", shlex.join([*COMMAND, "beat"]))]:
        send(command, event(session=session, cwd='/п "x"'), CLAUDE_PID=str(os.getpid()))
        found = stored(real_dog, session)
        assert (found["turn"], found["folder"], found["processes"][0]["pid"]) == ("working", '/п "x"', os.getpid())
    assert {path.stat().st_mode & 0o077 for path in real_dog.places.top.rglob("*")} == {0}


@pytest.mark.parametrize(
    "given",
    [b"", b"\xff\0", b"[]", b"null", b"{", b"{}", b"[" * 100_000, event("New"), event(["Stop"]), event(session=7)],
    ids=range(10),
)
def test_whatever_it_is_given_it_is_silent_and_exits_0(real_dog, given):
    send(script(real_dog), given)
    assert files(real_dog) == []


@pytest.mark.parametrize(
    "given",
    [
        b"\xef\xbb\xbf\r\n" + event() + b" \r\n",
        event(tool_input={"text": "\ud83d" + "x" * 5_000_000}, cwd="/p\ud83d"),
        event(cwd=7, agent_id=[], transcript_path={}, tool_name=[]),
        event(text="?").replace(b"?", b"\xff"),
    ],
    ids=range(4),
)
def test_an_odd_event_is_still_a_sign_of_life(real_dog, given):
    send(script(real_dog), given, CLAUDE_PID="soon")
    assert real_dog.states() == {"s1": "working"}


def test_a_folder_that_cannot_be_written_or_a_script_that_is_gone_blocks_nothing(real_dog):
    write(real_dog.places.top, "a file")
    send(script(real_dog), event())
    send(hook_command(real_dog.places).replace("beat.py", "gone.py"), event())


@pytest.mark.parametrize(
    "session", ["../x", "a/../../x", "/x", "..", ".x", "", "-p", "a\0", "a\\b", "a b", "é", "x" * 300]
)
def test_a_session_id_never_becomes_another_path(real_dog, session):
    real_dog.beat(session, "PreToolUse")
    assert not real_dog.places.top.exists()


def test_it_imports_nothing_that_is_slow(real_dog):
    command = [sys.executable, "-X", "importtime", "-I", "-S", beat.__file__, real_dog.places.sessions]
    imports = subprocess.run(command, input=event(), capture_output=True, check=True).stderr.decode()
    assert (stored(real_dog)["turn"], " fcntl\n" in imports) == ("working", True)
    slow = ("typing", "site", "pathlib", "dataclasses", "datetime", "contextlib", "harness_retro.watchdog.failures")
    assert [name for name in slow if f" {name}\n" in imports] == []


def test_parallel_beats_lose_nothing_and_are_never_seen_in_part(real_dog):
    send(script(real_dog), event())
    with ThreadPoolExecutor(8) as pool:
        sent = [pool.submit(send, script(real_dog), event(), CLAUDE_PID=str(pid)) for pid in range(101, 109)]
        while not all(it.done() for it in sent):
            assert stored(real_dog)["turn"] == "working"
    assert sorted(it["pid"] for it in stored(real_dog)["processes"]) == list(range(101, 109))


def test_a_failure_is_stored_without_its_text(real_dog):
    text = f"You've hit your limit · resets 5:30am (Asia/Calcutta) token={fake_hex()}"
    send(script(real_dog), event("StopFailure", error="rate_limit", last_assistant_message=text))
    resets = datetime.fromtimestamp(stored(real_dog)["failure"]["resets_at"], ZoneInfo("Asia/Kolkata"))
    assert f"{resets:%H:%M}" == "05:30"
    assert fake_hex() not in real_dog.places.of("s1", "beat").read_text()


def test_a_damaged_heartbeat_is_replaced_and_a_newer_one_is_not(real_dog):
    for before, is_replaced in [("{", True), ('{"schema": 1, "processes": 7}', True), ('{"schema": 2}', False)]:
        path = write(real_dog.places.of("s1", "beat"), before)
        real_dog.beat("s1", "PreToolUse")
        assert (real_dog.states() == {"s1": "dead"}, path.read_text() != before) == (is_replaced, is_replaced)


def test_the_folder_follows_the_transcript_and_not_a_cd(real_dog):
    real_dog.beat("s1", "SessionStart", cwd="/p", transcript_path="/t/-p/s1.jsonl")
    real_dog.beat("s1", "PostToolUse", cwd="/tmp", transcript_path="/t/-p/s1.jsonl")
    assert stored(real_dog)["folder"] == "/p"
    real_dog.beat("s1", "PostToolUse", cwd="/p/tree", transcript_path="/t/-p-tree/s1.jsonl")
    assert stored(real_dog)["folder"] == "/p/tree"
