"""A loopback HTTP server that records its calls, and misbehaves when it is told to."""

import contextlib
import json
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# No answer at all: the connection is closed.
LOST = None
HTML = {"Content-Type": "text/html"}


@dataclass
class Call:
    at: float
    method: str
    target: str
    headers: dict
    body: object

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    def __str__(self):
        return f"{self.method} {self.path}"


@dataclass
class Answer:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    # Real seconds before the answer, and between its bytes.
    delay: float = 0
    trickle: float = 0


@dataclass
class _Fault:
    pattern: str
    answer: object
    times: int
    is_taken: bool


class StandIn:
    def __init__(self, now=time.time, tls=None, is_serial=False):
        self.now, self.calls, self._faults, self._lock = now, [], [], threading.Lock()
        # Says of a call that was carried out whether its answer is lost.
        self.loses = lambda call: False
        self._tls, self._is_serial, self.port = tls, is_serial, 0

    @property
    def url(self):
        return f"{'https' if self._tls else 'http'}://127.0.0.1:{self.port}"

    def fail(self, pattern, answer, times=1, is_taken=False):
        """The next calls that match get this answer, in place of their effect or, if `is_taken`, after it."""
        self._faults.append(_Fault(pattern, answer, times, is_taken))

    def seen(self, pattern):
        return [call for call in self.calls if re.search(pattern, str(call))]

    def start(self):
        self._server = (HTTPServer if self._is_serial else ThreadingHTTPServer)(("127.0.0.1", self.port), _Handler)
        self._server.stand_in, self.port = self, self._server.server_address[1]
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.002,))
        self._thread.start()
        return self

    def stop(self, *_):
        self._server.shutdown()
        self._thread.join()
        self._server.server_close()

    __enter__, __exit__ = start, stop

    def drain(self):
        """For a serial one: returns once it has dealt with all that was sent to it."""
        with socket.create_connection(("127.0.0.1", self.port)) as last:
            last.shutdown(socket.SHUT_WR)
            last.recv(1)

    def take(self, call):
        with self._lock:
            self.calls.append(call)
            fault = next((it for it in self._faults if it.times and re.search(it.pattern, str(call))), None)
            if not fault:
                answer = self.answer(call)
                return LOST if self.loses(call) else answer
            fault.times -= 1
            if fault.is_taken:
                self.answer(call)
            return fault.answer


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        # The caller may be killed at any moment.
        with contextlib.suppress(OSError):
            super().handle()

    def respond(self):
        stand_in, length = self.server.stand_in, int(self.headers.get("Content-Length", 0))
        if len(sent := self.rfile.read(length)) == length:
            call = Call(stand_in.now(), self.command, self.path, dict(self.headers), json.loads(sent or "null"))
            if answer := stand_in.take(call):
                self._send(answer)

    do_GET = do_POST = do_PUT = respond  # noqa: N815

    def _send(self, answer):
        time.sleep(answer.delay)
        body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body[n : n + 1] for n in range(len(body))] if answer.trickle else [body]:
            self.wfile.write(piece)
            time.sleep(answer.trickle)

    def log_message(self, *_):
        pass
