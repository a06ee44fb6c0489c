"""Real processes on a disk that really fills up: a tiny one, which only the process under test sees."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.replay_rig import Rig
from tests.support.world import ALLOW, NAME, SINCE, git, process, write

OWN = [sys.executable, "-m", "harness_retro"]
PRIVATELY = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
# It keeps what the folder held, and prints what is there afterwards.
SCRIPT = """
set -e; folder=$1 size=$2; shift 2; copy=$(mktemp -d -p "$HOME"); cp -a "$folder/." "$copy"
mount -t tmpfs -o "size=${size}k" tiny "$folder"; cp -a "$copy/." "$folder"
code=0; "$@" >/dev/null || code=$?
ls -A "$folder"; exit $code
"""


@pytest.fixture(autouse=True)
def needs_a_private_mount(tmp_path):
    if sys.platform != "linux" or process([*PRIVATELY, f"mount -t tmpfs tiny {tmp_path}"]).code:
        pytest.skip("this system lets no process mount a disk of its own")


@pytest.fixture(autouse=True)
def rig(world):
    rig = Rig(world)
    git(world.harness, "init")
    rig.hook("exit 0")
    world.blocks(3).prompt("no, not like that")
    world.label(ALLOW, ALLOW, ALLOW)
    return rig


def with_room(kilobytes, folder, command):
    folder.mkdir(parents=True, exist_ok=True)
    return process([*PRIVATELY, SCRIPT, "sh", str(folder), str(kilobytes), *command])


def assert_it_is_named(folder, result):
    assert result.code == 3, result.err
    assert "Traceback" not in result.err
    last = result.err.splitlines()[-1]
    assert last.startswith(str(folder)), result.err
    assert "free space" in last


def retro(world):
    return [*OWN, "run", world.project, "--since", SINCE, "--name", NAME]


@pytest.mark.parametrize(
    ("place", "kilobytes"), [("kept", 4), ("kept", 16), ("working", 8), ("working", 48), ("store", 8), ("store", 48)]
)
def test_a_retros_files(world, place, kilobytes):
    folder = {"kept": world.retros, "working": world.harness / ".retro", "store": world.store.parent}[place]
    assert_it_is_named(folder, with_room(kilobytes, folder, retro(world)))


@pytest.mark.parametrize("kilobytes", [4, 24, 100])
@pytest.mark.parametrize("program", ["doit", "try"])
def test_a_sandbox_that_does_not_fit_is_no_fault_of_the_hook(world, program, kilobytes):
    folder = Path.home() / ".cache" / "harness-retro"
    command = world.doit_command("retro") if program == "doit" else [*OWN, "try", world.project]
    result = with_room(kilobytes, folder, command)
    assert_it_is_named(folder, result)
    assert result.out == ""
    assert "3 as expected" in world.run().ok().out


def test_a_hook_that_fails_for_lack_of_room(world, rig):
    rig.hook("head -c 9000000 /dev/zero > big 2>/dev/null || exit 1")
    folder = Path.home() / ".cache" / "harness-retro"
    assert_it_is_named(folder, with_room(4000, folder, [*OWN, "try", world.project]))


@pytest.mark.parametrize(
    ("program", "kilobytes"), [("metrics", 4), ("try", 8), ("demo", 64), ("demo", 800), ("doit demo", 800)]
)
def test_the_temporary_folder(world, program, kilobytes):
    git(world.harness, "add", "--all")
    git(world.harness, "commit", "--message", "The hook")
    command = {
        "metrics": [*OWN, "metrics", world.project, "--since", SINCE],
        "try": [*OWN, "try", world.project],
        "demo": [*OWN, "demo"],
        "doit demo": world.doit_command("demo", project=None, since=None, name=None),
    }[program]
    result = with_room(kilobytes, folder := Path(os.environ["TMPDIR"]), command)
    assert_it_is_named(folder, result)
    assert result.out == ""


def test_a_file_that_was_asked_for(world):
    write(world.root / "out" / "other", "fills it")
    command = [*OWN, "metrics", world.project, "--out", str(world.root / "out" / "metrics.json")]
    assert_it_is_named(world.root / "out" / "metrics.json", with_room(4, world.root / "out", command))


@pytest.mark.parametrize("program", ["run", "doit", "metrics"])
def test_standard_output(world, program):
    commands = {"run": retro(world), "doit": world.doit_command("retro"), "metrics": [*OWN, "metrics", world.project]}
    with open("/dev/full", "wb") as full:
        done = subprocess.run(commands[program], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1), done.stderr
    assert done.stderr.startswith("standard output: No space left on device")
