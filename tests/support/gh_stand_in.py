"""GitHub's REST API for one repository, over TLS on loopback, for the real gh to talk to."""

import http.server
import json
import re
import ssl
import threading
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from tests.support.world import process, tool

TOKEN = "made-up"
OURS, A_FORK = {"id": 1}, {"id": 2}


class GitHubApi:
    def __init__(self, host):
        self.host, self.tickets = host, []
        # A status and a body, by the request's method and its path from the repository on.
        self.refusals = {}
        self.repository = {"full_name": "acme/harness", "has_issues": True, "permissions": {"pull": True, "push": True}}

    def add(self, body, head=None, repo=OURS):
        number, kind = len(self.tickets) + 1, "pull" if head else "issues"
        url = f"https://{self.host}/{self.repository['full_name']}/{kind}/{number}"
        ticket = {"number": number, "html_url": url, "state": "open", "body": body}
        if head:
            ticket |= {"pull_request": {"html_url": url}, "head": {"ref": head, "repo": repo}, "base": {"repo": OURS}}
        self.tickets.append(ticket)
        return ticket

    def answer(self, method, address, fields):
        """The status, the body and any headers."""
        name, path = re.fullmatch(r"/api/v3/repos/([^/]+/[^/]+)(.*)", address.path).groups()
        if name != self.repository["full_name"]:
            moved = f"https://{self.host}{address.geturl().replace(name, self.repository['full_name'])}"
            return 301 if method == "GET" else 307, {"message": "Moved"}, ("Location", moved)
        if refusal := self.refusals.get(f"{method} {path}".strip()):
            return refusal
        return self._on_tickets(method, path, parse_qs(address.query), fields) if path else (200, self.repository)

    def _on_tickets(self, method, path, query, fields):
        kind, _, number = path[1:].partition("/")
        if kind == "issues" and not self.repository["has_issues"]:
            return 410, {"message": "Issues are disabled for this repo"}
        if method == "POST":
            return 201, self.add(fields["body"], fields.get("head"))
        if not number:
            # The list of issues has the pull requests too.
            listed = [
                it for it in reversed(self.tickets) if it["state"] == "open" and (kind == "issues" or "head" in it)
            ]
            size, page = int(query["per_page"][0]), int(query["page"][0])
            return 200, listed[(page - 1) * size : page * size]
        if int(number) > len(self.tickets):
            return 404, {"message": "Not Found"}
        self.tickets[int(number) - 1] |= fields
        return 200, self.tickets[int(number) - 1]


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        fields = json.loads(self._body() or "{}")
        status, body, *headers = (
            self.server.api.answer(self.command, urlsplit(self.path), fields)
            if self.headers["Authorization"] == f"token {TOKEN}"
            else (401, {"message": "Bad credentials"})
        )
        data = json.dumps(body, ensure_ascii=False).encode()
        self.send_response(status)
        for header in [*headers, ("Content-Type", "application/json; charset=utf-8"), ("Content-Length", len(data))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PATCH = do_GET  # noqa: N815

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = iter(lambda: self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2], b"")
        return b"".join(chunks)

    def log_message(self, *_):
        pass


@contextmanager
def github_api(folder, monkeypatch):
    """Also gives gh a token, and settings of its own in the folder."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", key]
    process([tool("openssl"), "req", "-x509", *new_key, *subject, "-out", certificate]).ok()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    variables = {"SSL_CERT_FILE": certificate, "GH_CONFIG_DIR": folder / "gh", "GH_ENTERPRISE_TOKEN": TOKEN}
    for name, value in (variables | {"DO_NOT_TRACK": 1}).items():
        monkeypatch.setenv(name, str(value))
    with http.server.HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.api = GitHubApi(f"127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.api
        finally:
            server.shutdown()
