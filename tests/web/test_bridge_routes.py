import hmac
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness_retro.bridge.commands import FieldChange
from harness_retro.bridge.keys import jira_keys
from harness_retro.cli.options import home_and_settings
from harness_retro.engine.graph import load_graph
from harness_retro.web.access import access_for
from harness_retro.web.app import create_app
from harness_retro.web.parts import Site
from tests.support.bridge.agent_rig import DUE, HUB_TOKEN
from tests.support.bridge.drafts import retro
from tests.support.bridge.parts import TOKEN_VARIABLE, carry_out, commands, home, queue, user_settings
from tests.support.serving import served
from tests.support.world import fake_secret, write

BEARER = {"Authorization": f"Bearer {HUB_TOKEN}"}


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, HUB_TOKEN)


def client():
    site = Site(home(), lambda: home_and_settings(load_graph())[1])
    return create_app(site, access_for("127.0.0.1", [])).test_client()


def add(count=1, issues=1):
    with queue() as it:
        return [it.add(f"issue{n % issues}", str(n), FieldChange(**DUE)) for n in range(count)]


def bridge_routes(app):
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/bridge")]
    assert len(rules) == 3
    return [(min(rule.methods), rule.rule.replace("<command_id>", "x") + "?agent=a") for rule in rules]


def test_claim_look_up_and_result_with_the_users_pause_alone(world):
    user_settings("bridge: {pause_seconds: 30}")
    world.settings("bridge: {pause_seconds: 0}")
    [command_id] = add()
    command = {"id": command_id, "type": "ensure_fields", "params": DUE, "pause_seconds": 30}
    with served() as hub:
        assert hub.ask("/bridge/claim?agent=a", "POST", **BEARER).json == {"command": command}
        path = f"/bridge/commands/{command_id}"
        assert [hub.ask(f"{path}?agent={name}", **BEARER).json["command"] for name in "ab"] == [command, None]
        replies = [hub.ask(f"{path}/result?agent=a", "POST", '{"status": "done"}', **BEARER) for _ in range(2)]
        assert [(it.status, it.json["recorded"]) for it in replies] == [(200, True), (200, False)]
        last = hub.ask("/bridge/claim?agent=a", "POST", **BEARER)
        assert (last.json, last.headers["Bridge-Schema"]) == ({"command": None}, "1")


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer é", f"Bearer {HUB_TOKEN[:-1]}", f"Basic {HUB_TOKEN}"])
def test_every_route_needs_the_token_compared_in_constant_time(header, monkeypatch):
    compared, compare, hub = [], hmac.compare_digest, client()
    monkeypatch.setattr(hmac, "compare_digest", lambda *both: compared.append(both[1]) or compare(*both))
    for method, path in bridge_routes(hub.application):
        reply = hub.open(path, method=method, headers={"Authorization": header})
        assert (reply.status_code, reply.headers["WWW-Authenticate"].strip()) == (401, "Bearer")
    assert (compared, home().exists()) == ([HUB_TOKEN.encode()] * 3, False)


def test_a_hub_with_no_token_lets_nobody_in_and_a_short_one_is_refused(world, monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE)
    reply = client().post("/bridge/claim?agent=a", headers={"Authorization": "Bearer "})
    assert (reply.status_code, "the hub has no token" in reply.json["error"]) == (401, True)
    monkeypatch.setenv(TOKEN_VARIABLE, "short")
    world.cli("serve", "--port", "0").refused(TOKEN_VARIABLE, "16 or more")


def test_the_bridges_token_and_the_servers_open_only_their_own_routes(monkeypatch):
    monkeypatch.setenv("HARNESS_RETRO_SERVE_TOKEN", other := fake_secret(32))
    hub, tokens = client(), (BEARER, {"Authorization": f"Bearer {other}"})
    assert [hub.post("/bridge/claim?agent=a", headers=it).status_code for it in tokens] == [200, 401]
    assert [hub.get("/", headers=it).status_code for it in tokens] == [401, 200]


def test_a_body_past_64000_bytes_gets_413_also_in_chunks():
    body = b'{"status": "done"}'.ljust(64_000)
    with served() as hub:
        for method, path in bridge_routes(client().application):
            bodies = (body, body + b" ", iter([body, b" "]))
            assert [hub.ask(path, method, it, **BEARER).status for it in bodies] == [200, 413, 413]


