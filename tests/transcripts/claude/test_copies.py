"""What is one turn, one call and one session, where ids and file names mislead."""

import json
import shutil

import pytest

from tests.support.world import ALLOW, append, rows, write


def respond(session, output=10, context=100, identity="same", block=None, **fields):
    usage = {"input_tokens": context, "output_tokens": output} | fields.pop("usage", {})
    content = [block or {"type": "text", "text": "so"}]
    message = {"id": identity, "model": "claude-sonnet-5", "content": content, "usage": usage}
    session.record("assistant", message=message, **fields)


def numbered_call(session, command, result="ok", is_error=False, **response):
    respond(
        session, block={"type": "tool_use", "id": "call_0", "name": "Bash", "input": {"command": command}}, **response
    )
    session.prompt([{"type": "tool_result", "tool_use_id": "call_0", "content": result, "is_error": is_error}])


def fork(world, original, name):
    """As the SDK makes it: each record gets a new uuid, and names the one that it copies."""
    copy = world.session(name, start="2026-11-03T10:00")
    for record in rows(original.path):
        source = {"sessionId": original.session, "messageUuid": record["uuid"]}
        new = {"uuid": f"{name}-{record['uuid']}", "sessionId": name, "forkedFrom": source}
        append(copy.path, json.dumps(record | new) + "\n")
    return copy


def counts(world):
    document = world.document()
    assert document == world.from_an_empty_store()[0] | {"sources": document["sources"]}
    metrics = document["metrics"]
    return document["sources"]["sessions"], metrics["prompts"], metrics["turns"], metrics["tokens"]["output"]


@pytest.mark.parametrize("requests", [(None, None, None), ("a", "b", "c"), ("a", "a", "a")])
def test_a_gateway_gives_three_responses_in_two_sessions_one_id(world, requests):
    first, second = world.session("a"), world.session("b")
    for session, request in zip((first, first, second), requests, strict=True):
        session.prompt("go")
        respond(session, output=1, requestId=request)
        world.cli("archive").ok()
        respond(session, requestId=request)
    assert counts(world) == (2, 3, 3, 30)
    shutil.copy(first.path, world.session("copy").path)
    fork(world, first, "fork")
    append(second.path, second.path.read_bytes())
    assert counts(world) == (4, 3, 3, 30)


def test_a_gateway_that_numbers_calls_afresh_in_each_turn(world):
    session = world.session()
    session.prompt("go")
    numbered_call(session, "ls", context=100)
    numbered_call(session, "make", "Exit code 2", True, context=200)
    numbered_call(session, "make", "Exit code 2", True, context=300)
    for context, branch in ((400, "a"), (500, "b")):
        refusal = "PreToolUse:Bash hook error: [guard.sh]: BLOCKED"
        numbered_call(session, f"git push origin {branch}", refusal, True, context=context)
    shutil.copy(session.path, world.session("copy").path)
    metrics = world.metrics()
    assert (metrics["turns"], metrics["tool_calls"]["total"], metrics["tool_errors"]) == (5, 5, 2)

    assert world.run().code == 4
    world.label(ALLOW, {"expected": "block", "why": "right"})
    world.run().ok()
    assert (world.kept()["metrics"]["false_blocks"]["false"], len(rows(world.fixtures / "hook-corpus.jsonl"))) == (1, 2)
    assert (
        "> 10:03  Call  Bash\n                 command: git push origin b"
        in world.cli("show", "2026-11-01-002").ok().out
    )
    world.cli("show", "call_0").refused("call_0@2026-11-02T10:01:00.000Z")


def test_a_response_goes_on_after_the_result_of_its_first_call(world):
    session = world.session()
    for number in range(2):
        respond(session, block={"type": "tool_use", "id": f"t{number}", "name": "Read", "input": {}})
        session.prompt([{"type": "tool_result", "tool_use_id": f"t{number}", "content": "ok"}])
    respond(session)
    assert counts(world) == (1, 0, 1, 10)


def test_a_copy_with_new_uuids_is_known_by_its_request(world):
    for name in "ab":
        respond(world.session(name), requestId="req_1")
    assert counts(world) == (2, 0, 1, 10)


