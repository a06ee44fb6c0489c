import random
import time
from datetime import UTC, datetime

import pytest

from harness_retro.watchdog.failures import LONGEST_LIMIT, read_failure, reset_time


def epoch(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


WEDNESDAY = epoch("2026-07-22T13:51")


@pytest.fixture(autouse=True)
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You've hit your session limit · resets 7:20pm (Europe/Brussels)", "07-22T17:20"),
        ("You've hit your weekly limit · resets Mon 12:00am", "07-27T04:00"),
        ("You've hit your Opus limit · resets 3:45pm", "07-22T19:45"),
        ("5-hour limit reached ∙ resets 3pm", "07-22T19:00"),
        ("You've hit your limit · resets 5:30am (Asia/Calcutta)", "07-23T00:00"),
        ("You've hit your limit · resets Aug 1, 3pm (UTC)", "08-01T15:00"),
        ("You're out of extra usage · resets 11:30am (Asia/Colombo)", "07-23T06:00"),
        (f"Claude AI usage limit reached|{epoch('2026-07-22T18:00'):.0f}", "07-22T18:00"),
        # Rewordings that no client has been seen to use.
        ("Allowance used. It will RESET at 12 PM (America/Los_Angeles).", "07-22T19:00"),
        ("No more for now; try again at 18:30 UTC", "07-22T18:30"),
        ("Paused until Thursday at 9\u202fa.m.", "07-23T13:00"),
        ("Limit renews on 25 July at 1am (UTC)", "07-25T01:00"),
        ("Quota spent, resets 2026-07-24 06:00 UTC", "07-24T06:00"),
        ("Limit hit, resets tomorrow at 3pm (UTC)", "07-23T15:00"),
        ("Limit hit, resets in 2h 9m", "07-22T16:00"),
        ("Limit hit, resets in 1 day and 9 minutes", "07-23T14:00"),
        ("Monthly spend limit reached, resets August 1 (UTC)", "08-01T00:00"),
        # Spend limits that end by themselves.
        ("spend limit reached · resets Aug 1", "08-01T00:00"),
        ("spend limit reached (daily; resets 2026-07-23 00:00 UTC)", "07-23T00:00"),
        ("You've hit your team's shared budget · your session limit resets 3:45pm", "07-22T19:45"),
        ("API usage limits reached. You will regain access on 2026-08-01 at 00:00 UTC.", "08-01T00:00"),
    ],
)
def test_a_limit_names_its_reset(text, expected):
    failure = read_failure("rate_limit", text, WEDNESDAY)
    assert (failure["kind"], failure["resets_at"]) == ("limit", epoch(f"2026-{expected}"))


@pytest.mark.parametrize(
    ("at", "text", "expected"),
    [
        ("2026-07-22T15:00:20", "resets 3pm (UTC)", "2026-07-22T15:00"),
        ("2026-07-22T00:01", "resets 11:59pm (UTC)", "2026-07-21T23:59"),
        ("2026-07-22T15:30", "resets 3pm (UTC)", "2026-07-23T15:00"),
        ("2026-11-27T10:00", "resets Dec 1, 3pm (UTC)", "2026-12-01T15:00"),
        ("2026-12-30T10:00", "resets Jan 2, 3pm (UTC)", "2027-01-02T15:00"),
        ("2026-03-08T04:00", "resets 4am", "2026-03-08T08:00"),
        ("2026-11-01T04:05", "resets 1:30am (America/New_York)", "2026-11-01T06:30"),
    ],
)
def test_a_clock_time_is_resolved_against_the_event(at, text, expected):
    assert reset_time(text, epoch(at)) == epoch(expected)


@pytest.mark.parametrize(
    ("error", "text", "kind"),
    [
        ("rate_limit", "Server is temporarily limiting requests (not your usage limit), try again at 3pm", "passing"),
        ("rate_limit", "API Error: Rate limit reached", "passing"),
        ("overloaded", "API Error: 529. Try again at 3pm", "passing"),
        ("brand_new", "", "passing"),
        ("rate_limit", "You've hit your limit · resets soon", "limit"),
        ("rate_limit", "You've hit your limit · resets 3pm (Mars/Olympus)", "limit"),
        ("rate_limit", "You've hit your limit · resets Feb 30, 3pm", "limit"),
        ("rate_limit", "Claude AI usage limit reached|9999999999", "limit"),
        ("rate_limit", "You've hit your monthly spend limit · raise it at claude.ai/settings/usage", "fatal"),
        ("authentication_failed", "Login expired · Please run /login", "fatal"),
        ("billing_error", "", "fatal"),
        ("account_on_hold", "Your account is on hold and can't use Claude Code.", "fatal"),
        ("cloud_credential_error", "API Error: Could not load AWS credentials", "fatal"),
        ("model_not_found", "There's an issue with the selected model", "fatal"),
        ("rate_limit", "You've hit your team's shared budget · ask your admin to raise it", "fatal"),
        ("rate_limit", "This request exceeds your group's budget. Try again after it resets on August 1", "fatal"),
        ("rate_limit", "You've hit your individual usage limit", "fatal"),
        ("rate_limit", "Your org is out of usage · add funds to continue", "fatal"),
        ("rate_limit", "API Error: Usage credits required for 1M context", "fatal"),
        ("rate_limit", "spend limit reached", "fatal"),
        ("rate_limit", "spend limit unavailable", "passing"),
        ("billing_error", "API Error: 429 Spend limit unavailable", "passing"),
        ("authentication_failed", "Could not refresh your login because another Claude Code process is", "passing"),
        ("invalid_request", "Context limit reached · /compact or /clear to continue", "passing"),
        ("invalid_request", "max_tokens must be greater than thinking.budget_tokens", "passing"),
    ],
)
def test_failures_that_name_no_reset(error, text, kind):
    failure = read_failure(error, text, WEDNESDAY)
    assert (failure["kind"], failure["resets_at"]) == (kind, 0)


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("You've hit your Opus limit · resets 3:45pm", "opus"),
        ("Sonnet weekly limit reached ∙ resets Mon 3pm", "sonnet"),
        ("Fable 5.1 limit reached · resets 3pm", "fable"),
        ("You've reached your Fable limit. /model to switch models.", "fable"),
        ("You've hit your weekly limit · resets 3pm (model sent to the API: claude-opus-5)", ""),
        ("You've hit your session limit · resets 3pm · Sonnet uses less of your limit", ""),
    ],
)
def test_a_limit_is_on_one_family_of_models_only_if_it_is_named_after_it(text, family):
    failure = read_failure("rate_limit", text, WEDNESDAY)
    assert (failure["kind"], failure["family"]) == ("limit", family)


def test_no_text_gives_an_error_or_a_time_out_of_reach():
    words = [
        "resets",
        "in",
        "until",
        "3pm",
        "12:60",
        "0am",
        "23:59",
        "Feb",
        "31",
        "99",
        "dec",
        "Mon",
        "(UTC)",
        "(Europe)",
        "(/x)",
        "9999d",
        "|",
        "2026-13-45",
        "٣",
        ",",
    ]
    chance = random.Random(1)
    times = [reset_time(" ".join(chance.choices(words, k=6)), WEDNESDAY) for _ in range(2000)]
    assert len(named := [it for it in times if it]) > 100
    assert WEDNESDAY - 600 <= min(named) <= max(named) <= WEDNESDAY + LONGEST_LIMIT
