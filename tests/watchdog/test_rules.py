import pytest

from tests.support.world import write


def redelegated(dog, session="s"):
    dog.fail(session)
    assert dog.tick() == [session]
    return int(dog.now)


@pytest.mark.parametrize("how", ["fails", "exits"])
@pytest.mark.parametrize(("after", "is_rapid"), [(60, True), (179, True), (181, False), (300, False)])
def test_a_refail_is_rapid_by_when_it_happened_not_by_when_it_is_seen(dog, after, is_rapid, how):
    at = redelegated(dog)
    assert dog.backoff("s").read_text() == f"{at}\n0\n"
    dog.wait(after)
    dog.fail("s") if how == "fails" else dog.end_run("s", 1)
    assert dog.tick(after=300 - after - 0.5) == ([] if is_rapid else ["s"])
    assert ("rapid_refail" in dog.actions("s")) == is_rapid
    assert dog.backoff("s").read_text() == (f"{at}\n{at + after + 1800}\n" if is_rapid else f"{int(dog.now)}\n0\n")


def test_with_no_file_a_refail_is_not_rapid(dog):
    redelegated(dog)
    dog.backoff("s").unlink()
    dog.wait(60)
    dog.fail("s")
    assert (dog.tick(), dog.actions("s")) == (["s"], ["redelegation", "redelegation"])


def test_a_run_whose_end_nobody_recorded_lasted_until_it_was_last_seen(dog):
    redelegated(dog)
    dog.beat("s", "PreToolUse")
    dog.ticks(3)
    dog.end_run("s", None)
    assert dog.ticks(1) == ["s"]


def test_a_backoff_skips_the_session_and_then_it_is_redelegated_as_usual(dog):
    redelegated(dog)
    dog.wait(60)
    dog.fail("s")
    assert (dog.ticks(14), dog.ticks(1)) == ([], ["s"])
    assert dog.actions("s") == ["redelegation", "rapid_refail", "backoff", "redelegation"]
    assert dog.alerts() == ["[Watchdog] 🔄 redelegated 1: s"] * 2


@pytest.mark.parametrize(
    ("text", "is_started", "is_damaged"),
    [
        ("{old}\n{soon}\n", False, False),
        ("\ufeff{old} \r\n {soon}\t\r\n\r\n", False, False),
        ("{old}\n{past}\n", True, False),
        ("{recent}\n{past}", True, False),
        ("{recent}\n0\n", False, False),
        ("{recent}", False, False),
        ("", True, False),
        ("\n{soon}", False, False),
        ("junk\n{soon}", False, True),
        ("{recent}.5\n+{soon}", True, True),
        ("{old}\n١٩٩٩٩٩٩٩٩٩", True, True),
        ("{old}\n\n{soon}", True, True),
        ("9" * 5000, True, True),
    ],
)
def test_the_backoff_file(dog, text, is_started, is_damaged):
    dog.fail("s")
    now = int(dog.now)
    write(dog.backoff("s"), text.format(old=now - 900, recent=now - 60, past=now - 1, soon=now + 600))
    assert (dog.tick() + dog.ticks(1), dog.actions("s").count("error")) == (["s"] * is_started, is_damaged)


def test_of_five_stalled_sessions_the_three_that_waited_longest_run(dog):
    for session in "edcba":
        dog.fail(session)
    assert dog.tick() == ["e", "d", "c"]
    assert dog.alerts() == ["[Watchdog] 🔄 redelegated 3: e, d, c / ⏳ deferred 2: b, a"]
    dog.wait(200)
    for session in "cde":
        dog.fail(session)
    assert (dog.tick(), dog.actions("a")) == (["b", "a", "c"], ["deferred", "redelegation"])


def test_a_limit_holds_all_sessions_until_its_reset(dog):
    dog.hit_limit("limited", 3610)
    dog.beat("crashed", "PreToolUse")
    assert (dog.ticks(30), dog.alerts()) == ([], [])
    assert (dog.ticks(1), dog.actions("crashed")) == (["limited", "crashed"], ["backoff", "redelegation"])


def test_a_limit_is_remembered_when_its_heartbeat_has_moved_on(dog):
    dog.hit_limit("interactive", 1210, pid=dog.process().pid)
    dog.tick()
    dog.beat("interactive", "SessionStart")
    dog.fail("s")
    assert (dog.ticks(10), dog.ticks(1)) == ([], ["s"])


def test_a_limit_whose_reset_cannot_be_read_is_waited_out_longer_each_time(dog):
    dog.set(backoff_duration=600)
    for cycles in (5, 10, 20):
        dog.fail("s", "rate_limit", "You have reached a limit of a new kind")
        assert (dog.ticks(cycles - 1), dog.tick(after=121)) == ([], ["s"])


def test_reset_lifts_a_limit_that_ended_early_until_it_is_met_again(dog):
    dog.hit_limit("a", 7200)
    dog.hit_limit("b", 7200)
    dog.ticks(1)
    dog.cli("reset", "a").ok()
    assert dog.ticks(1) == []
    assert "no longer holds" in dog.cli("reset", "--limit").ok().out
    assert "No usage limit" in dog.cli("reset", "--limit").ok().out
    assert dog.ticks(1) == ["a", "b"]
    dog.wait(200)
    dog.hit_limit("a", 6760)
    assert dog.ticks(30) == []


