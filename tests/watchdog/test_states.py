import json
import os
from datetime import UTC, datetime

import psutil
import pytest

from harness_retro.watchdog import machine, processes
from tests.support.watched import GONE, until
from tests.support.world import write

AGENT = {"agent_id": "a1"}
DIALOGS = ("elicitation_dialog", "elicitation_url_dialog", "agent_needs_input")
LAUNCH = ("PreToolUse", {"tool_name": "Agent"})
PROMPTED = ("Notification", {"notification_type": "permission_prompt"})
WORK = ["SessionStart", "UserPromptSubmit", "PreToolUse"]


def notice(kind):
    return ("Notification", {"notification_type": kind})


def end(reason):
    return ("SessionEnd", {"reason": reason})


def returned(agent):
    return ("PostToolUse", {"tool_name": "Agent", "tool_response": agent and {"agentId": agent}})


def stop(*kinds, status="running"):
    return ("Stop", {"background_tasks": [{"id": "a1", "type": kind, "status": status} for kind in kinds]})


@pytest.mark.parametrize(
    ("events", "alive", "gone"),
    [
        *(([name], "working", "dead") for name in ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure")),
        ([("SessionStart", {"source": "compact"}), notice("auth_success")], "working", "dead"),
        (["PermissionRequest"], "waiting", "left"),
        (["PermissionRequest", "PostToolUse"], "working", "dead"),
        ([notice("permission_prompt")], "waiting", "left"),
        ([notice("idle_prompt")], "waiting", "left"),
        ([("PreToolUse", {"tool_name": "AskUserQuestion"})], "waiting", "left"),
        ([("SessionStart", {"source": "resume"})], "waiting", "left"),
        (["Stop"], "finished", "finished"),
        (["Stop", end("other")], "finished", "finished"),
        (["Stop", ("PreToolUse", AGENT), ("PostToolUse", AGENT)], "finished", "finished"),
        (["PermissionRequest", ("PostToolUse", AGENT)], "waiting", "left"),
        ([("PermissionRequest", AGENT), notice("permission_prompt"), ("PostToolUse", AGENT)], "working", "dead"),
        (["StopFailure"], "failed", "failed"),
        (["StopFailure", notice("idle_prompt"), end("other")], "failed", "failed"),
        (["StopFailure", "UserPromptSubmit", "Stop"], "finished", "finished"),
        (["StopFailure", end("prompt_input_exit")], "left", "left"),
        *(([end(reason)], "left", "left") for reason in ("clear", "resume", "logout", "prompt_input_exit")),
        ([end("other")], "working", "dead"),
        # A subagent's question.
        ([("PermissionRequest", AGENT)], "waiting", "left"),
        ([("PermissionRequest", AGENT), ("PostToolUse", {"agent_id": "a2"})], "waiting", "left"),
        ([("PermissionRequest", AGENT), notice("permission_prompt"), "PostToolUse"], "working", "dead"),
        ([("PermissionRequest", AGENT), "PreToolUse"], "working", "dead"),
        ([("PermissionRequest", AGENT), "PostToolUse", stop()], "finished", "finished"),
        ([("PermissionRequest", AGENT), "PostToolUse", stop("subagent")], "waiting", "left"),
        ([("PermissionRequest", AGENT), "PreToolUse", ("PostToolUse", AGENT), stop("subagent")], "working", "dead"),
        ([LAUNCH, LAUNCH, ("PermissionRequest", AGENT), returned("a2"), end("other")], "waiting", "left"),
        ([LAUNCH, ("PermissionRequest", AGENT), "PostToolUse"], "waiting", "left"),
        ([LAUNCH, LAUNCH, ("PermissionRequest", AGENT), returned("a1")], "working", "dead"),
        ([LAUNCH, ("PermissionRequest", AGENT), returned(None)], "working", "dead"),
        ([LAUNCH, LAUNCH, ("PermissionRequest", AGENT), ("PostToolUse", AGENT), returned("a2")], "working", "dead"),
        ([("PermissionRequest", AGENT), "PreToolUse", PROMPTED, ("PostToolUse", AGENT)], "working", "dead"),
        ([("PermissionRequest", AGENT), "Stop", "PreToolUse", PROMPTED, ("PostToolUse", AGENT)], "waiting", "left"),
        # Other dialogs.
        *(([notice(kind), end("other")], "waiting", "left") for kind in DIALOGS),
        ([notice("elicitation_dialog"), notice("elicitation_response")], "working", "dead"),
        ([notice("elicitation_url_dialog"), notice("elicitation_complete")], "working", "dead"),
        ([notice("elicitation_dialog"), "PostToolUse"], "working", "dead"),
        # Background work.
        ([stop("subagent")], "working", "dead"),
        ([stop("workflow"), end("other")], "working", "dead"),
        ([stop("subagent"), end("prompt_input_exit")], "left", "left"),
        ([stop("subagent"), "UserPromptSubmit", stop()], "finished", "finished"),
        ([stop("subagent", status="completed")], "finished", "finished"),
        ([stop("subagent"), notice("idle_prompt")], "waiting", "dead"),
        ([stop("subagent"), notice("idle_prompt"), end("other")], "finished", "finished"),
        ([stop("shell")], "waiting", "dead"),
        ([stop("shell"), notice("idle_prompt")], "waiting", "dead"),
        ([stop("shell"), end("other")], "finished", "finished"),
        ([stop("shell"), ("SessionStart", {"source": "resume"})], "waiting", "left"),
        ([("Stop", {"session_crons": [{"id": "c"}]})], "waiting", "dead"),
        *(([("Stop", {"background_tasks": odd})], "finished", "finished") for odd in ("x", 7, None, [7], {"a": 1})),
        # The client's own wait for a limit.
        (["StopFailure", notice("quota_auto_resume_fired")], "working", "dead"),
        (["StopFailure", notice("quota_auto_resume_fired"), "Stop"], "finished", "finished"),
        (["StopFailure", notice("quota_auto_resume_stale")], "failed", "failed"),
    ],
)
def test_only_failed_or_dead_work_whose_process_is_gone_is_redelegated(dog, events, alive, gone):
    process = dog.process()
    for step in [*WORK, *events]:
        name, fields = (step, {}) if isinstance(step, str) else step
        dog.beat("s", name, pid=process.pid, **fields)
    assert (dog.states(), dog.tick()) == ({"s": alive}, [])
    process.kill()
    process.wait()
    assert (dog.states(), dog.ticks(1)) == ({"s": gone}, ["s"] * (gone in ("dead", "failed")))


def test_a_live_but_silent_session_is_reported_once_a_silence(dog):
    pid = dog.process().pid
    dog.beat("s", "PreToolUse", pid=pid)
    dog.beat("asks", "PermissionRequest", pid=pid)
    assert (dog.ticks(14), dog.alerts()) == ([], [])
    assert (dog.ticks(20), dog.states()) == ([], {"s": "silent", "asks": "waiting"})
    assert (dog.alerts(), dog.actions("s")) == (["[Watchdog] ⚠️ stalled 1: s"], ["stalled"])
    dog.beat("s", "PostToolUse", pid=pid)
    dog.ticks(17)
    assert dog.actions("s") == ["stalled", "stalled"]


def test_an_interactive_session_is_left_to_wait_out_its_limit(dog):
    dog.hit_limit("s", 3600, pid=dog.process().pid)
    assert (dog.ticks(40), dog.alerts()) == ([], [])
    assert (dog.ticks(10), dog.actions("s")) == ([], ["stalled"])


@pytest.mark.parametrize("kind", ["quota_auto_resume_stale", "quota_auto_resume_disabled"])
def test_an_open_session_that_will_not_go_on_by_itself_is_reported_at_once(dog, kind):
    pid = dog.process().pid
    dog.hit_limit("s", 3600, pid=pid)
    assert (dog.ticks(2), dog.alerts(), "may go on by itself" in dog.cli("status").ok().out) == ([], [], True)
    dog.beat("s", "Notification", notification_type=kind, pid=pid)
    assert (dog.ticks(1), dog.alerts()) == ([], ["[Watchdog] ⚠️ stalled 1: s"])
    assert (dog.ticks(60), len(dog.alerts()), "waits for you" in dog.history()[0]["detail"]) == ([], 1, True)
    dog.hit_limit("s", 3600, pid=pid)
    assert (dog.ticks(2), len(dog.alerts())) == ([], 1)


def test_a_server_may_run_for_days_but_a_subagent_is_expected_to_show_life(dog):
    for session, kind in (("server", "shell"), ("agent", "subagent")):
        dog.beat(session, "Stop", pid=dog.process().pid, **stop(kind)[1])
    assert (dog.ticks(20), dog.alerts()) == ([], ["[Watchdog] ⚠️ stalled 1: agent"])


@pytest.mark.parametrize(("exit_code", "started"), [(0, []), (-9, ["s"])])
def test_a_run_that_ends_well_is_finished_whatever_it_left_running(dog, exit_code, started):
    dog.fail("s")
    dog.tick()
    dog.ticks(2)
    dog.beat("s", "UserPromptSubmit", "Stop", **stop("subagent")[1])
    dog.end_run("s", exit_code)
    assert dog.ticks(2) == started


def rewrite_process(dog, session, change):
    path = dog.places.of(session, "beat")
    stored = json.loads(path.read_text())
    stored["processes"][0] |= change(stored["processes"][0])
    write(path, stored)


@pytest.mark.parametrize(
    ("change", "started"),
    [
        (lambda it: {"mark": it["mark"] + "0"}, ["s"]),
        (lambda it: {"mark": "0" + it["mark"]}, ["s"]),
        (lambda it: {"mark": it["mark"].replace("pid:[", "pid:[9"), "pid": GONE}, []),
        (lambda it: {"seen_at": 1}, []),
        (lambda it: {"mark": "", "seen_at": it["seen_at"] + 60}, []),
        (lambda it: {"mark": "", "seen_at": it["seen_at"] - 3600}, ["s"]),
    ],
    ids=["pid used again", "rebooted", "in a container", "clock jumped", "no /proc", "no /proc, pid used again"],
)
def test_a_process_is_known_by_its_pid_and_its_start(dog, change, started):
    dog.fail("s", pid=dog.process().pid)
    rewrite_process(dog, "s", change)
    assert dog.tick() == started


def test_a_containers_process_cannot_be_checked_from_a_machine_without_proc(dog, monkeypatch):
    dog.fail("s", pid=dog.process().pid)
    rewrite_process(dog, "s", lambda _: {"pid": GONE})
    monkeypatch.setattr(processes, "start_mark", lambda _: "")
    assert dog.tick() == []


def test_a_zombie_is_gone(dog):
    process = dog.process()
    dog.beat("s", "PreToolUse", pid=process.pid)
    process.kill()
    until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE)
    assert dog.tick() == ["s"]


