"""The watchdog on real files and SQLite, with a clock that a test moves, and a stand-in for Telegram."""

import fcntl
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.watchdog import clock, dispatch, heartbeat, session_files
from harness_retro.watchdog.operations import Watchdog
from harness_retro.watchdog.places import Places
from tests.support.world import CHECKOUT, fake_secret, write

CLIENT = [sys.executable, "-S", str(CHECKOUT / "tests" / "support" / "client_stand_in.py")]
COMMAND = [sys.executable, "-m", "harness_retro", "watchdog"]
TOKEN = f"4242:{fake_secret(12)}"
# No process has it: it is above the kernel's largest.
GONE = (1 << 22) + 1


class Dog:
    def __init__(self, world, monkeypatch, cleanup):
        self.world, self._monkeypatch, self._cleanup = world, monkeypatch, cleanup
        self.places = Places(Path(os.environ["HARNESS_RETRO_HOME"]))
        self.folder = world.root / "work"
        self.folder.mkdir()
        self.now = self.steady = None
        self.started, self._runs, self._settings = [], {}, {}
        self.set(folders=[str(self.folder)], dispatch=[*CLIENT, "{session}", "UserPromptSubmit", "Stop"])

    def set(self, **settings):
        self._settings |= settings
        write(self.places.home / "settings.yaml", {"watchdog": self._settings})

    def stop_time(self):
        """From here on the clock moves only when told, and a run is only its file and its lock."""
        self.now, self.steady = float(int(time.time())), 1000.0
        fake = SimpleNamespace(time=lambda: self.now, monotonic=lambda: self.steady)
        for module in (heartbeat, clock):
            self._monkeypatch.setattr(module, "time", fake)
        self._monkeypatch.setattr(dispatch, "start", self._start)
        return self

    def _start(self, session, _beat, run, *_):
        lock = self._cleanup.enter_context(self.places.of(session, "lock").open("w"))
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        session_files.write_run(self.places.of(session, "run"), run)
        self._runs[session] = (run, lock)
        self.started.append(session)
        return run

    def end_run(self, session, exit_code):
        run, lock = self._runs.pop(session)
        session_files.write_run(self.places.of(session, "run"), replace(run, ended_at=self.now, exit_code=exit_code))
        lock.close()

    def process(self):
        process = self._cleanup.enter_context(subprocess.Popen(["sleep", "300"]))
        self._cleanup.callback(process.kill)
        return process

    def beat(self, session, *events, pid=GONE, **fields):
        self._monkeypatch.setenv("CLAUDE_PID", str(pid or ""))
        for event in events:
            if self.now:
                self.wait(0.001)
            given = {"session_id": session, "hook_event_name": event, "cwd": str(self.folder)} | fields
            heartbeat.record(str(self.places.sessions), json.dumps(given).encode())

    def fail(self, session, error="overloaded", text="API Error: 529", **fields):
        self.beat(session, "UserPromptSubmit", "StopFailure", error=error, last_assistant_message=text, **fields)
        if session in self._runs:
            self.end_run(session, 1)

    def hit_limit(self, session, seconds, **fields):
        self.fail(session, "rate_limit", f"Claude AI usage limit reached|{int(self.now + seconds)}", **fields)

    def transcript(self, session, *events, **fields):
        """Beats with a transcript, whose first record will come a second later and each next one 20 seconds on."""
        writer = self.world.session(session, start=datetime.fromtimestamp(self.now + 1, UTC).isoformat()[:-6])
        self.beat(session, *events, transcript_path=str(writer.path), **fields)
        return writer

    def wait(self, seconds):
        self.now, self.steady = self.now + seconds, self.steady + seconds

    def watchdog(self):
        """Quicker than the command, which reads pipeline.yaml and the settings each time."""
        return Watchdog(self.places.home, Settings(_DEFAULTS | {"watchdog": _DEFAULTS["watchdog"] | self._settings}))

    def tick(self, after=0):
        """The sessions that it started."""
        if after:
            self.wait(after)
        before = len(self.started)
        self.watchdog().tick()
        return self.started[before:]

    def ticks(self, count):
        return [session for _ in range(count) for session in self.tick(after=120)]

    def cli(self, *arguments):
        return self.world.cli("watchdog", *arguments)

    def states(self):
        decisions = self.watchdog().outlook(self.now or time.time()).per_session
        return {it.seen.session: it.situation.state.value for it in decisions}

    def history(self):
        return to_builtins(self.watchdog().history(1000)[::-1])

    def actions(self, session):
        return [row["action"] for row in self.history() if row["session"] == session]

    def alerts(self):
        lines = self.places.alerts.read_text().splitlines() if self.places.alerts.exists() else []
        return [line[line.index("[Watchdog]") :] for line in lines]

    def backoff(self, session):
        return self.places.of(session, "backoff")


_DEFAULTS = load_graph().pipeline.rules


@pytest.fixture
def real_dog(world, monkeypatch):
    for name in ("TELEGRAM_BOT_TOKEN", "INVOCATION_ID", "CLAUDE_PID", "CLAUDE_JOB_DIR", "HARNESS_RETRO_SERVE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as cleanup:
        yield Dog(world, monkeypatch, cleanup)


@pytest.fixture
def dog(real_dog):
    return real_dog.stop_time()


class _Telegram(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, message))
        status, answer = self.server.answers.pop(0) if self.server.answers else (200, {"ok": True})
        if len(message["text"].encode("utf-16-le")) > 2 * 4096:
            status, answer = 400, {"ok": False, "description": "Bad Request: message is too long"}
        if status == 200 and answer == {"ok": True}:
            self.server.delivered.append(message["text"])
        if status:
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
        self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def telegram(real_dog, monkeypatch):
    """Gives `answers` in turn, then accepts everything."""
    with HTTPServer(("127.0.0.1", 0), _Telegram) as server:
        server.requests, server.answers, server.delivered = [], [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        real_dog.set(telegram={"api": f"http://127.0.0.1:{server.server_port}", "chat": "-100"})
        monkeypatch.setenv("TELEGRAM_BOT_TOKEN", TOKEN)
        yield server
        server.shutdown()


def stand_in(name, script):
    """A program that comes first on PATH. Returns the file that gets each call's arguments."""
    program = write(Path.home() / "bin" / name, f'#!/bin/sh\necho "$*" >>"$0.calls"\n{script}\n')
    program.chmod(0o755)
    return write(program.with_name(f"{name}.calls"), "")


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value
