import pytest

from harness_retro.bridge.agent.errors import Stopped
from harness_retro.bridge.agent.rich_text import rich
from tests.support.bridge.agent_rig import COMMENT, DUE, ISSUE
from tests.support.bridge.jira_stand_in import refusal
from tests.support.bridge.stand_in import HTML, LOST, Answer

DONE = {"key": "AURORA-1", "status": "done"}
UNKNOWN_OUTCOMES = [LOST, Answer(502, "<p>", HTML), Answer(200, "<p>", HTML), Answer(201, {}), Answer(303)]
UNKNOWN_OUTCOMES += [Answer(503, {}, {"Retry-After": 30})]


@pytest.fixture(params=[True, False], ids=["cloud", "data-center"])
def is_cloud(request):
    return request.param


def outcome(report):
    return report["status"], report["error"] or report["result"]


def test_an_issue_is_made_with_its_label_in_one_request_and_only_once(rig):
    params = {**ISSUE, "description": "Why", "duedate": "2026-10-23"}
    assert outcome(rig.do("ensure_issue", params)) == ("done", {"key": "AURORA-1", "created": True})
    assert outcome(rig.do("ensure_issue", {**params, "summary": "Other"})) == (
        "done",
        {"key": "AURORA-1", "created": False},
    )
    [write] = rig.jira.writes
    assert write.body["fields"] == {
        "project": {"key": "AURORA"},
        "issuetype": {"name": "Task"},
        "summary": ISSUE["summary"],
        "labels": [ISSUE["label"]],
        "description": rich("Why", rig.jira.is_cloud),
        "duedate": "2026-10-23",
    }


def test_a_search_that_gives_other_issues_is_read_to_its_end(rig):
    rig.jira.ignores_jql = True
    keys = [rig.jira.add(labels=[label]) for label in ("a", "b", "retro-a-RT-10", "c", ISSUE["label"])]
    assert rig.do("ensure_issue", ISSUE)["result"] == {"key": keys[-1], "created": False}


@pytest.mark.parametrize("answer", UNKNOWN_OUTCOMES)
def test_after_an_unknown_outcome_the_issue_is_looked_for_until_the_search_has_it(rig, answer):
    rig.jira.lag = 100
    rig.jira.fail("POST", answer, is_taken=True)
    assert outcome(rig.do("ensure_issue", ISSUE)) == ("done", {"key": "AURORA-1", "created": True})
    assert (len(rig.jira.writes), 100 <= rig.clock.passed < 300) == (1, True)


def test_an_issue_that_stays_absent_is_uncertain_and_is_not_posted_again(rig):
    rig.jira.fail("POST", LOST)
    status, error = outcome(rig.do("ensure_issue", ISSUE, "--settle", "60", pause=10))
    assert (status, len(rig.jira.writes), ISSUE["label"] in error) == ("uncertain", 1, True)
    assert [call.at for call in rig.jira.seen("search")] == [0, 10, 20, 40, 70]


def test_an_unknown_outcome_is_remembered_across_a_restart(rig):
    rig.jira.lag, rig.clock.stop_at = 100, 5
    rig.jira.fail("POST", LOST, is_taken=True)
    rig.hub.add("ensure_issue", ISSUE)
    with pytest.raises(Stopped):
        rig.run()
    rig.run()
    assert (rig.hub.results["c1"]["status"], len(rig.jira.issues)) == ("done", 1)


def test_a_post_that_never_left_is_sent_again(rig):
    rig.jira.fail("POST", Answer(429))
    rig.clock.on_wake = lambda: rig.jira.stop() if len(rig.clock.waits) == 1 else rig.jira.start()
    assert (rig.do("ensure_issue", ISSUE)["status"], rig.clock.waits) == ("done", [1, 0.1])


def test_a_refused_issue_fails_with_jiras_reason(rig):
    report = rig.do("ensure_issue", {**ISSUE, "issue_type": "Chore"})
    assert outcome(report) == ("failed", "Jira answered 400: issuetype: valid issue type is required")