def test_a_limit_can_be_lifted_when_the_session_that_met_it_has_gone_on(dog):
    pid = dog.process().pid
    dog.hit_limit("interactive", 6 * 86400, pid=pid)
    dog.tick()
    dog.beat("interactive", "UserPromptSubmit", "Stop", pid=pid)
    dog.beat("crashed", "PreToolUse")
    assert (dog.ticks(2), "reset --limit" in dog.cli("status").ok().out) == ([], True)
    dog.cli("reset").refused("SESSION", "--limit")
    dog.cli("reset", "crashed", "--limit").refused("not allowed with")
    dog.cli("reset", "--limit").ok()
    assert dog.ticks(1) == ["crashed"]


@pytest.mark.parametrize("how", ["fails", "fails slowly", "works a moment", "exits", "meets a limit"])
def test_every_way_of_making_no_progress_ends_in_an_escalation(dog, how):
    dog.set(backoff_duration=240)
    redelegated(dog)
    for _ in range(4):
        if how == "fails slowly":
            dog.ticks(2)
        elif how == "works a moment":
            dog.beat("s", "PostToolUse")
        {"exits": lambda: dog.end_run("s", 1), "meets a limit": lambda: dog.hit_limit("s", 100)}.get(
            how, lambda: dog.fail("s")
        )()
        any(dog.ticks(1) for _ in range(4))
    assert (dog.ticks(5), dog.started, dog.actions("s").count("escalation")) == ([], ["s"] * 4, 1)
    assert dog.alerts()[-1] == "[Watchdog] 🚨 escalated 1: s"
    dog.cli("reset", "s").ok()
    assert (dog.ticks(1), dog.history()[-1]["detail"][-9:]) == (["s"], "attempt 1")


def test_progress_starts_the_count_again(dog):
    redelegated(dog)
    for _ in range(6):
        dog.ticks(2)
        dog.beat("s", "PostToolUse")
        dog.fail("s")
        assert dog.ticks(1) == ["s"]


@pytest.mark.parametrize(
    "error", ["authentication_failed", "billing_error", "account_on_hold", "cloud_credential_error"]
)
def test_what_a_retry_cannot_mend_is_escalated_at_once_and_left_alone_until_reset(dog, error):
    dog.fail("3f2a-1", error)
    dog.fail("3f2b-2", error, pid=dog.process().pid)
    assert (dog.ticks(20), dog.alerts()) == ([], ["[Watchdog] 🚨 escalated 2: 3f2a-1, 3f2b-2"])
    dog.cli("reset", "3f2").refused("2 sessions begin")
    dog.cli("reset", "../x").refused("no session begins", "watchdog status")
    assert "Reset 3f2a-1" in dog.cli("reset", "3f2a").ok().out
    assert dog.ticks(1) == ["3f2a-1"]
    dog.fail("3f2a-1", error)
    dog.ticks(1)
    dog.fail("3f2a-1")
    assert (dog.ticks(20), dog.actions("3f2a-1").count("escalation")) == ([], 2)


def test_only_folders_that_the_owner_has_opted_in(dog):
    inside, beside = dog.folder / "sub", dog.folder.with_name("work-2")
    for folder in (inside, beside):
        folder.mkdir()
    (dog.folder / "link").symlink_to(beside)
    folders = {"inside": inside, "beside": beside, "dots": dog.folder / ".." / "work-2", "link": dog.folder / "link"}
    for session, folder in folders.items():
        dog.fail(session, cwd=str(folder))
    assert dog.ticks(3) == ["inside"]
    assert dog.alerts() == ["[Watchdog] 🔄 redelegated 1: inside / ⚠️ stalled 3: beside, dots, link"]


@pytest.mark.parametrize(
    ("wall", "steady"), [(8 * 3600, 120), (8 * 3600, 8 * 3600), (-8 * 3600, 120)], ids=["sleep", "pause", "jump back"]
)
def test_a_gap_or_a_jump_gives_all_sessions_one_grace_period(dog, wall, steady):
    dog.beat("alive", "PreToolUse", pid=dog.process().pid)
    dog.tick()
    dog.fail("failed")
    dog.now, dog.steady = dog.now + wall, dog.steady + steady
    assert "grace period" in dog.cli("tick").ok().out
    assert (dog.history(), dog.ticks(1)) == ([], ["failed"])
    dog.ticks(13)
    assert dog.actions("alive") == []
    dog.ticks(3)
    assert dog.actions("alive") == ["stalled"]


def test_cycles_that_are_always_far_apart_get_one_grace_period(dog):
    dog.tick()
    dog.fail("s")
    assert [dog.tick(after=900), dog.tick(after=900)] == [[], ["s"]]


def test_a_clock_that_jumps_back_does_not_stretch_a_backoff_or_a_limit(dog):
    redelegated(dog)
    dog.hit_limit("s", 600)
    dog.ticks(1)
    dog.now -= 365 * 86400
    assert (dog.ticks(16), dog.ticks(2)) == ([], ["s"])
