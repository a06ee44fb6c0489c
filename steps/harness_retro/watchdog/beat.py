"""The hook: `python -I -S beat.py FOLDER`. It prints nothing, always exits 0 and stores no text of the conversation.

It runs on every tool call, so it imports only what is built into Python: `json` alone takes as long to import as
Python takes to start. records.py describes what it writes. Installed hooks name this file, so it must not move.
"""

import _json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness_retro.watchdog.records import BeatFields, FailureFields, HookEvent, ProcessFields

SCHEMA = 1
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_ENDS = ("Stop", "StopFailure", "SessionEnd")
EVENTS = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS, "PermissionRequest", "Notification", *_ENDS)
_ON_PURPOSE = ("clear", "resume", "logout", "prompt_input_exit")
_MAIN = "main"


def is_session(name: object) -> bool:
    """A name that is safe as a file's name and as a program's argument."""
    if not isinstance(name, str) or not name.isascii() or len(name) > 128:
        return False
    return name[:1].isalnum() and name.replace("-", "").replace("_", "").replace(".", "").isalnum()


def start_mark(pid: int) -> str:
    """The boot, pid namespace and start time, which tell a process from a later one with its pid. Empty if unknown."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat, open("/proc/sys/kernel/random/boot_id", "rb") as boot:
            fields = stat.read().rpartition(b")")[2].split()
            ticks = "exited" if fields[0] == b"Z" else fields[19].decode()
            return f"{boot.read().strip().decode()} {os.readlink('/proc/self/ns/pid')} {ticks}"
    except (OSError, IndexError):
        return ""


def advance(old: "BeatFields", event: "HookEvent", process: "ProcessFields | None", now: float) -> "BeatFields":
    """The heartbeat after the event."""
    beat: BeatFields = {"schema": SCHEMA, "at": now, "turn": "idle", "folder": "", "processes": []}
    beat |= old
    name, agent = event["hook_event_name"], _text(event.get("agent_id"))
    if name == "SessionEnd":
        # The end of an earlier process says nothing about the one that has the session now.
        if not (process and beat["processes"]) or process["pid"] == beat["processes"][-1]["pid"]:
            beat |= {"ended_at": now, "has_left": event.get("reason") in _ON_PURPOSE}
    elif name == "Notification":
        if event.get("notification_type") == "permission_prompt":
            beat["asker"] = beat.get("asker") or _MAIN
        elif event.get("notification_type") == "idle_prompt" and beat["turn"] != "failed":
            beat["turn"] = "idle"
    else:
        beat |= {"at": now, "ended_at": 0, "has_left": False, "asker": _asker(beat.get("asker", ""), event, agent)}
        if name in ("PostToolUse", "Stop"):
            beat["worked_at"] = now
        # A subagent may go on after the turn is over, and must not make an idle session look busy.
        if not agent and event.get("source") != "compact":
            turns = {"SessionStart": "idle", "Stop": "finished", "StopFailure": "failed"}
            beat |= {"turn": turns.get(name, "working"), "failure": event.get("failure")}
    # The folder follows the transcript, which moves with a worktree but not with a shell's `cd`.
    transcript = _text(event.get("transcript_path"))
    if not beat["folder"] or (transcript not in ("", beat.get("transcript")) and not agent):
        beat |= {"folder": _text(event.get("cwd")), "transcript": transcript}
    if name != "SessionEnd" or not beat["processes"]:
        known = beat["processes"][-7:]
        beat["processes"] = [*(it for it in known if it["pid"] != process["pid"]), process] if process else []
    return beat


def _asker(before: str, event: "HookEvent", agent: str) -> str:
    """The agent that waits for the owner's answer after this event. Another agent's tool call changes nothing."""
    name = event["hook_event_name"]
    if name == "PermissionRequest" or (name, event.get("tool_name")) == ("PreToolUse", "AskUserQuestion"):
        return agent or _MAIN
    return before if (agent or name in _TOOL_EVENTS) and before != (agent or _MAIN) else ""


def record(folder: str, given: bytes) -> None:
    now, event = time.time(), _parse(given)
    if not is_session(event["session_id"]) or event["hook_event_name"] not in EVENTS:
        return
    event["failure"] = _failure(event, now) if event["hook_event_name"] == "StopFailure" else None
    pid = os.environ.get("CLAUDE_PID", "")
    is_pid = pid.isascii() and pid.isdigit() and 0 < int(pid) < 1 << 31
    process: ProcessFields | None = {"pid": int(pid), "mark": start_mark(int(pid)), "seen_at": now} if is_pid else None
    path = os.path.join(folder, f"{event['session_id']}.beat")
    os.makedirs(folder, exist_ok=True)
    # Imported only here, so that the module loads on Windows too.
    import fcntl

    # Parallel tool calls beat at once.
    with open(os.path.join(folder, ".lock"), "ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            with open(path, "rb") as stream:
                old = _parse(stream.read())
            if old["schema"] > SCHEMA:
                return
            beat = advance(old, event, process, now)
        except Exception:
            beat = advance({}, event, process, now)
        beat["claude_dir"] = _text(os.environ.get("CLAUDE_CONFIG_DIR"))
        with open(partial := os.path.join(folder, ".partial"), "wb") as out:
            out.write(_to_json(beat).encode())
        os.replace(partial, path)


def _failure(event: "HookEvent", now: float) -> "FailureFields":
    if sys.flags.no_site:
        import site

        # `-S` left site-packages out, where tzdata is for a system without time zones.
        site.main()
        sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    from harness_retro.watchdog.failures import read_failure

    return read_failure(_text(event.get("error")), _text(event.get("last_assistant_message")), now)


def _text(value: object) -> str:
    return value[:4096].encode(errors="replace").decode() if isinstance(value, str) else ""


class _ScannerOptions:
    """What the C scanner of `json` reads from a `JSONDecoder`."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _parse(data: bytes) -> "Any":
    options: Any = _ScannerOptions
    return _json.make_scanner(options)(data.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0)[0]


def _to_json(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_to_json(key)}: {_to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_to_json, value)) + "]"
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    return "null" if value is None else repr(value).lower()


def hook(folder: str) -> None:
    mask = os.umask(0o077)
    try:
        record(folder, sys.stdin.buffer.read())
    except Exception:
        # Silent on purpose: whatever it printed could enter the model's context, and a failure could block a call.
        return
    finally:
        os.umask(mask)


if __name__ == "__main__":
    hook(sys.argv[1])
