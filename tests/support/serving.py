"""`harness-retro serve` as a real process on a free loopback port."""

import http.client
import json
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


@dataclass
class Served:
    process: subprocess.Popen
    # With no slash at the end.
    url: str

    def ask(self, path, method="GET", body=None, **headers):
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=30)) as connection:
            connection.request(method, path, body, {name.replace("_", "-"): text for name, text in headers.items()})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())


@contextmanager
def served(*flags):
    command = [sys.executable, "-m", "harness_retro", "serve", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on "), f"serve ended with {process.wait()}"
            yield Served(process, line.split()[-1].rstrip("/"))
        finally:
            process.terminate()
