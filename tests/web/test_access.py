import base64
import os
import socket
from pathlib import Path

import pytest
from flask import Blueprint

from harness_retro.core.errors import BadInputError
from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.web import app
from harness_retro.web.access import TOKEN_VARIABLE, access_for
from harness_retro.web.parts import Part, Site
from tests.support.serving import served
from tests.support.world import fake_hex, write

TOKEN = fake_hex(32)
BEARER = {"Authorization": f"Bearer {TOKEN}"}
ELSEWHERE = {"REMOTE_ADDR": "192.0.2.9"}


def client(host="127.0.0.1", names=()):
    """In process: nothing listens, whatever the address."""
    site = Site(Path(os.environ["HARNESS_RETRO_HOME"]), lambda: Settings(load_graph().pipeline.rules))
    return app.create_app(site, access_for(host, names)).test_client()


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST.:1", "127.0.0.1:8787", "[::1]:8787"])
def test_loopback_needs_no_token(host):
    assert client().get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "evil@localhost", "192.0.2.1", ""]
)
@pytest.mark.parametrize("path", ["/", "/static/page.css", "/api/watchdog/history"])
def test_a_foreign_host_is_refused(host, path):
    reply = client().get(path, environ_overrides={"HTTP_HOST": host})
    assert (reply.status_code, "serve.names" in reply.json["error"]) == (403, True)


@pytest.mark.parametrize(("token", "words"), [("", "beyond loopback"), ("short", "too short"), ("пароль" * 4, "odd")])
def test_an_address_beyond_loopback_needs_a_token(monkeypatch, token, words):
    monkeypatch.setenv(TOKEN_VARIABLE, token)
    with pytest.raises(BadInputError, match=words):
        client("0.0.0.0")


def test_with_a_token_every_request_needs_it(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, f"{TOKEN}\n")
    public = client("0.0.0.0", ["Hub.example:443"])
    password = {"Authorization": f"Basic {base64.b64encode(f'me:{TOKEN}'.encode()).decode()}"}
    for host in ("localhost", "192.0.2.1:8787", "hub.example"):
        for headers, status in [({}, 401), ({"Authorization": "Bearer é"}, 401), (BEARER, 200), (password, 200)]:
            assert public.get("/", headers={"Host": host, **headers}, environ_base=ELSEWHERE).status_code == status
    assert public.get("/").headers["WWW-Authenticate"].startswith("Basic")
    assert public.get("/", headers={"Host": "evil.example", **BEARER}).status_code == 403


def test_a_proxy_on_this_machine_does_not_get_round_the_token():
    assert client(names=["hub.example"]).get("/", headers={"Host": "hub.example"}).status_code == 403
    assert client().get("/", environ_base=ELSEWHERE).status_code == 403


def test_a_part_with_its_own_token_is_reached_without_the_servers(monkeypatch):
    def failing():
        raise BadInputError("<b>is damaged")

    routes = Blueprint("other", __name__)
    routes.get("/api/other")(lambda: {"mine": True})
    monkeypatch.setattr(app, "PARTS", [lambda _site: Part("Other", routes, failing, has_own_token=True)])
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    public = client("0.0.0.0")
    assert public.get("/api/other", headers={"Host": "192.0.2.1"}, environ_base=ELSEWHERE).json == {"mine": True}
    assert public.get("/api/other", headers={"Host": "evil.example"}).status_code == 403
    assert "&lt;b&gt;is damaged" in public.get("/", headers=BEARER).text


@pytest.mark.parametrize("key", ["watchdog: {folders: [/]}", "serve: {port: 1}", "rules: {watchdog: }"])
def test_a_harness_cannot_set_what_is_the_users_alone(world, key):
    path = world.settings(f"lang: en\n{key}")
    world.cli("metrics", world.project).refused(f"{path}:2:", "cannot be set by a harness", "settings.yaml")


def test_the_real_server_reads_no_harness_and_ends_on_sigterm(world):
    world.settings("not: [valid")
    write(Path(os.environ["HARNESS_RETRO_HOME"], "settings.yaml"), f"harness: {world.harness}")
    with served() as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert "default-src 'none'" in server.ask("/").headers["Content-Security-Policy"]
        assert server.ask("/", Host="evil.example").status == 403
        assert server.ask("/", "POST", Content_Length="5000000").status == 413
    assert server.process.returncode == 0


def test_a_port_that_cannot_be_had(world):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        world.cli("serve", "--port", taken.getsockname()[1]).refused("in use", "--port")
    world.cli("serve", "--port", 70000).refused("65535")
