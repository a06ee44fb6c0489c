import os
import re
import time

import pytest

from harness_retro.web.access import TOKEN_VARIABLE
from tests.support.layout import layout_faults
from tests.support.serving import served
from tests.support.world import fake_hex, write

HOSTILE = "/p/<img src=x onerror=alert(1)>{{ 7*7 }}"
RIGHTMOST_CELL = "Math.max(...[...document.querySelectorAll('td')].map(it => it.getBoundingClientRect().right))"
NARROWEST_TEXT = """Math.min(...[...document.querySelectorAll('td:not(.whole):not(:empty)')]
  .map(it => it.getBoundingClientRect().width))"""
SECONDS_TO_REFRESH = 15


def with_own_clock(browser, address, **options):
    """A tab whose timers run only when the test says so."""
    tab = browser.open("about:blank", **options)
    tab.page.clock.install()
    tab.page.goto(address)
    return tab


def after_a_refresh(tab, text, selector="body"):
    tab.page.clock.run_for(SECONDS_TO_REFRESH * 1000)
    tab.page.locator(selector, has_text=text).wait_for()
    return tab.page.inner_text("body")


def test_the_page_shows_sessions_and_history_as_text_and_loads_nothing_from_elsewhere(dog, browser):
    with served() as server:
        tab = browser.open(server.url, viewport={"width": 375, "height": 700})
        assert "Nothing has happened yet." in tab.page.inner_text("#watchdog")
        assert tab.requests == [f"{server.url}/", f"{server.url}/static/page.css", f"{server.url}/static/page.js"]
        dog.fail("resumed")
        dog.fail("unpaid", "billing_error", cwd=HOSTILE)
        dog.tick()
        tab.page.reload()
        assert [row[:2] + row[3:] for row in tab.rows("#sessions")] == [
            ["unpaid", "failed", HOSTILE, (cause := "a billing problem (billing_error)"), f"escalated: {cause}"],
            ["resumed", "working", str(dog.folder), "", "nothing"],
        ]
        assert [row[1:3] for row in tab.rows("#history")] == [["resumed", "redelegation"], ["unpaid", "escalation"]]
        assert (tab.page.evaluate("document.documentElement.scrollWidth"), tab.errors) == (375, [])
        assert tab.page.evaluate(RIGHTMOST_CELL) <= 375
        with tab.page.expect_response("**/history?*") as more:
            tab.page.click("text=More, as JSON")
        assert len(more.value.json()) == 2


def test_during_a_limit_each_session_has_its_own_cause(dog, browser):
    dog.hit_limit("limited", 3600)
    dog.beat("killed", "PreToolUse")
    dog.fail("overloaded")
    dog.tick()
    causes = {
        "limited": "usage limit",
        "killed": "its process ended in the middle of a turn",
        "overloaded": "the API was overloaded (overloaded)",
    }
    with served() as server:
        tab = browser.open(server.url)
        assert {row[0]: row[4] for row in tab.rows("#sessions")} == causes
        assert {row[1]: row[3].partition(";")[0] for row in tab.rows("#history")} == causes


@pytest.mark.parametrize("width", [390, 800, 1000, 1280])
def test_every_column_can_be_read(dog, browser, width):
    (deep := dog.folder.joinpath(*["a_long_folder_name_with_no_place_to_break"] * 5)).mkdir(parents=True)
    dog.hit_limit("0b1e6c52-7d1f-4a55-9c1e-3f2a8d7e6b10", 3600, cwd=str(deep))
    dog.fail("7c9d2e41-5b3a-4c66-8d2f-1a0b9c8d7e6f", "cloud_credential_error", cwd=str(deep))
    dog.tick()
    dog.set(folders=[f"{deep}-mistyped"])
    with served() as server:
        tab = browser.open(server.url, viewport={"width": width, "height": 800})
        assert (len(tab.rows("#sessions")), layout_faults(tab.page)) == (2, [])
        assert tab.page.evaluate(RIGHTMOST_CELL) <= width
        assert tab.page.evaluate(NARROWEST_TEXT) >= 160