@pytest.mark.parametrize(
    ("agent", "body"),
    [
        ("", '{"status": "done"}'),
        ("a%20b", '{"status": "done"}'),
        ("a", "{"),
        ("a", "[" * 60_000),
        ("a", '{"status": []}'),
        ("a", '{"status": "done", "result": 5}'),
        ("a", '{"status": "failed", "error": {}}'),
    ],
    ids=range(7),
)
def test_a_bad_result_gets_400_and_changes_nothing(agent, body):
    [command_id], hub = add(), client()
    hub.post("/bridge/claim?agent=a", headers=BEARER)
    assert hub.post(f"/bridge/commands/{command_id}/result?agent={agent}", data=body, headers=BEARER).status_code == 400
    assert commands()[0]["state"] == "claimed"


def test_an_error_is_redacted_before_it_is_kept():
    [command_id], hub = add(), client()
    hub.post("/bridge/claim?agent=a", headers=BEARER)
    report = {"status": "failed", "error": f"\ud800 ghp_{fake_secret(36)}"}
    hub.post(f"/bridge/commands/{command_id}/result?agent=a", json=report, headers=BEARER)
    assert (commands()[0]["error"], fake_secret(36) in str(commands())) == ("? <redacted>", False)


def test_an_issues_key_outlives_a_secret_pattern_that_fits_it(world):
    user_settings("jira: {project: ACME}\nsecrets: {patterns: ['ACME-\\d+']}")
    retro(world.harness)
    world.cli("bridge", "push").ok()
    command_id = client().post("/bridge/claim?agent=a", headers=BEARER).json["command"]["id"]
    report = {"status": "done", "result": {"key": "ACME-7", "note": "ACME-8"}}
    client().post(f"/bridge/commands/{command_id}/result?agent=a", json=report, headers=BEARER)
    assert (jira_keys(home(), world.harness), "ACME-8" in str(commands())) == ({"RT-1": "ACME-7"}, False)


def test_a_damaged_queue_is_a_fault_that_the_agent_waits_out():
    write(home() / "bridge.sqlite3", "not a database" * 100)
    reply = client().post("/bridge/claim?agent=a", headers=BEARER)
    assert (reply.status_code, reply.headers["Bridge-Schema"], "damaged" in reply.json["error"]) == (500, "1", True)


def test_several_agents_among_ten_thousand_commands_meet_no_error_and_share_none():
    def work(agent):
        taken = []
        for _ in range(40):
            taken.append(hub.ask(f"/bridge/claim?agent={agent}", "POST", **BEARER).json["command"]["id"])
            path = f"/bridge/commands/{taken[-1]}/result?agent={agent}"
            assert hub.ask(path, "POST", json.dumps({"status": "done"}), **BEARER).json == {"recorded": True}
        return taken

    add(10_000, issues=20)
    with served() as hub, ThreadPoolExecutor(6) as pool:
        taken = [command_id for ids in pool.map(work, "abcdef") for command_id in ids]
    assert sorted(taken) == sorted(row["id"] for row in commands("state = 'done'"))


def test_the_page_shows_the_queue_the_failures_the_uncertain_and_the_agent_as_text(world, browser):
    user_settings("jira: {project: AURORA}")
    script = "<img src=x onerror=alert(1)>"
    for number, status in enumerate(("failed", "uncertain", None), start=1):
        retro(world.harness, f"- [ ] RT-{number} `{script}`")
        world.cli("bridge", "push").ok()
        status and carry_out(status, script)
    with served() as hub:
        tab = browser.open(hub.url)
    for number, (row, name) in enumerate(zip(commands(), ("failed", "uncertain", "queue"), strict=True), start=1):
        action = f"create in AURORA: RT-{number} {script}"
        assert tab.rows(f"#bridge-{name}") == [[row["id"], f"RT-{number}", action, row["error"] or ""]]
    assert re.search(r"The agent stand-in was last heard \d+ s ago", tab.page.inner_text("#bridge"))
    assert tab.errors == []