def test_fields_that_match_are_not_written(rig):
    rig.jira.add(duedate="2026-10-23")
    assert (outcome(rig.do("ensure_fields", DUE)), rig.jira.writes) == (("done", {"changed": []}), [])


def test_only_the_fields_that_differ_are_written(rig):
    rig.jira.add(duedate="2026-10-23", summary="Same")
    assert rig.do("ensure_fields", {**DUE, "duedate": None, "summary": "Same "})["result"] == {"changed": ["duedate"]}
    assert [write.body for write in rig.jira.writes] == [{"fields": {"duedate": None}}]


def test_labels_are_added_to_those_that_people_gave(rig):
    key = rig.jira.add(labels=["theirs", "one"])
    params = {"key": key, "labels": ["one", "two"]}
    assert [rig.do("ensure_fields", params)["result"]["changed"] for _ in range(2)] == [["labels"], []]
    assert [write.body for write in rig.jira.writes] == [{"update": {"labels": [{"add": "two"}]}}]


@pytest.mark.parametrize(
    ("kind", "params"), [("ensure_fields", DUE), ("ensure_comment", COMMENT), ("ensure_status", DONE)]
)
def test_a_moved_issue_gives_its_new_key_and_a_deleted_one_fails(rig, kind, params):
    rig.jira.move(rig.jira.add(), "BOREAL-9")
    assert rig.do(kind, params)["result"]["key"] == "BOREAL-9"
    rig.jira.issues.clear()
    assert "404: Issue does not exist" in rig.do(kind, params)["error"]


def test_a_comment_is_found_by_its_marker_on_any_page(rig):
    others = [rich(text, rig.jira.is_cloud) for text in ("a", "b", "retro-verdict-12", "x-retro-verdict-1", "c")]
    key = rig.jira.add(comments=others)
    assert [rig.do("ensure_comment", COMMENT)["result"]["changed"] for _ in range(2)] == [["comment"], []]
    assert rig.jira.issues[key]["comments"][5:] == [rich("Improved.\n\nretro-verdict-1", rig.jira.is_cloud)]


@pytest.mark.parametrize("is_taken", [True, False])
def test_a_comment_whose_answer_was_lost_stands_once(rig, is_taken):
    key = rig.jira.add()
    rig.jira.fail("POST", LOST, is_taken=is_taken)
    assert outcome(rig.do("ensure_comment", COMMENT)) == ("done", {"changed": ["comment"]})
    assert (len(rig.jira.issues[key]["comments"]), rig.clock.passed > 300) == (1, not is_taken)


@pytest.mark.parametrize("text", ["[x]" * 20_000, "a\n" * 30_000, "😀" * 40_000], ids=["markup", "lines", "emoji"])
def test_a_long_text_is_cut_and_keeps_its_marker(rig, text):
    rig.jira.add()
    changes = [rig.do("ensure_comment", {**COMMENT, "text": text})["result"] for _ in range(2)]
    assert changes == [{"changed": ["comment"]}, {"changed": []}]


@pytest.mark.parametrize("needs_resolution", [True, False])
def test_a_transition_is_chosen_by_its_target(rig, needs_resolution):
    issue, rig.jira.needs_resolution = rig.jira.issues[rig.jira.add()], needs_resolution
    assert [rig.do("ensure_status", DONE)["result"]["changed"] for _ in range(2)] == [["status"], []]
    assert (issue["status"], issue.get("resolution")) == ({"name": "Done"}, {"id": "8"} if needs_resolution else None)


def test_a_status_out_of_reach_names_those_within_it(rig):
    rig.jira.add()
    error = "AURORA-1 cannot go from To Do to Closed; it can go to: In Progress, Done"
    assert outcome(rig.do("ensure_status", {**DONE, "status": "Closed"})) == ("failed", error)


def test_a_write_without_permission_fails_that_command_alone(rig):
    rig.jira.add()
    rig.jira.fail("PUT", refusal(403, "You may not edit this issue."))
    assert [rig.do("ensure_fields", DUE)["status"] for _ in range(2)] == ["failed", "done"]
