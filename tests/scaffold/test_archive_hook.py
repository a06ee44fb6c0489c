import json
import os
import sys

import pytest

from tests.support.world import process, write

BYE = {"type": "command", "command": "bye.sh"}
THEIRS = {"env": {"ИМЯ": "private"}, "hooks": {"SessionEnd": [{"hooks": [BYE]}], "New": 7}, "model": "x"}


@pytest.fixture
def settings(world):
    return write(world.claude / "settings.json", json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n")


def handlers(path):
    groups = json.loads(path.read_bytes()).get("hooks", {}).get("SessionEnd", [])
    return [handler for group in groups for handler in group["hooks"]]


def with_commands(path, *commands, **more):
    hooks = [{"type": "command", "command": command, **more} for command in commands]
    return write(path, {"hooks": {"SessionEnd": [{"hooks": hooks}]}}).read_bytes()


def test_the_hook_archives_with_no_path_and_whatever_the_repository_holds(world, settings, monkeypatch):
    (world.root / "my tool's").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(world.root / "my tool's" / "bin" / "python"))
    monkeypatch.setenv("HARNESS_RETRO_HOME", str(world.root / "my store"))
    world.session().prompt("one")
    write(world.harness / "yaml.py", "raise SystemExit(9)")
    world.cli("archive", "--install").ok()
    ours, theirs = handlers(settings)
    assert (ours["timeout"], theirs) == (60, BYE)
    environment = {name: os.environ[name] for name in ("HOME", "CLAUDE_CONFIG_DIR")} | {"PATH": "/none"}
    process(["/bin/sh", "-c", ours["command"]], env=environment, input='{"reason": "clear"}').ok()
    assert "1 session of 1 project" in world.cli("archive", "--status").ok().out


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(THEIRS).encode(),
        json.dumps(THEIRS, indent=2, ensure_ascii=False).encode(),
        b"\xef\xbb\xbf" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode() + b"\r\n",
        b'{\n  "permissions": {"allow": ["Read",   "Edit"]},\n\n  "n": 1.50\n}\n',
        b"{}\n",
    ],
)
def test_installing_twice_changes_nothing_and_uninstalling_gives_every_byte_back(world, settings, saved):
    target = write(world.root / "dotfiles" / "settings.json", "")
    target.write_bytes(saved)
    target.chmod(0o600)
    settings.unlink()
    settings.symlink_to(target)
    assert "Added" in world.cli("archive", "--install").ok().out
    installed = target.read_bytes()
    assert sum("archive" in it["command"] for it in handlers(target)) == 1
    assert installed.count(b"\r\n") == (installed.count(b"\n") if b"\r" in saved else 0)
    assert ("already" in world.cli("archive", "--install").ok().out, target.read_bytes()) == (True, installed)
    world.cli("archive", "--uninstall").ok()
    assert (target.read_bytes(), settings.is_symlink(), target.stat().st_mode & 0o777) == (saved, True, 0o600)
    assert "has no archive hook" in world.cli("archive", "--uninstall").ok().out


@pytest.mark.parametrize("text", [None, "", " \n"])
def test_a_file_that_is_absent_or_empty(world, text):
    path = world.claude / "settings.json"
    world.cli("archive", "--uninstall").ok()
    assert not world.claude.exists()
    if text is not None:
        write(path, text)
    world.cli("archive", "--install").ok()
    assert len(handlers(path)) == 1


@pytest.mark.parametrize("flag", ["--install", "--uninstall"])
@pytest.mark.parametrize("text", ['{"a": 1,}', "// mine\n{}", "[]", '{"hooks": {"SessionEnd": [{"hooks": 1}]}}'])
def test_a_file_that_cannot_be_understood_is_left_alone(world, settings, text, flag):
    write(settings, text)
    world.cli("archive", flag).refused(settings)
    assert settings.read_text() == text