def test_forks_with_new_uuids_count_once_in_whatever_order_their_names_sort(world):
    original = world.session("z")
    for text in ("no, one", "no, two"):
        original.prompt(text)
        original.call("Bash", {"command": "make"}, "Exit code 1", is_error=True)
    original.typed_skill("review")
    original.compaction()
    before, ids = world.metrics(), [it["id"] for it in world.candidates()]
    first = fork(world, original, "m")
    first.prompt("three")
    assert counts(world) == (2, 3, 2, 300)
    fork(world, first, "a")
    assert counts(world) == (3, 3, 2, 300)
    same = ("tool_calls", "tool_errors", "skills", "compactions", "start_context")
    assert [world.metrics()[key] for key in same] == [before[key] for key in same]
    assert [it["id"] for it in world.candidates()] == ids != []


def test_a_copy_that_a_fork_dated_anew_is_known_though_its_original_is_before_the_period(world):
    original = world.session("old", start="2026-10-01T10:00")
    original.prompt("one")
    copy = fork(world, original, "new")
    write(copy.path, copy.path.read_text().replace("2026-10-01", "2026-11-02"))
    copy.prompt("two")
    assert world.metrics()["prompts"] == 1


def test_an_advisors_tokens_count_under_its_own_model_and_are_no_turn_and_no_context(world):
    iterations = [
        {"type": "message", "input_tokens": 1000, "output_tokens": 10},
        {"type": "advisor_message", "model": "claude-opus-5", "input_tokens": 5000, "output_tokens": 700},
        {"type": "message", "input_tokens": 1800, "output_tokens": 20},
    ]
    session = world.session()
    respond(session, output=1, context=1000)
    for _ in range(2):
        respond(session, output=30, context=2800, usage={"iterations": iterations})
    metrics = world.metrics()
    assert (metrics["turns"], metrics["tokens"]["output"], metrics["tokens"]["input"]) == (1, 730, 7800)
    assert metrics["start_context"]["median"] == 1000
    assert metrics["cost_usd"]["by_model"]["claude-opus-5"] == pytest.approx(5000 * 5e-6 + 700 * 25e-6)


@pytest.mark.parametrize(
    ("name", "fields", "prompts"),
    [
        ("mate", {"teamName": "red", "agentName": "tester"}, 1),
        ("side", {"isSidechain": True}, 1),
        ("s1.orphaned-1793600000000-ab12", {}, 2),
        ("gone.orphaned-1793600000000-ab12", {}, 2),
    ],
)
def test_a_file_beside_the_sessions_gives_tokens_but_no_session(world, name, fields, prompts):
    world.session().prompt("go")
    other = world.session(name)
    other.common = fields
    other.prompt("do this")
    other.reply("done", output=7)
    assert counts(world) == (1, prompts, 1, 7)
    shutil.rmtree(world.claude)
    assert world.document()["sources"]["sessions"] == 1


@pytest.mark.parametrize(
    "fields", [{"teamName": "red"}, {"teamName": "red", "agentName": "team-lead"}, {"agentName": "x"}]
)
def test_a_teams_lead_and_a_named_session_are_sessions(world, fields):
    world.session().prompt("go", **fields)
    assert counts(world)[:2] == (1, 1)


def test_a_session_that_opens_with_a_sidechain_is_one_as_soon_as_the_owner_speaks(world):
    session = world.session()
    session.prompt("Warmup", isSidechain=True)
    world.cli("archive").ok()
    session.prompt("go")
    assert counts(world)[:2] == (1, 1)


def test_forks_of_forks_behind_a_gateway_with_or_without_their_original(world):
    original = world.session("z")
    for number in range(3):
        original.prompt("go")
        numbered_call(original, f"ls {number}")
    original.record("system", subtype="stop_hook_summary", hookInfos=[{"command": "./a.sh", "durationMs": 1000}])
    fork(world, fork(world, original, "m"), "a")
    numbered_call(world.session("unrelated", start="2026-11-04T10:00"), "pwd")
    for _ in ("with the original", "without it"):
        metrics = world.from_an_empty_store()[0]["metrics"]
        assert (metrics["turns"], metrics["tool_calls"]["total"], metrics["hook_runs"]["total"]) == (4, 4, 1)
        original.path.unlink(missing_ok=True)
    found = json.loads(world.cli("search", world.project, "--calls", "Bash", "--json").ok().out)
    assert [row["input"]["command"] in world.cli("show", row["id"]).ok().out for row in found] == [True] * 4
