"""Ctrl-C at chosen moments of real processes. As at a terminal, it strikes the whole process group."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.altered_python import IN_A_SPAWNED_WORKER, SPAWNING, altered
from tests.support.replay_rig import Rig
from tests.support.world import ALLOW, NAME, SINCE, git, process, write

CTRL_C = "os.killpg(0, signal.SIGINT)"
AGAIN_WHILE_IT_CLEARS_UP = f"sys.addaudithook(lambda event, _: {CTRL_C} if event == 'shutil.rmtree' else None)"


def at(function, event="call", after="<module>", file=""):
    """Presses it when the main thread enters or leaves the function, once one of the product's has been entered."""
    return f"""
def watch(frame, event, _, armed=[]):
    code = frame.f_code
    if code.co_qualname == {after!r} and "steps/harness_retro" in code.co_filename:
        armed.append(True)
    if code.co_qualname == {function!r} and armed and event == {event!r} and {file!r} in code.co_filename:
        sys.setprofile(None)
        if os.getpgrp() == os.getpid():
            {CTRL_C}
sys.setprofile(watch)
"""


@pytest.fixture
def rig(world):
    """Sessions for two workers, and a labelled block of a hook that is not committed yet."""
    rig = Rig(world)
    git(world.harness, "init")
    rig.hook("exit 0")
    world.blocks(1)
    world.session("s2").prompt("two")
    world.label(ALLOW)
    write(world.store.with_name("settings.yaml"), "rules: {store: {workers: 2}}")
    return rig


def command_of(world, program):
    own = [sys.executable, "-m", "harness_retro"]
    return {
        "run": [*own, "run", world.project, "--since", SINCE, "--name", NAME],
        "doit": world.doit_command("retro"),
        "doit -n": world.doit_command("-n", "2", "retro"),
        "try": [*own, "try", world.project],
        "metrics": [*own, "metrics", world.project, "--since", SINCE],
        "archive": [*own, "archive"],
        "demo": [*own, "demo"],
        "doit demo": world.doit_command("demo", project=None, since=None, name=None),
    }[program]


def assert_it_ends_cleanly(world, program, *codes):
    result = process(command_of(world, program), env=altered(*codes), start_new_session=True)
    assert result.code == 130, result
    assert "Traceback" not in result.err, result.err
    assert "Exception" not in result.err, result.err
    assert os.listdir(os.environ["TMPDIR"]) == []
    assert list(Path.home().glob(".cache/harness-retro/*")) == []
    assert list(world.harness.rglob("*.partial")) == []


MOMENTS = {
    "our first import": at("<module>", file="core/interrupts.py"),
    "a library's import": at("<module>", file="msgspec"),
    # Python 3.11 turns what is raised there into a RuntimeError.
    "a class is made": at("cached_property.__set_name__", after="ending_quietly"),
    # Python drops what is raised there.
    "a finalizer": at("_get_module_lock.<locals>.cb", after="ending_quietly"),
    "before the first step": at("Reporter.initialize"),
    "between two steps": at("Reporter.add_success"),
    "a file is written": at("Path.replace", after="_action.<locals>.action"),
    "a worker is started": at("BaseProcess.start", "return"),
    "a sandbox's folder is made": at("mkdtemp", "return", after="replay"),
    "a sandbox's folder is removed": at("rmtree", after="replay"),
    "twice": at("Future.result", after="replay") + AGAIN_WHILE_IT_CLEARS_UP,
    "the state is saved": at("Stamps.encode"),
}


@pytest.mark.parametrize("program", ["run", "doit"])
@pytest.mark.parametrize("moment", MOMENTS)
def test_a_retro(world, rig, program, moment):
    assert_it_ends_cleanly(world, program, MOMENTS[moment])
    world.run().ok()
    assert world.draft.exists()


@pytest.mark.parametrize("program", ["run", "doit", "archive"])
def test_while_a_spawned_worker_starts(world, rig, program):
    assert_it_ends_cleanly(world, program, SPAWNING, f"if {IN_A_SPAWNED_WORKER}: {CTRL_C}")


@pytest.mark.parametrize("program", ["run", "doit", "doit -n", "try"])
def test_while_a_hook_runs_it_is_ended_too(world, rig, program):
    noting = f"if os.getpgrp() == os.getpid(): print(os.getpid(), file=open('{world.root}/group', 'w'), flush=True)"
    rig.hook(f"echo $$ > {world.root}/hook; kill -INT -$(cat {world.root}/group); exec sleep 200")
    assert_it_ends_cleanly(world, program, noting)
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int((world.root / "hook").read_text())).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("program", "function"),
    [
        ("try", "setup_at"),
        ("metrics", "Reporter.add_success"),
        ("demo", "start_shop"),
        ("demo", "Reporter.add_success"),
        ("doit demo", "start_shop"),
    ],
)
def test_a_command_with_a_temporary_folder(world, rig, program, function):
    assert_it_ends_cleanly(world, program, at(function, "return"))


def test_a_background_job_goes_on_ignoring_it(world, rig):
    ignoring = altered("signal.signal(signal.SIGINT, signal.SIG_IGN)", at("Reporter.add_success"))
    process(command_of(world, "run"), env=ignoring, start_new_session=True).ok()
