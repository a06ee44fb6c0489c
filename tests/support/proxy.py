"""A proxy on loopback that records what it is sent, and forwards nothing."""

import os
import socketserver
import threading
from contextlib import contextmanager

VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


class _Recorder(socketserver.StreamRequestHandler):
    def handle(self):
        head = b""
        while (line := self.rfile.readline()).strip():
            head += line
        self.server.heard.append(head.decode())
        self.wfile.write(self.server.answer(head.decode()).encode())


@contextmanager
def recording_server(answer=lambda _head: "HTTP/1.0 502 Bad Gateway\r\n\r\n"):
    """`heard` has the first line and the headers of each request."""
    with socketserver.TCPServer(("127.0.0.1", 0), _Recorder) as server:
        server.heard, server.answer, server.url = [], answer, f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def recording_proxy(monkeypatch, variables=VARIABLES):
    """Named in those variables alone, and with no exception for loopback, which other tests have."""
    with recording_server() as proxy, monkeypatch.context() as patch:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        for name in variables:
            patch.setenv(name, proxy.url)
        yield proxy
