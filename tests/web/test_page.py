from harness_retro.web.access import TOKEN_VARIABLE
from tests.support.serving import served
from tests.support.world import fake_hex

HOSTILE = "/p/<img src=x onerror=alert(1)>{{ 7*7 }}"
RIGHTMOST_CELL = "Math.max(...[...document.querySelectorAll('td')].map(it => it.getBoundingClientRect().right))"


def test_the_page_shows_sessions_and_history_as_text_and_loads_nothing_from_elsewhere(dog, browser):
    with served() as server:
        tab = browser.open(server.url, viewport={"width": 375, "height": 700})
        assert "Nothing has happened yet." in tab.page.inner_text("#watchdog")
        assert tab.requests == [f"{server.url}/", f"{server.url}/static/page.css"]
        dog.fail("resumed")
        dog.fail("unpaid", "billing_error", cwd=HOSTILE)
        dog.tick()
        tab.page.reload()
        assert [row[:2] + row[3:] for row in tab.rows("#sessions")] == [
            ["unpaid", "failed", HOSTILE, "escalated: API error (billing_error)"],
            ["resumed", "working", str(dog.folder), "nothing"],
        ]
        assert [row[1:3] for row in tab.rows("#history")] == [["resumed", "redelegation"], ["unpaid", "escalation"]]
        assert (tab.page.evaluate("document.documentElement.scrollWidth"), tab.errors) == (375, [])
        assert tab.page.evaluate(RIGHTMOST_CELL) <= 375
        with tab.page.expect_response("**/history?*") as more:
            tab.page.click("text=More, as JSON")
        assert len(more.value.json()) == 2


def test_a_browser_gives_the_token_as_a_password(dog, browser, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, fake_hex())
    with served() as server:
        assert server.ask("/").status == 401
        tab = browser.open(server.url, http_credentials={"username": "", "password": fake_hex()})
        assert (tab.page.inner_text("#watchdog h2"), tab.errors) == ("Watchdog", [])
