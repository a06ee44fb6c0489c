"""The commands as real processes, in a Python that lacks what the one of macOS or Windows lacks."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.altered_python import IN_A_SPAWNED_WORKER, SPAWNING, altered
from tests.support.replay_rig import Rig
from tests.support.repository import Repository
from tests.support.world import ALLOW, NAME, SINCE, git, process, write

NOTING_WORKERS = f"""
if {IN_A_SPAWNED_WORKER}:
    open(os.path.join(os.environ["HOME"], f"worker-{{os.getpid()}}"), "wb").close()
"""
MACOS = """
for name in "sched_getaffinity pipe2 posix_fadvise posix_fallocate fdatasync getxattr O_TMPFILE O_PATH".split():
    vars(os).pop(name, None)
"""
WINDOWS = """
# These have a way of their own on Windows, which they would not take here. So they keep a whole `os`.
import asyncio, platformdirs, psutil, shutil, types
from filelock import FileLock
for name, module in list(sys.modules.items()):
    if name.startswith(("asyncio", "filelock", "platformdirs", "psutil", "shutil")) and "os" in vars(module):
        module.os = types.SimpleNamespace(**vars(os))
for name in "fcntl pwd grp resource termios tty pty syslog readline".split():
    sys.modules[name] = None
for name in '''pread pwrite fork forkpty register_at_fork killpg setsid setpgid getpgid getuid geteuid getgid uname nice
        mkfifo statvfs chown fchown lockf sync sysconf getloadavg wait O_NONBLOCK O_DIRECTORY O_NOFOLLOW'''.split():
    delattr(os, name)
for name in "SIGKILL SIGHUP SIGPIPE SIGALRM SIGCHLD SIGQUIT SIGUSR1 alarm setitimer pthread_sigmask".split():
    delattr(signal, name)

def symlink(*_, **__):
    raise PermissionError(1, "A required privilege is not held by the client")
os.symlink = shutil.os.symlink = symlink

# A file that is opened with no encoding would get the system's code page.
import warnings
warnings.filterwarnings("ignore", category=EncodingWarning)
warnings.filterwarnings("error", category=EncodingWarning, module="harness_retro")
"""


def on(system):
    if system == "linux":
        return dict(os.environ)
    if system == "windows":
        variables = {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
        return altered(SPAWNING, NOTING_WORKERS, MACOS, WINDOWS) | variables
    # Its temporary folder lies behind a link.
    if not (link := Path.home() / "var").exists():
        link.symlink_to(os.environ["TMPDIR"])
    return altered(SPAWNING, NOTING_WORKERS, MACOS) | {"TMPDIR": str(link)}


def command(system, *words):
    return process([sys.executable, "-m", "harness_retro", *map(str, words)], env=on(system), encoding="utf-8")


def a_week_of_work(world):
    """Returns the id of a call."""
    repository = Repository(world.root / "repo")
    repository.merge(repository.branch("done"))
    world.project = str(world.root / "repo")
    for name in ("s1", "s2", "s3"):
        session = world.session(name)
        # Longer than the samples by which the store knows a file again.
        session.prompt("нет, не так. " * 3000)
        call = session.call("Bash", {"command": "pytest --параллельно"}, "Exit code 4\nошибка", is_error=True)
    write(session.path.with_name("array.jsonl"), '[\n{"type": "user"}\n]')
    write(world.store.with_name("settings.yaml"), "rules: {store: {workers: 2}}")
    return call


@pytest.mark.parametrize("system", ["macos", "windows"])
def test_the_commands_give_the_same_results(world, system):
    call = a_week_of_work(world)

    def results(system):
        commands = [
            ["--help"],
            ["init"],
            ["archive"],
            ["run", world.project, "--since", SINCE, "--name", NAME, "--lang", "ru", "--fetch"],
            ["projects"],
            ["search", world.project, "--calls", "Bash(pytest *)"],
            ["show", call],
        ]
        said = [command(system, *words).ok() for words in commands]
        by_doit = process(world.doit_command("retro", lang="ru", fetch="yes"), env=on(system), encoding="utf-8").ok()
        assert "slice" not in by_doit.ran
        kept = world.kept_files()
        for folder in (".retro", ".claude", "docs", "tests"):
            shutil.rmtree(world.harness / folder, ignore_errors=True)
        world.store.unlink()
        return said, kept

    expected = results("linux")
    assert "параллельно" in expected[0][-1].out
    assert results(system) == expected
    assert list(Path.home().glob("worker-*"))


def demo_on(system):
    """What it printed, and the metrics of each retro."""
    out = command(system, "demo").ok().out
    folder = re.search(r"are in (.+)", out)[1]
    files = sorted(Path(folder).glob("harness/docs/retro/*.metrics.json"))
    return out.replace(folder, ""), [json.loads(file.read_text().replace(folder, ""))["metrics"] for file in files]


def test_the_demo_differs_only_in_that_windows_replays_no_hook():
    expected, (out, metrics) = demo_on("linux"), demo_on("windows")
    assert demo_on("macos") == expected
    assert "0 failed, 4 left out; hooks are not replayed on Windows" in out
    assert "Applied RT-" in out
    assert metrics[0] == expected[1][0]
    assert [name for name, value in expected[1][1].items() if metrics[1][name] != value] == ["false_blocks"]
    assert [metrics[1]["false_blocks"][it] for it in ("false", "fixed", "unacknowledged")] == [2, None, None]


def test_windows_starts_no_hook_and_takes_none_for_broken(world):
    rig = Rig(world)
    git(world.harness, "init")
    rig.hook(f"touch {world.root}/started")
    world.blocks(1)
    world.label(ALLOW)
    command("windows", "run", world.project, "--since", SINCE, "--name", NAME).ok()
    assert "`unreplayable`: hooks are not replayed on Windows" in world.draft.read_text()
    [row] = json.loads(command("windows", "try", world.project, "--json").ok().out)["not_judged"]
    assert "hooks are not replayed on Windows" in row["message"]
    assert not (world.root / "started").exists()


@pytest.mark.parametrize(
    "words",
    [
        "watchdog install",
        "watchdog status",
        "watchdog tick",
        "watchdog beat",
        "serve",
        "bridge agent run",
        "hooks test",
    ],
)
def test_a_command_that_needs_unix_says_so(words):
    command("windows", *words.split()).refused("does not work on Windows", "WSL")


def test_the_rest_of_the_bridge_works_on_windows(tmp_path):
    assert "No agent" in command("windows", "bridge", "status").ok().out
    command("windows", "bridge", "bundle", "--out", tmp_path / "agent.pyz").ok()
