import pytest

from tests.support.simulated_week import Week, fixed_rule_week


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_week_with_no_storm_and_no_session_left_behind(seed):
    """The benchmark simulates twenty seeds."""
    week = Week(seed).live()
    assert week.violations == []
    # Passed over twice at most: back with the third cycle.
    assert week.most_passed_over <= 2
    assert week.counts["redelegation"] == week.counts["starts"]
    met = ("limits", "crashes", "kills", "deferred", "rapid_refail", "stalled", "escalation")
    assert [name for name in met if not week.counts[name]] == []


def test_the_checks_catch_the_fixed_rule():
    week = fixed_rule_week(1)
    assert set(week.violations) == {"start inside a known limit"}
    assert week.counts["wasted starts"] > 100


def test_the_checks_catch_a_storm():
    week = Week(1, max_redelegations_per_cycle=8, backoff_duration=1, max_attempts=99).live()
    assert set(week.violations) == {"too many starts", "start inside a backoff"}
