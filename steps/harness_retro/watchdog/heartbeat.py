"""Writes one hook event into the session's `.beat` file, which records.py describes.

The hook imports this, so it needs the standard library alone, and little of it.
"""

import json
import os
import sys
import time

from harness_retro.watchdog.events import EVENTS, advance, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness_retro.watchdog.records import FailureFields, HookEvent, ProcessFields

SCHEMA = 1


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


def record(folder: str, given: bytes) -> None:
    now, event = time.time(), _parse(given)
    if not is_session(event["session_id"]) or event["hook_event_name"] not in EVENTS:
        return
    event["failure"] = _failure(event, now) if event["hook_event_name"] == "StopFailure" else None
    event["job_dir"] = text_of(os.environ.get("CLAUDE_JOB_DIR"))
    process, path = _client_process(now), os.path.join(folder, f"{event['session_id']}.beat")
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
        beat |= {"schema": SCHEMA, "claude_dir": text_of(os.environ.get("CLAUDE_CONFIG_DIR"))}
        with open(partial := os.path.join(folder, ".partial"), "wb") as out:
            out.write(json.dumps(beat).encode())
        os.replace(partial, path)


def _client_process(now: float) -> "ProcessFields | None":
    pid = os.environ.get("CLAUDE_PID", "")
    is_pid = pid.isascii() and pid.isdigit() and 0 < int(pid) < 1 << 31
    return {"pid": int(pid), "mark": start_mark(int(pid)), "seen_at": now} if is_pid else None


def _failure(event: "HookEvent", now: float) -> "FailureFields":
    if sys.flags.no_site:
        import site

        # `-S` left site-packages out, where tzdata is for a system without time zones.
        site.main()
    from harness_retro.watchdog.failures import read_failure

    text = text_of(event.get("last_assistant_message")) or text_of(event.get("error_details"))
    return read_failure(text_of(event.get("error")), text, now)


def _parse(data: bytes) -> "Any":
    return json.loads(data.decode(errors="replace").lstrip("\ufeff"), strict=False)
