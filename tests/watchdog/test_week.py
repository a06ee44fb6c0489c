import pytest

from tests.support.simulated_week import Week, fixed_rule_week

MET = [
    *("session limits", "Opus limits", "starts inside another model's limit", "crashes", "kills", "deferred"),
    *("rapid_refail", "stalled", "escalation", "escalations that work ended", "questions of subagents"),
    *("finished on a full disk", "stops for background work", "closed dialogs", "stops by the owner"),
    *("restarts by the client", "resumed by the client", "outage: spend limit unavailable"),
]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_week_with_no_storm_and_no_session_left_behind(seed):
    """The benchmark simulates twenty seeds."""
    week = Week(seed).live()
    assert week.violations == []
    # Passed over twice at most: back with the third cycle.
    assert week.most_passed_over <= 2
    assert week.counts["redelegation"] == week.counts["starts"]
    assert [name for name in MET if not week.counts[name]] == []
    assert week.counts["escalation"] <= week.counts["failures that need the owner"]


def test_the_checks_catch_the_fixed_rule():
    week = fixed_rule_week(1)
    assert set(week.violations) == {"start inside a known limit"}
    assert week.counts["wasted starts"] > 100


def test_the_checks_catch_a_storm():
    week = Week(1, max_redelegations_per_cycle=8, backoff_duration=1, max_attempts=99).live()
    assert set(week.violations) == {"too many starts", "start inside a backoff"}


def test_the_checks_catch_a_start_of_an_old_session():
    assert set(Week(1, max_age_days=100).live().violations) == {"start of a session too old"}
