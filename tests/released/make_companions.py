"""Makes v1/watchdog/ and v1/hub/: what release 0.1.0's watchdog, hub and agent wrote from invented data.

Run it with the Python of an installation of that release (commit 103e2b3), never with today's code:

    RELEASE/.venv/bin/python tests/released/make_companions.py

The client, systemctl, launchctl and Jira are stand-ins, and no remote is contacted.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import msgspec

# Only the release has this module.
from harness_retro.watchdog.watch import Watch

import harness_retro
from harness_retro.bridge.database import transaction
from harness_retro.bridge.identity import Marks, settle_id
from harness_retro.core.period import Period
from harness_retro.core.project import Project
from harness_retro.engine.graph import load_graph
from harness_retro.watchdog.evidence import evidence_of

sys.path.append(str(Path(__file__).resolve().parents[2]))
from tests.support.bridge.jira_stand_in import Jira, refusal
from tests.support.bridge.stand_in import Answer
from tests.support.serving import served

FIXTURES = Path(__file__).resolve().parent / "v1"
# The state records folders, so the place is a fixed one that tells nothing of the machine.
SCRATCH = Path("/tmp/harness-retro-v1-companions")
HOME, SHOP, HARNESS = SCRATCH / "home", SCRATCH / "shop", SCRATCH / "harness"
# What an installed hook or timer says of the machine. The test fills these in again.
PLACEHOLDERS = {sys.executable: "@PYTHON@", str(Path(harness_retro.__file__).parents[1]): "@LIBRARY@"}
# No process has it: it is above the kernel's largest.
GONE = (1 << 22) + 1
ORIGIN = "https://forge.invalid/me/harness.git"
ORIGINS = [
    ORIGIN,
    "git@forge.invalid:me/harness",
    "ssh://git@forge.invalid:2222/Me/harness.git/",
    "https://me:pw@forge.invalid:3000/code/me/harness?x#y",
    "git://forge.invalid/harness",
    "git+ssh://forge.invalid/~me/a b.git",
    "forge.invalid:2222/me/harness",
    "ssh://[::1]/me/harness",
    "[::1]:me/harness",
]
DRAFT = """# Retro

## Findings

### RT-1 False blocks by guard.sh <!-- key: false-blocks/guard.sh -->

It was wrong in 2 of its 3 blocks.

## Backlog

{}
"""
FIRST_BACKLOG = "- [ ] RT-1 Let it pass\n- [ ] RT-2 Укоротить MEMORY.md, due 2026-11-20\n- [ ] RT-3 Name the subagents"
LAST_BACKLOG = FIRST_BACKLOG.replace("pass", "pass git log, due 2026-12-01").replace("[ ] RT-2", "[x] RT-2")
LAST_BACKLOG += "\n- [ ] RT-4 Remove old worktrees"
VERDICT = {"id": "RT-1", "verdict": "improved", "watch": "metrics.owner_denials", "direction": "down"}
VERDICT |= {"per": "prompt", "before": 0.5, "now": 0.1}


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def product(*arguments, before="pass"):
    """The command that runs the release, after a line of Python."""
    program = f"import socket, sys, psutil; from harness_retro.cli.main import main; {before}; sys.exit(main())"
    return [sys.executable, "-c", program, *map(str, arguments)]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2, ensure_ascii=False) + "\n")
    return path


def keep_installed(path):
    text = path.read_text()
    for real, placeholder in PLACEHOLDERS.items():
        text = text.replace(real, placeholder)
    write(FIXTURES / "watchdog" / "installed" / path.name, text)


def install():
    """Returns the hook's command."""
    for name in ("systemctl", "launchctl"):
        write(SCRATCH / "bin" / name, "#!/bin/sh\n").chmod(0o755)
    settings = write(SCRATCH / "claude" / "settings.json", {"model": "opus"})
    run(*product("watchdog", "install"))
    run(*product("watchdog", "install", before="import harness_retro.watchdog.watch; sys.platform = 'darwin'"))
    for path in (settings, *SCRATCH.glob(".config/systemd/user/*"), *SCRATCH.glob("Library/LaunchAgents/*")):
        keep_installed(path)
    return json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]


