"""Escalations, old sessions and limits on one model, over days and weeks."""

import os

import pytest

DAY = 86400


def come_back_after(dog, days):
    """The machine was off, so the first cycle may be a grace period."""
    return dog.tick(after=days * DAY) + dog.ticks(2)


def hit_opus_limit(dog, session, seconds, **fields):
    dog.fail(session, "rate_limit", f"You've hit your Opus limit|{int(dog.now + seconds)}", **fields)


@pytest.mark.parametrize("is_watched", [True, False])
@pytest.mark.parametrize("work", [["PostToolUse"], ["PreToolUse"], ["PostToolUse", "StopFailure"]])
def test_an_escalation_ends_when_the_owner_works_on(dog, work, is_watched):
    process = dog.process()
    dog.fail("s", "authentication_failed", pid=process.pid)
    dog.ticks(2)
    dog.beat("s", "UserPromptSubmit", *work, pid=process.pid)
    if is_watched:
        assert (dog.ticks(1), "escalated:" in dog.cli("status").ok().out) == ([], False)
    process.kill()
    process.wait()
    assert dog.ticks(2) == ["s"]
    assert dog.alerts() == ["[Watchdog] 🚨 escalated 1: s", "[Watchdog] 🔄 redelegated 1: s"]


def test_after_the_owners_work_the_attempts_count_from_one(dog):
    dog.set(max_attempts=1)
    dog.fail("s")
    dog.tick()
    dog.ticks(2)
    dog.fail("s")
    assert (dog.ticks(2), dog.actions("s")[-1]) == ([], "escalation")
    dog.beat("s", "SessionStart", "UserPromptSubmit", "PostToolUse")
    assert (dog.ticks(1), dog.history()[-1]["detail"][-9:]) == (["s"], "attempt 1")


def test_a_usage_limit_shows_that_the_owner_has_signed_in(dog):
    dog.fail("s", "authentication_failed")
    dog.ticks(1)
    dog.hit_limit("s", 610)
    assert (dog.ticks(5), "escalated:" in dog.cli("status").ok().out, dog.ticks(1)) == ([], False, ["s"])


def test_a_try_that_gets_nowhere_leaves_the_escalation_and_says_so_once(dog):
    dog.fail("s", "authentication_failed")
    dog.ticks(1)
    dog.fail("s")
    assert (dog.ticks(20), dog.actions("s")) == ([], ["escalation", "stalled"])
    assert dog.history()[-1]["detail"] == "the API was overloaded (overloaded); it is still escalated"


def test_a_subagent_that_works_on_does_not_end_an_escalation(dog):
    pid = dog.process().pid
    dog.fail("s", "billing_error", pid=pid)
    for _ in range(3):
        dog.ticks(1)
        dog.beat("s", "PostToolUse", agent_id="a1", pid=pid)
    assert dog.actions("s") == ["escalation"]


def test_a_clock_that_jumps_back_neither_ends_nor_repeats_an_escalation(dog):
    dog.beat("s", "PostToolUse")
    dog.fail("s", "billing_error")
    dog.ticks(1)
    dog.now -= 365 * DAY
    assert (dog.ticks(10), dog.actions("s")) == ([], ["escalation"])


def test_a_session_that_the_owner_has_closed_is_escalated_no_more(dog):
    dog.fail("s", "billing_error")
    dog.ticks(1)
    dog.beat("s", "SessionEnd", reason="prompt_input_exit")
    assert (dog.ticks(1), "escalated:" in dog.cli("status").ok().out) == ([], False)


@pytest.mark.parametrize(
    ("days", "setting", "is_started"),
    [(2.9, {}, True), (3.1, {}, False), (90, {}, False), (90, {"max_age_days": 91}, True)],
)
@pytest.mark.parametrize("last_event", ["PreToolUse", "StopFailure"])
def test_an_old_session_is_reported_and_not_started(dog, last_event, days, setting, is_started):
    dog.set(**setting)
    dog.beat("s", last_event)
    assert come_back_after(dog, days) == ["s"] * is_started
    assert dog.alerts() == [f"[Watchdog] {'🔄 redelegated' if is_started else '⚠️ stalled'} 1: s"]


def test_an_old_session_can_be_looked_up_and_started_until_it_is_pruned(dog):
    dog.beat("wanted", "PreToolUse")
    dog.beat("unwanted", "PreToolUse")
    assert come_back_after(dog, 90) + come_back_after(dog, 13) == []
    assert "max_age_days; `harness-retro watchdog reset wanted` starts it" in dog.cli("status").ok().out
    dog.cli("reset", "wanted").ok()
    assert (come_back_after(dog, 2), list(dog.states())) == (["wanted"], ["wanted"])


def test_a_process_that_hung_for_weeks_is_not_young_when_it_ends(dog):
    process = dog.process()
    dog.beat("s", "PreToolUse", pid=process.pid)
    come_back_after(dog, 30)
    process.kill()
    process.wait()
    assert (dog.ticks(2), "max_age_days" in dog.history()[-1]["detail"]) == ([], True)


def test_the_wait_for_a_limit_does_not_age_a_session_or_make_an_old_one_young(dog):
    dog.beat("old", "PreToolUse")
    dog.wait(5 * DAY)
    dog.beat("crashed", "PreToolUse")
    dog.hit_limit("limited", 6 * DAY)
    assert (dog.ticks(1), come_back_after(dog, 7)) == ([], ["crashed", "limited"])


def test_a_limit_on_one_model_holds_the_sessions_of_that_model(dog):
    hit_opus_limit(dog, "limited", 3610)
    for session, model in [("opus", "claude-opus-5[1m]"), ("sonnet", "claude-sonnet-5"), ("unknown", None)]:
        dog.beat(session, "SessionStart", model=model)
        dog.beat(session, "PreToolUse")
    assert dog.ticks(30) == ["sonnet", "unknown"]
    assert "The Opus limit holds the sessions of that model until" in dog.cli("status").ok().out
    assert dog.ticks(1) == ["limited", "opus"]


def test_the_transcript_knows_the_model_better_than_the_sessions_start(dog):
    hit_opus_limit(dog, "limited", 3600)
    for session, first, last in [("to-opus", "sonnet", "opus"), ("to-sonnet", "opus", "sonnet")]:
        transcript = dog.transcript(session, "SessionStart", "PreToolUse", model=f"claude-{first}-5")
        transcript.record("assistant", message={"model": f"us.anthropic.claude-{last}-5", "content": []})
        transcript.record("assistant", message={"model": f"claude-{first}-5", "content": []}, isSidechain=True)
        transcript.record("assistant", message={"model": "<synthetic>", "content": "No response requested."})
    assert dog.ticks(5) == ["to-sonnet"]


def test_a_session_waits_for_the_later_of_two_limits_and_reset_lifts_both(dog):
    hit_opus_limit(dog, "interactive", 3 * DAY, pid=os.getpid())
    dog.hit_limit("any", 610)
    dog.beat("opus", "SessionStart", "PreToolUse", model="opus")
    assert (dog.ticks(5), dog.ticks(5)) == ([], ["any"])
    dog.beat("interactive", "UserPromptSubmit", pid=os.getpid())
    assert dog.ticks(5) == []
    assert "no longer holds" in dog.cli("reset", "--limit").ok().out
    assert dog.ticks(1) == ["opus"]
