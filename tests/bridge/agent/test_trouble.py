"""Bad commands, refused sign-ins, and a hub or a Jira that is not well."""

import pytest

from harness_retro.bridge.agent.errors import FatalError
from tests.support.bridge.agent_rig import COMMENT, DUE, ISSUE
from tests.support.bridge.jira_stand_in import TOKEN, refusal
from tests.support.bridge.stand_in import HTML, LOST, Answer

UNWELL = [
    LOST,
    Answer(200, "<html>Sign in</html>", HTML),
    Answer(403, "<html>Blocked</html>", HTML),
    Answer(404, {"message": "no route"}),
    Answer(503, "<html>Maintenance</html>", HTML),
    Answer(500, {"errorMessages": ["Oops"], "error": "Oops"}, {"Bridge-Schema": 1}),
    Answer(200, '{"issues": [', {"Content-Length": 999}),
    Answer(200, {}),
]


@pytest.mark.parametrize(
    ("kind", "params", "reason"),
    [
        ("delete_issue", {}, "unknown command type 'delete_issue'; this agent knows ensure_issue"),
        (["ensure_issue"], {}, "unknown command type"),
        ("ensure_fields", None, "'params' must be an object"),
        ("ensure_fields", {"duedate": None}, "needs the parameter 'key'"),
        ("ensure_fields", {**DUE, "assignee": "me"}, "has no parameter 'assignee'"),
        ("ensure_fields", {**DUE, "key": "A-1/../../project"}, "'key' must be an issue's key"),
        ("ensure_fields", {**DUE, "duedate": "2026-02-30"}, "'duedate' must be a date"),
        ("ensure_fields", {**DUE, "duedate": "20261023"}, "'duedate' must be a date"),
        ("ensure_fields", {**DUE, "labels": "one"}, "'labels' must be a list"),
        ("ensure_issue", {**ISSUE, "summary": "x" * 255}, "'summary' must be one line of at most 254"),
        ("ensure_issue", {**ISSUE, "summary": "😀" * 128}, "'summary' must be one line of at most 254"),
        ("ensure_issue", {**ISSUE, "summary": "a\nb"}, "'summary' must be one line"),
        ("ensure_issue", {**ISSUE, "summary": " "}, "'summary' must be one line"),
        ("ensure_issue", {**ISSUE, "label": "two words"}, "'label' must be"),
        ("ensure_issue", {**ISSUE, "label": 'a"OR"b'}, "'label' must be"),
        ("ensure_issue", {**ISSUE, "label": "x" * 255}, "'label' must be"),
        ("ensure_comment", {**COMMENT, "text": 5}, "'text' must be text"),
    ],
)
def test_a_bad_command_fails_with_the_reason_and_the_queue_goes_on(rig, kind, params, reason):
    bad = rig.hub.add(kind, params)
    assert rig.do("ensure_issue", {**ISSUE, "summary": "x" * 254})["status"] == "done"
    assert (rig.hub.results[bad]["status"], rig.hub.results[bad]["jira_calls"]) == ("failed", 0)
    assert reason in rig.hub.results[bad]["error"]
    assert rig.kinds() == ["claimed", "started", "finished", "acked"] * 2


@pytest.mark.parametrize("pause", ["long", -1, float("nan")])
def test_a_bad_pause_fails_the_command(rig, pause):
    assert "'pause_seconds' must be" in rig.do("ensure_issue", ISSUE, pause=pause)["error"]


@pytest.mark.parametrize("answer", UNWELL)
@pytest.mark.parametrize("side", ["hub", "jira"])
def test_an_unwell_side_is_retried_with_a_growing_wait(rig, side, answer):
    getattr(rig, side).fail("claim|search", answer, times=4)
    assert (rig.do("ensure_issue", ISSUE)["status"], rig.clock.waits) == ("done", [0.1, 0.2, 0.4, 0.8])
    assert len(rig.jira.issues) == 1


@pytest.mark.parametrize("answer", [Answer(200, {}, delay=3), Answer(200, " " * 300, trickle=0.01)])
@pytest.mark.parametrize("side", ["hub", "jira"])
def test_a_slow_side_is_retried(rig, caplog, side, answer):
    getattr(rig, side).fail("claim|search", answer)
    assert rig.do("ensure_issue", ISSUE, "--timeout", "0.2")["status"] == "done"
    assert "gave no whole answer" in caplog.text


@pytest.mark.parametrize("side", ["hub", "jira"])
def test_a_side_that_is_down_is_waited_for_five_minutes_at_a_time(rig, side):
    getattr(rig, side).stop()
    rig.clock.on_wake = lambda: len(rig.clock.waits) == 14 and getattr(rig, side).start()
    assert (rig.do("ensure_issue", ISSUE)["status"], rig.clock.waits[-4:]) == ("done", [102.4, 204.8, 300, 300])


def test_an_outage_of_any_length_fails_no_command(rig):
    rig.jira.fail("", Answer(503, "<html>Maintenance</html>", HTML), times=70)
    assert (rig.do("ensure_issue", ISSUE)["status"], rig.clock.passed > 4 * 3600) == ("done", True)


