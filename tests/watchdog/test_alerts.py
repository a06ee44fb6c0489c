import socket

import pytest

from harness_retro.watchdog.alerts import Outbox
from tests.support.proxy import recording_proxy
from tests.support.watched import TOKEN


def test_one_alert_has_all_the_parts_and_none_comes_when_nothing_is_new(dog, telegram):
    dog.set(max_redelegations_per_cycle=2)
    for session in "abef":
        dog.fail(session)
    dog.fail("c", "billing_error")
    dog.fail("d", cwd="/")
    dog.tick()
    text = "[Watchdog] 🔄 redelegated 2: a, b / 🚨 escalated 1: c / ⚠️ stalled 1: d / ⏳ deferred 2: e, f"
    assert telegram.requests == [(f"/bot{TOKEN}/sendMessage", {"chat_id": "-100", "text": text})]
    dog.ticks(5)
    assert telegram.delivered == [text, "[Watchdog] 🔄 redelegated 2: e, f"]


def test_a_long_alert_loses_names_and_keeps_its_counts(dog, telegram):
    dog.fail("c", "billing_error")
    for number in range(60):
        dog.fail(f"{number:0128}")
    dog.tick()
    [text] = telegram.delivered
    assert all(part in text for part in ("redelegated 3:", "escalated 1: c", "deferred 57:"))
    assert text.endswith(f" and {60 - text.count('0' * 126)} more")


@pytest.mark.parametrize("length", range(4066, 4072))
def test_the_limit_counts_as_telegram_does(length):
    text = Outbox({"redelegated": ["a", "b" * (length - 3)]}).text()
    assert ("more" in text) == (length > 4067)


def test_retry_after_is_honoured_across_cycles(dog, telegram):
    telegram.answers = [(429, {"ok": False, "parameters": {"retry_after": 300}})]
    for session in "abcd":
        dog.fail(session)
    dog.tick()
    dog.ticks(2)
    assert len(telegram.requests) == 1
    dog.ticks(3)
    assert telegram.delivered == ["[Watchdog] 🔄 redelegated 4: a, b, c, d"]


@pytest.mark.parametrize(
    "answer",
    [
        (502, "<html>Bad Gateway"),
        (200, "<html>Sign in to this network"),
        (302, ""),
        (404, {"ok": False, "description": f"no /bot{TOKEN}/ or /bot{TOKEN.replace(':', '%3A')}/ \x1b[2J"}),
        (429, {"ok": False, "parameters": {"retry_after": "soon"}}),
        (None, f"/bot{TOKEN} is no status line\r\n"),
    ],
)
def test_an_unsent_alert_goes_with_the_next_cycle_and_the_token_is_never_shown(dog, telegram, answer):
    telegram.answers = [answer]
    dog.fail("a")
    result = dog.cli("tick").ok()
    assert "kept for a later cycle" in result.err
    dog.fail("b")
    dog.ticks(2)
    assert (len(telegram.requests), telegram.delivered) == (2, ["[Watchdog] 🔄 redelegated 2: a, b"])
    stored = [path.read_text(errors="replace") for path in dog.places.home.rglob("*") if path.is_file()]
    assert TOKEN.split(":")[1] not in "".join([result.out, result.err, *stored])


@pytest.mark.parametrize("fault", ["refused", "no chat", "holds no bot token"])
def test_what_keeps_an_alert_back_is_named(dog, telegram, monkeypatch, fault):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        dog.set(telegram={"api": f"http://127.0.0.1:{unheard.getsockname()[1]}", "chat": "1" * (fault != "no chat")})
        monkeypatch.setenv("TELEGRAM_BOT_TOKEN", f"my {TOKEN}" if "token" in fault else TOKEN)
        dog.fail("a")
        said = dog.cli("tick").ok().err
    assert (fault in said, TOKEN in said, fault in dog.alerts()[0]) == (True, False, True)


def test_status_tells_of_an_alert_that_has_not_gone_out(dog, telegram):
    telegram.answers = [(400, {"ok": False, "description": "Bad Request: chat not found"})]
    dog.fail("a")
    for is_waiting in (True, False):
        dog.ticks(1)
        assert (f"has not gone out yet; see {dog.places.alerts}" in dog.cli("status").ok().out) == is_waiting


def test_the_token_goes_through_no_proxy_in_the_clear(dog, telegram, monkeypatch):
    dog.fail("a")
    with recording_proxy(monkeypatch) as proxy:
        dog.tick()
    assert (proxy.heard, [path for path, _ in telegram.requests]) == ([], [f"/bot{TOKEN}/sendMessage"])


def test_with_no_token_it_goes_to_the_log(dog, telegram, monkeypatch):
    monkeypatch.delenv("TELEGRAM_BOT_TOKEN")
    dog.fail("a")
    dog.ticks(2)
    assert (telegram.requests, dog.alerts()) == ([], ["[Watchdog] 🔄 redelegated 1: a"])


def test_a_log_that_cannot_be_written_does_not_repeat_the_alert(dog, telegram):
    dog.places.alerts.mkdir(parents=True)
    dog.fail("a")
    dog.ticks(3)
    assert len(telegram.delivered) == 1