def test_an_edit_of_the_settings_shows_at_once_and_so_does_a_mistake(dog, browser):
    dog.fail("s")
    with served() as server:
        tab = browser.open(server.url)
        assert tab.rows("#sessions")[0][-1] == "redelegate"
        dog.set(folders=[str(dog.world.harness)])
        tab.page.reload()
        assert tab.rows("#sessions")[0][-1] == "nothing: its folder is not in watchdog.folders"
        assert tab.rows("#sessions")[0][-1] in dog.cli("status").ok().out
        write(dog.places.home / "settings.yaml", "watchdog: [")
        tab.page.reload()
        assert "settings.yaml:" in tab.page.inner_text("main .warning")
        dog.set()
        tab.page.reload()
        assert len(tab.rows("#sessions")) == 1


def test_an_open_tab_refreshes_and_says_when_it_no_longer_can(real_dog, browser):
    with served() as server:
        tab = with_own_clock(browser, server.url)
        assert "It refreshes every 15 seconds." in tab.page.inner_text("header")
        tab.page.evaluate("document.getElementById('as-of').textContent = 'long ago'")
        real_dog.beat("newcomer", "PreToolUse", pid=os.getpid())
        assert ("long ago" in after_a_refresh(tab, "newcomer"), tab.errors) == (False, [])
    assert "newcomer" in after_a_refresh(tab, "out of date. The server does not answer", "#unreachable:visible")
    real_dog.beat("latecomer", "PreToolUse", pid=os.getpid())
    with served("--port", server.url.rpartition(":")[2]):
        assert "out of date" not in after_a_refresh(tab, "latecomer")


def test_a_refresh_waits_for_someone_who_is_copying(real_dog, browser):
    with served() as server:
        tab = with_own_clock(browser, server.url)
        tab.page.locator("#watchdog h2").select_text()
        real_dog.beat("newcomer", "PreToolUse")
        assert "newcomer" not in after_a_refresh(tab, "while text is selected")
        assert tab.page.evaluate("getSelection().toString()") == "Watchdog"
        tab.page.evaluate("getSelection().removeAllRanges()")
        assert "It refreshes every" in after_a_refresh(tab, "newcomer")


def test_a_stopped_timer_is_a_warning_with_its_remedy(dog, browser):
    dog.now -= 3 * 3600
    dog.tick()
    with served() as server:
        [warning] = browser.open(server.url).page.locator("[role=alert]", has_text="timer has stopped").all()
        assert "3 h ago" in warning.inner_text()
        assert "harness-retro watchdog install" in warning.locator("code").all_inner_texts()


def test_all_times_are_in_the_machines_zone(dog, browser, monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    try:
        dog.hit_limit("s", 3600)
        dog.tick()
        with served() as server:
            text = browser.open(server.url, timezone_id="America/Lima").page.inner_text("body")
    finally:
        monkeypatch.undo()
        time.tzset()
    zones = re.findall(r"\d\d:\d\d (\w+)", text)
    assert (len(zones) >= 4, set(zones)) == (True, {"JST"})


def test_a_browser_gives_the_token_as_a_password(dog, browser, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, fake_hex())
    with served() as server:
        assert server.ask("/").status == 401
        tab = with_own_clock(browser, server.url, http_credentials={"username": "", "password": fake_hex()})
        assert tab.page.inner_text("#watchdog h2") == "Watchdog"
        dog.beat("newcomer", "Stop")
        assert ("out of date" in after_a_refresh(tab, "newcomer"), tab.errors) == (False, [])


@pytest.mark.parametrize("width", [390, 1280])
def test_a_browser_that_is_refused_gets_a_page_that_says_what_to_do(dog, browser, monkeypatch, width):
    monkeypatch.setenv(TOKEN_VARIABLE, fake_hex())
    with served() as server:
        size = {"viewport": {"width": width, "height": 700}}
        tab = browser.open(server.url, http_credentials={"username": "", "password": "wrong"}, **size)
        assert (TOKEN_VARIABLE in tab.page.inner_text("main"), layout_faults(tab.page)) == (True, [])
        assert tab.page.evaluate("getComputedStyle(document.body).fontSize") == "15px"
        tab = browser.open(f"{server.url}/no/such", http_credentials={"username": "", "password": fake_hex()}, **size)
        tab.page.click("text=the main page")
        assert tab.page.inner_text("#watchdog h2") == "Watchdog"
        assert "serve.names" in server.ask("/", Host="other.example", Accept="text/html").text
        for path, accept in [("/", "*/*"), ("/api/watchdog/history", "text/html")]:
            assert "token" in server.ask(path, Accept=accept).json["error"]
