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
from tests.support.layout import layout_faults, open_everything
from tests.support.serving import served
from tests.support.world import fake_secret, write

BEARER = {"Authorization": f"Bearer {HUB_TOKEN}"}
# It stands above the first section.
WARNING = "main > p.warning[role=alert]:has(~ #watchdog):has-text('Jira bridge.')"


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
    assert len(rules) == 4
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
    assert (compared, home().exists()) == ([HUB_TOKEN.encode()] * 4, False)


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
    body = b'{"status": "done", "kind": "unavailable"}'.ljust(64_000)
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


def test_the_settings_count_as_they_are_at_each_request_and_broken_ones_are_waited_out():
    add(2, issues=2)
    hub = client()
    user_settings("bridge: {pause_seconds: 7}")
    first = hub.post("/bridge/claim?agent=a", headers=BEARER).json["command"]
    before, body = commands(), {"status": "done", "kind": "unavailable"}
    user_settings("bridge: {pause_seconds: soon}")
    for path in ("claim", f"commands/{first['id']}/result", f"commands/{first['id']}/trouble"):
        reply = hub.post(f"/bridge/{path}?agent=a", json=body, headers=BEARER)
        assert (reply.status_code, reply.headers["Bridge-Schema"], "soon" in reply.json["error"]) == (500, "1", True)
    assert commands() == before
    user_settings("bridge: {pause_seconds: 8}")
    second = hub.post("/bridge/claim?agent=b", headers=BEARER).json["command"]
    assert (first["pause_seconds"], second["pause_seconds"]) == (7, 8)


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "{}",
        '{"kind": "fire"}',
        '{"kind": "\\ud800"}',
        '{"kind": "sign_in", "message": 5}',
        *(f'{{"kind": "rate_limit", "wait_seconds": {wait}}}' for wait in (-1, "NaN", "1e300")),
    ],
)
def test_bad_news_of_trouble_gets_400(body):
    [command_id], hub = add(), client()
    hub.post("/bridge/claim?agent=a", headers=BEARER)
    assert hub.post(f"/bridge/commands/{command_id}/trouble?agent=a", data=body, headers=BEARER).status_code == 400


def test_the_page_opens_with_the_holders_trouble_as_redacted_text_until_its_result_comes(browser):
    [command_id], hub = add(), client()
    hub.post("/bridge/claim?agent=a", headers=BEARER)
    path = f"/bridge/commands/{command_id}"
    trouble = {"kind": "unavailable", "message": f"\ud800 503 <b>`down ghp_{fake_secret(36)}"}
    replies = [hub.post(f"{path}/trouble?agent={name}", json=trouble, headers=BEARER) for name in "ab"]
    assert [reply.json["recorded"] for reply in replies] == [True, False]
    assert fake_secret(36).encode() not in (home() / "bridge.sqlite3").read_bytes()
    with served() as server:
        page = browser.open(server.url).page
        assert page.inner_text(WARNING).endswith("It said: ? 503 <b>'down <redacted>")
        assert page.locator(f"{WARNING} code").all_inner_texts() == ["--jira", "check"]
        hub.post(f"{path}/result?agent=a", json={"status": "done"}, headers=BEARER)
        page.reload()
        assert page.locator(WARNING).count() == 0


def test_the_page_says_what_is_left_to_set_up(world, browser, monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE)
    with served() as hub:
        page = browser.open(hub.url).page
        named = set(page.locator("#bridge-steps code").all_inner_texts())
        assert named > {"jira: {project: KEY}", "harness-retro bridge push", TOKEN_VARIABLE}
        add(2)
        page.reload()
        assert page.inner_text(WARNING).startswith("Jira bridge. 2 commands cannot go to Jira: the hub has no token")
        assert "bridge agent" in page.inner_text("#bridge-steps")


def test_the_page_has_every_item_with_its_key_and_folds_a_long_list(world, browser):
    user_settings("jira: {project: AURORA}")
    retro(world.harness, "\n".join(f"- [ ] RT-{number} Mend `<b>`{number}" for number in range(1, 31)))
    world.cli("bridge", "push", "--harness-id", "mine").ok()
    carry_out()
    with served() as hub:
        tab = browser.open(hub.url)
        assert not tab.page.is_visible("#bridge-more-mine")
        tab.page.click("#bridge summary")
        shown = [tab.rows(f"#bridge-{part}-mine") for part in ("items", "more")]
    expected = [[f"RT-{n}", f"AURORA-{n}", f"Mend <b>{n}", "in Jira"] for n in range(30, 0, -1)]
    assert (shown, tab.page.locator("#bridge td:not([data-label])").count()) == ([expected[:25], expected[25:]], 0)


@pytest.mark.parametrize("width", [390, 1000, 1280])
def test_every_column_of_the_bridge_can_be_read_and_an_opened_list_stays_open(world, browser, monkeypatch, width):
    monkeypatch.setenv("TZ", "JST-9")
    user_settings("jira: {project: AURORA}")
    retro(world.harness, "\n".join(f"- [ ] RT-{number} Mend {'long_name/' * 12}" for number in range(1, 31)))
    world.cli("bridge", "push").ok()
    carry_out("failed", f"Jira refused it: {'customfield_10010_is_required' * 6}")
    with served() as hub:
        page = browser.open(hub.url, viewport={"width": width, "height": 800}).page
        open_everything(page)
        with page.expect_response(f"{hub.url}/"):
            page.evaluate("document.querySelector('main').id = 'before'; refresh()")
        assert (page.locator("#before").count(), page.locator("details[open]").count()) == (0, 1)
        assert layout_faults(page) == []
        assert set(re.findall(r"\d\d:\d\d (\w+)", page.inner_text("body"))) == {"JST"}