@pytest.mark.parametrize(
    ("kind", "params", "where", "answer"),
    [
        ("ensure_issue", ISSUE, "POST", Answer(403, "<html>Blocked by the firewall</html>", HTML)),
        ("ensure_fields", DUE, "PUT", refusal(500, "A listener threw.")),
        ("ensure_comment", COMMENT, "GET .*/comment", LOST),
    ],
)
def test_a_command_that_a_working_jira_never_takes_does_not_hold_up_the_queue(rig, kind, params, where, answer):
    rig.jira.add()
    rig.jira.fail(where + "(?!.*transitions)", answer, times=1000)
    stuck = rig.hub.add(kind, params)
    assert rig.do("ensure_status", {"key": "AURORA-1", "status": "Done"})["status"] == "done"
    assert (rig.hub.results[stuck]["status"], len(rig.clock.waits), rig.clock.passed > 2400) == ("failed", 19, True)
    assert rig.hub.results[stuck]["error"].startswith("Jira is up, yet 20 tries of this command went wrong: Jira ")


def test_a_retry_keeps_the_pause(rig):
    rig.jira.add()
    rig.jira.fail("PUT", refusal(409, "Someone else is editing."), times=2)
    assert (rig.do("ensure_fields", DUE, pause=400)["status"], rig.clock.waits) == ("done", [400, 400])


def test_an_answer_of_an_odd_shape_fails_the_command_and_not_the_agent(rig):
    rig.jira.fail("issue/", Answer(200, {"key": "AURORA-1", "fields": {"status": 5}}))
    assert "did not understand" in rig.do("ensure_status", {"key": "AURORA-1", "status": "Done"})["error"]


@pytest.mark.parametrize("is_cloud", [True, False])
@pytest.mark.parametrize(
    ("where", "answer"),
    [
        ("myself", Answer(403, {"error": "Not this kind of token"})),
        ("search", Answer(200, {"issues": [], "total": 0}, {"X-Seraph-LoginReason": "OUT, AUTHENTICATED_FAILED"})),
        ("search", Answer(403, "<p>", {"X-Seraph-LoginReason": "AUTHENTICATION_DENIED"})),
        ("POST", Answer(401, "<p>", HTML)),
    ],
)
def test_a_refused_sign_in_stops_the_agent_and_leaves_the_command(rig, where, answer):
    rig.jira.fail(where, answer)
    with pytest.raises(FatalError, match=r"Jira refused the sign-in .*JIRA_TOKEN"):
        rig.do("ensure_issue", ISSUE)
    assert (rig.hub.results, rig.jira.issues) == ({}, {})
    rig.run()
    assert (rig.hub.results["c1"]["status"], len(rig.jira.issues)) == ("done", 1)


def test_a_newer_hub_is_refused(rig):
    rig.hub.fail("claim", Answer(200, {}, {"Bridge-Schema": 2}))
    with pytest.raises(FatalError, match="the hub: the format is version 2 and this agent reads up to version 1"):
        rig.run()


@pytest.mark.parametrize("answer", [Answer(503, "<p>", HTML), LOST])
def test_the_hub_is_told_of_each_try_that_jira_does_not_answer(rig, answer):
    rig.jira.fail("search", answer, times=2)
    assert rig.do("ensure_issue", ISSUE, pause=30)["status"] == "done"
    assert [(it["kind"], it["wait_seconds"]) for it in rig.hub.troubles] == [("unavailable", 30), ("unavailable", 60)]
    assert rig.hub.troubles[0]["message"].startswith("Jira answered 503" if answer else "Jira gave no whole answer")


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("seconds", "times", "told"), [(5, 2, []), (5, 4, [5, 5]), (3600, 1, [3600])])
def test_the_hub_is_told_of_a_rate_limit_that_is_long_or_keeps_coming(rig, status, seconds, times, told):
    rig.jira.fail("search", Answer(status, "", {"Retry-After": seconds}), times=times)
    assert rig.do("ensure_issue", ISSUE)["status"] == "done"
    assert [(it["kind"], it["wait_seconds"]) for it in rig.hub.troubles] == [("rate_limit", wait) for wait in told]


def test_the_hub_is_told_of_a_refused_sign_in_without_the_credentials(rig):
    rig.jira.fail("myself", Answer(401, {"message": f"{TOKEN} is no good"}))
    with pytest.raises(FatalError):
        rig.do("ensure_issue", ISSUE)
    [trouble] = rig.hub.troubles
    assert (trouble["kind"], "(401: <redacted> is no good)" in trouble["message"]) == ("sign_in", True)


@pytest.mark.parametrize(
    "answer",
    [
        # As a hub of release 0.1.0 answers for a route that it lacks, without and with the server's own token.
        Answer(404, {"error": "The requested URL was not found on the server."}),
        Answer(401, {"error": "the token is missing"}),
        Answer(400, {"error": "no such kind"}, {"Bridge-Schema": 1}),
        LOST,
    ],
)
def test_a_hub_that_does_not_take_the_news_holds_nothing_up(rig, answer):
    rig.hub.fail("/trouble", answer, times=9)
    rig.jira.fail("search", Answer(503, "<p>", HTML), times=2)
    assert (rig.do("ensure_issue", ISSUE)["status"], rig.clock.waits, len(rig.hub.troubles)) == ("done", [0.1, 0.2], 2)