def make_watchdog():
    def beat(session, *events, **fields):
        for name in events:
            event = {"session_id": session, "hook_event_name": name, "cwd": str(SHOP)} | fields
            run("sh", "-c", hook, input=json.dumps(event), env=os.environ | {"CLAUDE_PID": str(GONE)})

    def tick():
        # With a token and no chat, an alert stays in the outbox and nothing is sent.
        run(*product("watchdog", "tick"), env=os.environ | {"TELEGRAM_BOT_TOKEN": "1:invented"})

    SHOP.mkdir()
    write(HOME / "settings.yaml", {"watchdog": {"folders": [str(SHOP)], "dispatch": ["sh", "-c", "exit 7"]}})
    hook = install()
    beat("done", "SessionStart", "UserPromptSubmit", "PostToolUse", "Stop")
    beat("crashed", "UserPromptSubmit", "PreToolUse")
    beat("unpaid", "UserPromptSubmit", "StopFailure", error="billing_error")
    beat("outside", "UserPromptSubmit", cwd="/")
    tick()
    while 'exit_code":7' not in (HOME / "watchdog" / "sessions" / "crashed.run").read_text():
        time.sleep(0.1)
    text = f"Claude AI usage limit reached|{int(time.time()) + 3600}"
    beat("limited", "UserPromptSubmit", "StopFailure", error="rate_limit", last_assistant_message=text)
    tick()

    watch, now, steady = Watch(HOME, load_graph().pipeline.rules), time.time(), time.monotonic()
    evidence = evidence_of(HOME, Project(str(SHOP)), Period("2000-01-01", None, "UTC"))
    expected = {
        "now": now,
        "steady": steady,
        "states": {it.seen.session: it.situation.state.value for it in watch.outlook(now).verdicts},
        "history": watch.history(1000)[::-1],
        "evidence": msgspec.to_builtins(evidence),
        "unsent_alert": watch.outbox().text(),
    }
    write(FIXTURES / "watchdog" / "expected.json", expected)
    shutil.copytree(HOME / "watchdog", FIXTURES / "watchdog" / "state", ignore=shutil.ignore_patterns("*.lock"))


def id_for(origin):
    run("git", "-C", HARNESS, "remote", "set-url", "origin", origin)
    with transaction(SCRATCH / "no-hub", "rehearse") as sql:
        return settle_id(sql, Marks(HARNESS), None)


def make_hub():
    def push(backlog, verdicts):
        write(HARNESS / "docs" / "retro" / "2026-11-01.md", DRAFT.format(backlog))
        write(HARNESS / "docs" / "retro" / "2026-11-01.metrics.json", {"metrics": {}, "verdicts": verdicts})
        run(*product("bridge", "push", "--harness", HARNESS))

    write(HOME / "settings.yaml", {"jira": {"project": "AURORA"}, "bridge": {"pause_seconds": 0}})
    run("git", "init", "--quiet", HARNESS)
    run("git", "-C", HARNESS, "remote", "add", "origin", ORIGIN)
    journal = SCRATCH / "journal.jsonl"
    with Jira(is_cloud=False) as jira:
        os.environ.update(jira.credentials, HARNESS_RETRO_BRIDGE_TOKEN="an-invented-token")
        with served() as hub:
            flags = ("--hub", hub.url, "--jira", jira.address, "--journal", journal, "--once")
            agent = product("bridge", "agent", *flags, before="socket.gethostname = lambda: 'office'")
            # Jira refuses RT-3's creation, and takes those of RT-1 and RT-2.
            jira.fail("POST .*/issue$", refusal(400, None, components="Component is required"))
            push("- [ ] RT-3 Name the subagents", [])
            run(*agent)
            push(FIRST_BACKLOG, [])
            run(*agent)
            # The agent is killed when Jira has made RT-4's issue and has not answered yet.
            jira.fail("POST .*/issue$", Answer(201, delay=5), is_taken=True)
            push(LAST_BACKLOG, [VERDICT])
            with subprocess.Popen(agent) as process:
                while len(jira.issues) < 3 and process.poll() is None:
                    time.sleep(0.05)
                process.kill()

    issues = {key: issue | {"indexed": 0} for key, issue in jira.issues.items()}
    status = run(*product("bridge", "status"))
    expected = {"origin": ORIGIN, "ids": {it: id_for(it) for it in ORIGINS}, "status": status.splitlines()}
    write(FIXTURES / "hub" / "expected.json", expected | {"jira": issues})
    for path in (HOME / "bridge.sqlite3", journal, f"{journal}.state", *HARNESS.glob("docs/retro/*")):
        shutil.copy(path, FIXTURES / "hub")


def main():
    for folder in (SCRATCH, FIXTURES / "watchdog", FIXTURES / "hub"):
        shutil.rmtree(folder, ignore_errors=True)
    SCRATCH.mkdir()
    os.chdir(SCRATCH)
    os.environ.clear()
    os.environ.update(HOME=str(SCRATCH), CLAUDE_CONFIG_DIR=str(SCRATCH / "claude"), HARNESS_RETRO_HOME=str(HOME))
    os.environ.update(PATH=f"{SCRATCH}/bin:/usr/bin:/bin", TZ="UTC", LANG="C.UTF-8", PYTHONDONTWRITEBYTECODE="1")
    make_watchdog()
    make_hub()
    shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()