def test_with_no_pid_only_the_sessions_end_shows_that_it_is_gone(dog):
    dog.beat("s", "Stop")
    dog.beat("s", "PreToolUse", pid=None)
    assert (dog.ticks(17), dog.actions("s")) == ([], ["stalled"])
    dog.beat("s", "SessionEnd", pid=None, reason="other")
    assert dog.ticks(1) == ["s"]


def test_a_session_that_is_open_twice(dog):
    pid = dog.process().pid
    dog.beat("kept", "SessionStart", pid=pid)
    dog.fail("kept")
    dog.beat("late", "PreToolUse")
    dog.beat("late", "UserPromptSubmit", pid=pid)
    dog.beat("late", "SessionEnd", reason="logout")
    assert (dog.tick(), dog.states()) == ([], {"kept": "failed", "late": "working"})


@pytest.mark.parametrize(
    ("then", "ends_after", "state"),
    [(None, None, "left"), (None, 30, "left"), (None, 0, "dead"), ("prompt", None, "dead"), ("beat", None, "dead")],
)
def test_an_interrupted_turn_is_not_revived(dog, then, ends_after, state):
    transcript = dog.world.session(start=f"{datetime.fromtimestamp(dog.now, UTC):%Y-%m-%dT%H:%M:%S}")
    dog.beat("s", "PreToolUse", transcript_path=str(transcript.path))
    transcript.reply("x" * 300_000)
    transcript.interruption()
    dog.now = datetime.fromisoformat(json.loads(transcript.path.read_text().splitlines()[-1])["timestamp"]).timestamp()
    if then == "prompt":
        transcript.prompt("go on")
    elif then == "beat":
        dog.wait(10)
        dog.beat("s", "UserPromptSubmit")
    if ends_after is not None:
        dog.wait(ends_after)
        dog.beat("s", "SessionEnd", reason="other")
    assert dog.states() == {"s": state}


