"""`status` tells when the hook is failing."""

import json
import os
import shutil
import sys

import pytest

from harness_retro.watchdog import beat, client_hooks
from tests.support.schedulers import Scheduler
from tests.support.watched import stand_in
from tests.support.world import edit, fake_hex, process, write


@pytest.fixture
def settings(real_dog):
    Scheduler("linux")
    real_dog.cli("install").ok()
    real_dog.cli("tick").ok()
    return real_dog.world.claude / "settings.json"


def warnings(dog):
    return "\n".join(line for line in dog.cli("status").ok().out.splitlines() if line.startswith("Warning: "))


def run_hook(dog, given):
    process(client_hooks.hook_command(dog.places), shell=True, input=given).ok()


def change(path, function):
    settings = json.loads(path.read_text())
    function(settings)
    write(path, settings)


def test_a_sound_hook_gets_no_warning_and_its_trial_leaves_nothing(real_dog, settings):
    assert (warnings(real_dog), list(real_dog.places.sessions.iterdir())) == ("", [])
    write(settings, "\ufeff" + settings.read_text().replace("\n", "\r\n"))
    assert warnings(real_dog) == ""


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: edit_all(path, sys.executable, "/gone/python"), "is failing, since /gone/python is gone"),
        (lambda path: edit_all(path, beat.__file__, "/gone" + beat.__file__), "beat.py is gone"),
        (lambda path: edit_all(path, "/sessions", "/other"), "/other, where this watchdog does not look"),
        (lambda path: change(path, lambda it: it.update(disableAllHooks=True)), "disableAllHooks"),
        (lambda path: change(path, lambda it: it["hooks"].pop("Stop")), "no heartbeat hook for Stop,"),
        (lambda path: path.unlink(), "has no heartbeat hook, so"),
        (lambda path: write(path, "{"), "cannot be checked"),
    ],
)
def test_a_hook_that_cannot_run_is_named_with_its_cause(real_dog, settings, damage, words):
    real_dog.beat("s", "Stop")
    damage(settings)
    assert words in warnings(real_dog)


def edit_all(path, old, new):
    write(path, path.read_text().replace(old, new))


def test_a_program_that_the_settings_name_is_never_run(real_dog, settings):
    calls = stand_in("python", "")
    edit_all(settings, sys.executable, str(calls.with_name("python")))
    assert ("another Python" in warnings(real_dog), calls.read_text()) == (True, "")


@pytest.mark.parametrize(
    ("module", "old", "new", "cause"),
    [
        ("heartbeat", "import json\n", "import json_of_an_older_python\n", "ModuleNotFoundError"),
        ("failures", "import re\n", "re = None\n", "AttributeError"),
        ("beat", "import os\n", "import os,\n", "SyntaxError"),
    ],
)
def test_a_hook_that_this_python_cannot_run_is_found_by_trying_it(real_dog, monkeypatch, module, old, new, cause):
    copy = real_dog.world.root / "library" / "harness_retro" / "watchdog"
    shutil.copytree(os.path.dirname(beat.__file__), copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(beat, "__file__", str(copy / "beat.py"))
    Scheduler("linux")
    real_dog.cli("install").ok()
    assert "hook" not in warnings(real_dog)
    edit(copy / f"{module}.py", old, new)
    assert f"The heartbeat hook is failing ({cause}" in warnings(real_dog)


def test_a_folder_that_takes_no_file(real_dog, settings):
    real_dog.places.sessions.rmdir()
    write(real_dog.places.sessions, "")
    assert "is failing (File exists)" in warnings(real_dog)


def test_a_failure_is_remembered_for_a_day_without_the_events_text(real_dog, settings):
    run_hook(real_dog, f'{{"prompt": "{fake_hex()}')
    assert "(JSONDecodeError), and no heartbeat has come since" in warnings(real_dog)
    note = beat.fault_file(str(real_dog.places.sessions))
    assert (os.stat(note).st_mode & 0o077, fake_hex() in warnings(real_dog)) == (0, False)
    run_hook(real_dog, json.dumps({"session_id": "s", "hook_event_name": "Stop"}))
    assert "has worked since" in warnings(real_dog)
    os.utime(note, (1, 1))
    assert warnings(real_dog) == ""


def test_it_checks_the_settings_file_that_got_the_hooks(real_dog):
    Scheduler("linux")
    assert "has no heartbeat hook" in warnings(real_dog)
    real_dog.cli("install", "--settings", other := real_dog.folder / "settings.json").ok()
    assert "hook" not in warnings(real_dog)
    write(other, {})
    assert f"{other} has no heartbeat hook" in warnings(real_dog)


def test_uninstall_leaves_no_warning_of_what_it_removed(real_dog, settings):
    for command in ("install", "uninstall"):
        real_dog.cli(command, "--settings", real_dog.folder / "settings.json").ok()
    assert warnings(real_dog) == ""
    real_dog.cli("install").ok()
    real_dog.cli("uninstall").ok()
    real_dog.set(folders=[])
    real_dog.stop_time().wait(3600)
    assert warnings(real_dog) == ""


def test_heartbeats_show_that_an_earlier_release_put_the_hooks_elsewhere(real_dog):
    real_dog.beat("s", "Stop")
    assert "hook" not in warnings(real_dog)


def test_a_timer_that_has_stopped(dog):
    dog.tick()
    dog.wait(300)
    assert "timer" not in warnings(dog)
    dog.wait(3600)
    assert "The timer has stopped: the last cycle ran 65 min ago" in warnings(dog)


def test_a_watchdog_that_was_never_set_up_says_how_and_raises_no_alarm(dog):
    dog.set(folders=[])
    assert (warnings(dog), "harness-retro watchdog install" in dog.cli("status").ok().out) == ("", True)
