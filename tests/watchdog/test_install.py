import json
import os
import plistlib
import shutil
import sys
from pathlib import Path

import pytest

from harness_retro.watchdog.events import EVENTS
from tests.support.schedulers import Scheduler
from tests.support.watched import TOKEN, stand_in
from tests.support.world import process, write

GUARD = {"matcher": "Bash", "hooks": [{"type": "command", "command": "guard.sh"}]}
THEIRS = {"env": {"ИМЯ": "private"}, "hooks": {"PreToolUse": [GUARD], "New": 7}, "permissions": {"deny": ["Read"]}}
TIMER = "harness-retro-watchdog.timer"


@pytest.fixture(autouse=True)
def calls(real_dog):
    return {it.program: it.calls for it in map(Scheduler, ("linux", "darwin"))}


@pytest.fixture
def settings(world):
    return write(world.claude / "settings.json", json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n")


def units():
    return sorted(Path.home().glob(".config/systemd/user/*"))


def test_install_keeps_all_else_and_uninstall_gives_the_file_back(real_dog, settings, calls):
    before = settings.read_bytes()
    real_dog.cli("install").ok()
    after = json.loads(settings.read_text())
    assert [event for event in EVENTS if "beat.py" not in after["hooks"][event][-1]["hooks"][0]["command"]] == []
    assert (after["hooks"]["PreToolUse"][0], after | {"hooks": THEIRS["hooks"]}) == (GUARD, THEIRS)
    assert calls["systemctl"].read_text().count(f"--user daemon-reload\n--user enable --now {TIMER}\n") == 1
    assert "already" in real_dog.cli("install").ok().out
    assert (json.loads(settings.read_text()), len(units())) == (after, 2)
    assert "Would remove" in real_dog.cli("uninstall", "--dry-run").ok().out
    assert (json.loads(settings.read_text()), len(units())) == (after, 2)
    real_dog.cli("uninstall").ok()
    assert (settings.read_bytes(), units()) == (before, [])
    assert calls["systemctl"].read_text().splitlines()[-4:] == [
        f"--user {call}" for call in (f"stop {TIMER}", f"disable {TIMER}", f"is-active {TIMER}", "daemon-reload")
    ]


def test_the_hook_of_an_earlier_install_is_replaced(real_dog, settings):
    old = {"type": "command", "command": "/old/python /old/harness_retro/watchdog/beat.py /old"}
    write(settings, {"hooks": {"Stop": [{"hooks": [old, *GUARD["hooks"]]}]}})
    real_dog.cli("install").ok()
    theirs, ours = json.loads(settings.read_text())["hooks"]["Stop"]
    assert (theirs, sys.executable in ours["hooks"][0]["command"]) == ({"hooks": GUARD["hooks"]}, True)


@pytest.mark.parametrize("text", [None, "", '\ufeff\r\n{"model": "x"}  \r\n'])
def test_a_named_file_that_is_absent_empty_or_saved_on_windows_behind_a_link(real_dog, text):
    link, target = real_dog.folder / "link.json", real_dog.folder / "dotfiles" / "settings.json"
    link.symlink_to(target)
    if text is not None:
        write(target, text)
    real_dog.cli("install", "--settings", link).ok()
    assert (link.is_symlink(), len(json.loads(target.read_text())["hooks"])) == (True, len(EVENTS))
    real_dog.cli("uninstall", "--settings", link).ok()
    assert json.loads(target.read_text()) == ({"model": "x"} if text else {})


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "// mine\n{}", "[]", '{"hooks": []}', '{"hooks": {"Stop": [{"hooks": 1}]}}']
)
def test_a_file_that_cannot_be_understood_is_left_alone(real_dog, settings, text):
    write(settings, text)
    real_dog.cli("install").refused(settings)
    assert (settings.read_text(), units()) == (text, [])


def test_a_dry_run_shows_the_hooks_and_the_units_and_changes_nothing(real_dog, settings, calls):
    shown = real_dog.cli("install", "--dry-run").ok().out
    assert (json.loads(settings.read_text()), units(), calls["systemctl"].read_text()) == (THEIRS, [], "")
    assert (real_dog.places.top.exists(), "private" in shown) == (False, False)
    real_dog.cli("install").ok()
    command = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert all(text in shown for text in (command, *(unit.read_text() for unit in units())))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units_and_the_token_is_not_in_them(real_dog, monkeypatch):
    def verify():
        command = ["systemd-analyze", "--user", "--man=no", "verify", *units()]
        return process(command, env=os.environ | {"XDG_RUNTIME_DIR": str(real_dog.folder)})

    monkeypatch.setenv("HARNESS_RETRO_HOME", str(real_dog.folder / '100%z "мой" $HOME'))
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", TOKEN)
    real_dog.cli("install").ok()
    service, timer = units()
    assert "watchdog" not in verify().ok().err
    assert "OnUnitActiveSec=120\nAccuracySec=1\n" in timer.read_text()
    assert TOKEN not in service.read_text()
    write(service, service.read_text().replace("%%", "%"))
    assert "watchdog" in verify().err


def test_where_there_is_no_timer_the_hooks_are_still_installed(real_dog, settings):
    stand_in("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    said = real_dog.cli("install").ok().err
    assert ("connect to bus" in said, "watchdog run" in said, units()) == (True, True, [])
    assert "beat.py" in settings.read_text()
    Scheduler("linux").on("enable", "exit 1")
    real_dog.cli("install").refused("did not start", "watchdog run")


def test_the_launchd_job_runs_a_cycle_with_the_files_variables(real_dog, calls, telegram, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    real_dog.cli("install").ok()
    [path] = Path.home().glob("Library/LaunchAgents/*")
    job = plistlib.loads(path.read_bytes())
    assert (job["StartInterval"], job["AbandonProcessGroup"], TOKEN in path.read_text()) == (120, True, False)
    assert f"bootstrap gui/{os.getuid()} {path}\n" in calls["launchctl"].read_text()
    assert real_dog.places.variables.stat().st_mode & 0o077 == 0
    write(real_dog.places.variables, f"TELEGRAM_BOT_TOKEN={TOKEN}\r\n")
    real_dog.fail("s", "billing_error")
    process(job["ProgramArguments"], env=job["EnvironmentVariables"] | {"HOME": str(Path.home())}).ok()
    assert telegram.delivered == ["[Watchdog] 🚨 escalated 1: s"]
    real_dog.cli("uninstall").ok()
    assert (path.exists(), Scheduler("darwin").has_no_timer) == (False, True)
