"""What each of the client's hook events says about a session. The hook imports this, so it imports nothing."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness_retro.watchdog.records import BeatFields, HookEvent, ProcessFields

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_ENDS = ("Stop", "StopFailure", "SessionEnd")
EVENTS = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS, "PermissionRequest", "Notification", *_ENDS)
_TURN_AFTER = {"SessionStart": "idle", "Stop": "finished", "StopFailure": "failed"}
_ON_PURPOSE = ("clear", "resume", "logout", "prompt_input_exit")
_LAUNCHERS = ("Agent", "Task")
_DIALOG_OPENED = ("elicitation_dialog", "elicitation_url_dialog", "agent_needs_input")
_DIALOG_ANSWERED = ("elicitation_response", "elicitation_complete")
_WAIT_GIVEN_UP = ("quota_auto_resume_stale", "quota_auto_resume_disabled")
_TASK_IS_OVER = ("completed", "failed", "killed")
_MAIN = "main"


def advance(old: "BeatFields", event: "HookEvent", process: "ProcessFields | None", now: float) -> "BeatFields":
    """The heartbeat after the event."""
    beat: BeatFields = {"at": now, "turn": "idle", "folder": "", "processes": []}
    beat |= old
    name, agent = event["hook_event_name"], text_of(event.get("agent_id"))
    if name == "SessionEnd":
        # The end of an earlier process says nothing about the one that has the session now.
        if not (process and beat["processes"]) or process["pid"] == beat["processes"][-1]["pid"]:
            beat |= {"ended_at": now, "has_left": event.get("reason") in _ON_PURPOSE}
    elif name == "Notification":
        beat |= _notified(beat, event.get("notification_type"), now)
    else:
        beat |= {"at": now, "ended_at": 0, "has_left": False, "job_dir": event.get("job_dir", "")}
        beat |= _question_of_subagent(beat, event, agent) if agent else _step_of_main_agent(beat, event)
        if name in ("PostToolUse", "Stop"):
            beat["worked_at"] = now
    # The folder follows the transcript, which moves with a worktree but not with a shell's `cd`.
    transcript = text_of(event.get("transcript_path"))
    if not beat["folder"] or (transcript not in ("", beat.get("transcript")) and not agent):
        beat |= {"folder": text_of(event.get("cwd")), "transcript": transcript}
    if name != "SessionEnd" or not beat["processes"]:
        known = beat["processes"][-7:]
        beat["processes"] = [*(it for it in known if it["pid"] != process["pid"]), process] if process else []
    return beat


def _notified(beat: "BeatFields", kind: object, now: float) -> "BeatFields":
    if kind == "permission_prompt":
        # It comes seconds after the request, and does not say whose that was.
        return {"asker": beat.get("asker") or beat.get("asking_subagent") or _MAIN}
    if kind in _DIALOG_OPENED:
        return {"asker": beat.get("asker") or _MAIN}
    if kind in _DIALOG_ANSWERED:
        return {"asker": ""}
    if kind == "idle_prompt" and beat["turn"] != "failed":
        # The client holds this one back while agents run, but not for commands.
        return {"awaits": "commands"} if beat.get("awaits") else {"turn": "idle"}
    if kind == "quota_auto_resume_fired":
        return {"at": now, "turn": "working", "failure": None, "asker": "", "has_given_up": False}
    return {"has_given_up": True} if kind in _WAIT_GIVEN_UP else {}


def _question_of_subagent(beat: "BeatFields", event: "HookEvent", agent: str) -> "BeatFields":
    """All that a subagent changes. It may go on after the turn is over, and must not make an idle session look busy."""
    if _asks(event):
        return {"asker": agent, "asking_subagent": agent}
    changes: BeatFields = {"asker": ""} if beat.get("asker") == agent else {}
    if beat.get("asking_subagent") == agent:
        changes["asking_subagent"] = ""
    return changes


def _step_of_main_agent(beat: "BeatFields", event: "HookEvent") -> "BeatFields":
    name = event["hook_event_name"]
    # The client's supervisor gives a background session a new process, as after an update, but not a new turn.
    is_respawned = name == "SessionStart" and event.get("job_dir") and beat["turn"] == "failed"
    if is_respawned or event.get("source") == "compact":
        return {"asker": ""}
    tasks = _running_tasks(event)
    return _question_of_main_agent(beat, event, tasks) | {
        "turn": _TURN_AFTER.get(name, "working"),
        "failure": event.get("failure"),
        "has_given_up": False,
        "awaits": _awaited(event, tasks) if name == "Stop" else "",
        "model": text_of(event.get("model")) or beat.get("model", ""),
    }


def _question_of_main_agent(beat: "BeatFields", event: "HookEvent", tasks: dict[object, object]) -> "BeatFields":
    """A subagent's question holds the main agent up only while that waits for the subagent."""
    name, subagent = event["hook_event_name"], beat.get("asking_subagent", "")
    launches = _open_launches(beat.get("open_launches", 0), event)
    response = event.get("tool_response")
    has_returned = isinstance(response, dict) and response.get("agentId") == subagent
    if has_returned or (name in _TURN_AFTER and subagent not in tasks):
        subagent = ""
    is_waiting = subagent in tasks or (launches and name.startswith("PostToolUse"))
    asker = _MAIN if _asks(event) else subagent if is_waiting else ""
    return {"asker": asker, "asking_subagent": subagent, "open_launches": launches}


def _open_launches(before: int, event: "HookEvent") -> int:
    name = event["hook_event_name"]
    if name not in (*_TOOL_EVENTS, "PermissionRequest"):
        return 0
    if name in _TOOL_EVENTS and event.get("tool_name") in _LAUNCHERS:
        return before + 1 if name == "PreToolUse" else max(before - 1, 0)
    return before


def _asks(event: "HookEvent") -> bool:
    name = event["hook_event_name"]
    return name == "PermissionRequest" or (name, event.get("tool_name")) == ("PreToolUse", "AskUserQuestion")


def _running_tasks(event: "HookEvent") -> dict[object, object]:
    """The type of each background task, by its id."""
    listed = event.get("background_tasks")
    tasks = [it for it in listed if isinstance(it, dict)] if isinstance(listed, list) else []
    running = [it for it in tasks if it.get("status") not in _TASK_IS_OVER]
    return {text_of(it.get("id")) or place: it.get("type") for place, it in enumerate(running)}


def _awaited(event: "HookEvent", tasks: dict[object, object]) -> str:
    if any(kind in ("subagent", "workflow") for kind in tasks.values()):
        return "agents"
    return "commands" if tasks or event.get("session_crons") else ""


def text_of(value: object) -> str:
    """A value of the client's as text that can be stored. Empty if it is of another type."""
    return value[:4096].encode(errors="replace").decode() if isinstance(value, str) else ""
