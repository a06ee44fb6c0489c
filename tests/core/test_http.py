import pytest
from msgspec import Struct

from harness_retro.core import http
from tests.support.gitea import free_port
from tests.support.proxy import recording_proxy, recording_server

SECRET = {"Authorization": "token made-up"}


def test_a_plain_request_goes_past_the_proxy(monkeypatch):
    with recording_proxy(monkeypatch) as proxy, recording_server(lambda _: "HTTP/1.0 200 OK\r\n\r\nhi") as server:
        assert http.send("GET", server.url, headers=SECRET, seconds=30) == http.Reply(200, b"hi")
    assert (proxy.heard, "made-up" in server.heard[0]) == ([], True)


def test_https_asks_the_proxy_for_a_tunnel_and_tells_it_nothing_else(monkeypatch):
    place = f"127.0.0.1:{free_port()}"
    with recording_proxy(monkeypatch) as proxy, pytest.raises(http.UnreachableError, match="502"):
        http.send("GET", f"https://{place}/made-up", headers=SECRET, seconds=30)
    [request] = proxy.heard
    assert (request.startswith(f"CONNECT {place} "), "made-up" in request) == (True, False)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_a_reply_and_is_not_followed(status):
    with recording_server() as elsewhere:
        with recording_server(lambda _: f"HTTP/1.0 {status} Moved\r\nLocation: {elsewhere.url}\r\n\r\n") as server:
            assert http.send("GET", server.url, headers=SECRET, seconds=30).status == status
        assert elsewhere.heard == []


class Greeting(Struct):
    text: str


@pytest.mark.parametrize("body", [b"", b"<html>", b"\xff", b"[]", b'{"text": 1}', b"[" * 100_000], ids=range(6))
def test_a_body_of_another_shape_reads_as_none(body):
    assert http.Reply(200, b'{"text": "hi", "more": 1}').read_as(Greeting) == Greeting("hi")
    assert http.Reply(200, body).read_as(Greeting) is None