def test_a_fresh_run_is_not_judged_by_its_predecessors_heartbeat(dog):
    dog.fail("s")
    dog.wait(5 * 3600)
    assert (dog.tick(), dog.ticks(14), dog.states()) == (["s"], [], {"s": "working"})
    assert (dog.ticks(3), dog.actions("s")) == ([], ["redelegation", "stalled"])


def test_a_run_that_dies_before_its_prompt_is_dead_and_not_idle(dog):
    dog.fail("s")
    dog.tick()
    dog.beat("s", "SessionStart", source="resume")
    dog.end_run("s", -9)
    assert dog.states() == {"s": "dead"}
    dog.beat("s", "SessionStart", source="resume", pid=os.getpid())
    assert dog.states() == {"s": "waiting"}


def test_a_command_that_hands_the_work_on_is_not_run_twice(dog):
    dog.fail("queued")
    dog.fail("lost")
    for session in dog.tick():
        dog.end_run(session, 0)
    assert dog.ticks(5) == []
    dog.beat("queued", "UserPromptSubmit", "Stop")
    assert (dog.ticks(40), dog.states()["queued"]) == ([], "finished")
    assert dog.actions("lost") == ["redelegation", "escalation"]


def test_a_session_that_finishes_while_it_is_looked_at_is_not_dead(dog, monkeypatch):
    dog.beat("s", "PreToolUse")
    life_of = machine.life_of
    monkeypatch.setattr(machine, "life_of", lambda *given: (dog.beat("s", "Stop"), life_of(*given))[1])
    assert (dog.tick(), dog.history()) == ([], [])


def test_a_session_that_the_owner_resumes_during_the_cycle_is_not_started(dog, monkeypatch):
    dog.fail("s")
    look = machine.Machine.look
    monkeypatch.setattr(
        machine.Machine, "look", lambda it: (look(it), dog.beat("s", "SessionStart", pid=os.getpid()))[0]
    )
    assert (dog.tick(), dog.history()) == ([], [])
