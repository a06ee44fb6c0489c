"""What the tests of the whole bridge share: the queue as the hub has it, and the real programs."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from msgspec import to_builtins

from harness_retro.bridge.commands import Report
from harness_retro.bridge.database import transaction
from harness_retro.bridge.queue import Queue
from tests.support.world import CHECKOUT, write

TOKEN_VARIABLE = "HARNESS_RETRO_BRIDGE_TOKEN"


def home():
    return Path(os.environ["HARNESS_RETRO_HOME"])


def user_settings(text):
    return write(home() / "settings.yaml", text)


@contextmanager
def queue():
    with transaction(home()) as sql:
        yield Queue(sql)


def commands(condition="true"):
    with transaction(home(), "read") as sql:
        rows = sql.execute(f"select * from commands where {condition} order by place").fetchall()
    return [{**row, "params": json.loads(row["params"])} for row in map(dict, rows)]


def carry_out(status="done", error=None):
    """Stands for an agent. Each issue gets the key AURORA-n, by the number in its label."""
    done = []
    with queue() as it:
        while command := it.claim("stand-in", 0):
            params = to_builtins(command.params)
            label = params.get("label")
            result = {"key": f"AURORA-{label.rpartition('-')[2]}"} if label and status == "done" else None
            it.record(command.id, "stand-in", Report(status, result, error))
            done.append((command.type, params))
    return done


def installed(*names):
    path = CHECKOUT.joinpath(".tools", *names)
    return path if path.exists() else pytest.skip(f"{path} is not installed; .ci/run installs it")


def python39():
    """Isolated and without site-packages, so that the bundle has only the standard library."""
    return [str(installed("python39", "bin", "python")), "-I", "-S", "-W", "error"]


class Emulator:
    """jira820, an independent Jira Data Center."""

    def __init__(self, address):
        self.address = address

    def ask(self, path, method="GET", body=None):
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(f"{self.address}/rest/api/2/{path}", data, method=method)
        with urllib.request.urlopen(request, timeout=60) as reply:
            return json.loads(reply.read() or "{}")

    def issue(self, key):
        return self.ask(f"issue/{key}")["fields"]

    def comments(self, key):
        return [comment["body"] for comment in self.ask(f"issue/{key}/comment")["comments"]]

    def count(self):
        return self.ask("search?maxResults=0")["total"]


@contextmanager
def emulator():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "--factory", "jira820.server:make_app", "--log-level", "warning"]
        environment = os.environ | {"JIRA820_PROJECT_KEY": "AURORA"}
        descriptor, port = listener.fileno(), listener.getsockname()[1]
        process = subprocess.Popen([*command, "--fd", str(descriptor)], env=environment, pass_fds=[descriptor])
    with process:
        try:
            yield Emulator(f"http://127.0.0.1:{port}")
        finally:
            process.kill()