def test_a_dry_run_shows_the_change_and_no_variable_and_writes_nothing(world, settings):
    before = write(settings, THEIRS).read_bytes()
    shown = world.cli("archive", "--install", "--dry-run").ok().out
    assert (settings.read_bytes(), world.store.parent.exists(), "private" in shown) == (before, False, False)
    world.cli("archive", "--install").ok()
    installed, command = settings.read_bytes(), handlers(settings)[-1]["command"]
    assert command in shown
    assert command in world.cli("archive", "--uninstall", "--dry-run").ok().out
    assert settings.read_bytes() == installed
    world.cli("archive", "--dry-run").refused("--install")


@pytest.mark.parametrize(
    "command",
    [
        "harness-retro archive",
        '"/my tools & more/harness-retro" archive --harness ~/h >/dev/null 2>&1 || true',
        "& 'C:/Program Files/harness-retro.exe' archive",
        "nohup python3 -m harness_retro archive &",
    ],
)
def test_a_hook_written_by_hand_is_kept_gets_its_timeout_and_can_be_removed(world, settings, command):
    before = with_commands(settings, "bye.sh", command, timeout=30)
    assert ("your own" in world.cli("archive", "--install").ok().out, settings.read_bytes()) == (True, before)
    with_commands(settings, "bye.sh", command)
    world.cli("archive", "--install").ok()
    assert handlers(settings) == [BYE, {"type": "command", "command": command, "timeout": 60}]
    world.cli("archive", "--uninstall").ok()
    assert handlers(settings) == [BYE]


def test_a_hook_that_does_more_or_something_else_is_never_removed(world, settings):
    before = with_commands(settings, "backup.sh && harness-retro archive")
    assert ("by hand" in world.cli("archive", "--uninstall").ok().err, settings.read_bytes()) == (True, before)
    before = with_commands(settings, "harness-retro archive --status", "harness-retro archive-all")
    world.cli("archive", "--install").ok()
    assert len(handlers(settings)) == 3
    world.cli("archive", "--uninstall").ok()
    assert settings.read_bytes() == before


def test_the_hooks_of_installations_that_have_moved_become_one(world, settings):
    with_commands(settings, "/old/python -P -m harness_retro archive", "bye.sh", "/older -P -m harness_retro archive")
    assert "Updated" in world.cli("archive", "--install", "--harness", world.harness).ok().out
    [ours] = [it["command"] for it in handlers(settings) if it != BYE]
    assert BYE in handlers(settings)
    assert ours.endswith(f"{sys.executable} -P -m harness_retro archive --harness {world.harness}")


def test_on_windows_the_hook_suits_either_shell(world, settings, monkeypatch):
    def installed(program):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            patch.setattr(sys, "executable", program)
            world.cli("archive", "--install").ok()
        [ours] = [it for it in handlers(settings) if it != BYE]
        return ours["command"], ours.get("args")

    world.cli("archive", "--install").ok()
    assert installed("C:/Ann Lee/python.exe") == ("C:/Ann Lee/python.exe", ["-P", "-m", "harness_retro", "archive"])
    assert installed("C:/ann/python.exe") == ("C:/ann/python.exe -P -m harness_retro archive", None)


def test_it_loads_nothing_of_the_watchdog(world):
    command = [sys.executable, "-X", "importtime", "-m", "harness_retro", "archive", "--install"]
    imports = process(command).ok().err
    assert ("harness_retro.harness.own_hooks" in imports, "harness_retro.watchdog" in imports) == (True, False)


def test_the_flag_chooses_the_client_and_the_setting_does_not(world, settings):
    other = write(world.root / "work" / "settings.json", "{}")
    write(world.store.with_name("settings.yaml"), f"claude_dir: {other.parent}")
    world.cli("archive", "--install").ok()
    assert (len(handlers(settings)), handlers(other)) == (2, [])
    world.cli("archive", "--install", "--claude-dir", other.parent).ok()
    assert len(handlers(other)) == 1
    world.cli("archive", "--install", "--claude-dir", "typo").refused("typo", "does not exist")


def test_hooks_that_are_turned_off_are_named(world, settings):
    write(settings, {"disableAllHooks": True})
    assert "disableAllHooks" in world.cli("archive", "--install").ok().err
