"""Kills, a full disk, two runs at once, and a damaged or newer store."""

import contextlib
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.busy import fill
from tests.support.world import ALLOW, NAME, SINCE, append, process, rows

ARCHIVE = [sys.executable, "-m", "harness_retro", "archive"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Owner:
    """Has a finished retro with labels and an edited draft, and one session that only the store remembers."""

    def __init__(self, world):
        self.world, self.chance, self.serial = world, random.Random(4), 0
        fill(world, self.chance)
        world.settings("store: {workers: 2}")
        assert world.doit("retro").code == 4
        self.export = world.fixtures / "hook-blocks-2026-11-01.jsonl"
        self.labels = world.label(*[ALLOW] * len(rows(self.export)))
        world.run().ok()
        append(world.draft, "\nMy own paragraph.\n")
        self.before = self.export.read_bytes(), self.labels.read_bytes()
        self.deleted = world.session("s0").path
        self.deleted.rename(world.root / "deleted.jsonl")

    def work(self):
        for _ in range(3):
            self.serial += 1
            session = self.world.session(f"new{self.serial}")
            for _ in range(100):
                session.prompt(f"no {self.chance.random()}")

    def check(self):
        world = self.world
        world.run().ok()
        assert (self.export.read_bytes(), self.labels.read_bytes()) == self.before
        assert world.draft.read_text().count("My own paragraph.") == 1
        assert not list(world.store.parent.glob("*damaged*"))
        shutil.copy(world.root / "deleted.jsonl", self.deleted)
        (expected, _), kept = world.from_an_empty_store(), world.kept()
        assert kept["sources"] == expected["sources"] | {"stored_only": 1}
        only_kept = dict.fromkeys(["false_blocks", "repeats"])
        assert kept["metrics"] | only_kept == expected["metrics"] | only_kept


def test_a_run_killed_at_any_moment_harms_nothing(world):
    owner = Owner(world)
    owner.work()
    started = time.monotonic()
    world.doit("retro").ok()
    whole_run, endings = time.monotonic() - started, []
    for _ in range(int(os.environ.get("SEEDS", 8))):
        owner.work()
        run = subprocess.Popen(world.doit_command("retro"), **QUIET)
        time.sleep(whole_run * owner.chance.uniform(0.2, 1))
        run.kill()
        endings.append(run.wait())
    assert -signal.SIGKILL in endings
    owner.check()


def test_the_workers_of_a_killed_run_end_too(world):
    for name in "ab":
        session = world.session(name)
        session.prompt("one")
        append(session.path, b"[1]\n" * 300_000)
    world.settings("store: {workers: 2}")
    run = psutil.Popen(world.doit_command("slice"), **QUIET)
    workers = []
    while len(workers) < 2 and run.poll() is None:
        with contextlib.suppress(psutil.Error):
            workers = [child for child in run.children() if child.cmdline() == run.cmdline()]
    run.kill()
    run.wait()
    assert len(workers) == 2
    # They hold the store's lock, so this waits for them.
    process([*ARCHIVE, "--status"]).ok()
    for worker in workers:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert worker.open_files() == []


def test_a_full_disk_is_named_and_harms_nothing(world):
    owner, failures = Owner(world), []
    owner.work()
    # A limit on the size of files fails a write as a full disk does. Each one stops the run at another write.
    for size in (0, 1000, 20_000, world.store.stat().st_size):
        failures.append(with_room_for(size, world.doit_command("retro")))
    for result in failures:
        result.refused("free space")
    owner.check()


def with_room_for(size, command):
    return process(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


@pytest.mark.parametrize("program", ["harness-retro", "doit"])
def test_a_disk_too_full_for_doits_own_state(world, program):
    world.session().prompt("one")
    own = [sys.executable, "-m", "harness_retro", "run", world.project, "--since", SINCE, "--name", NAME]
    command, state = world.doit_command("retro") if program == "doit" else own, world.work / "doit.sqlite3"
    # It cannot be made; then it cannot be saved after steps that succeeded, and after one that failed.
    with_room_for(100, command).refused(state, "free space")
    world.run().ok()
    expected = world.kept_files()
    with contextlib.closing(sqlite3.connect(state)) as database, database:
        database.execute("delete from doit where task_id != 'slice'")
    with_room_for(8000, command).refused(state, "free space")
    (world.work / "events.jsonl").unlink()
    with_room_for(100, command).refused("free space")
    world.run().ok()
    assert world.kept_files() == expected


def test_runs_at_once_share_the_store(world):
    owner = Owner(world)
    owner.work()
    elsewhere = world.doit_command("metrics", harness=world.root / "another")
    commands = [world.doit_command("retro"), world.doit_command("retro"), elsewhere, ARCHIVE, ARCHIVE]
    runs = [subprocess.Popen(command, **QUIET) for command in commands]
    assert [run.wait() for run in runs] == [0] * 5
    owner.check()


def flip_a_byte_of_notes(data):
    place = data.index(b"unique words")
    return data[:place] + b"U" + data[place + 1 :]


@pytest.mark.parametrize(
    ("damage", "remembered"),
    [
        (lambda data: b"not a database" * 500, 0),
        (lambda data: data[:3000], 0),
        (lambda data: data.replace(b"transcripts", b"transcriptz"), 0),
        (lambda data: data[:-4096], 1),
        (flip_a_byte_of_notes, 1),
    ],
)
def test_a_damaged_store_is_set_aside_and_what_is_whole_in_it_is_saved(world, damage, remembered):
    gone, session = world.session("gone"), world.session()
    gone.prompt("one")
    world.metrics()
    gone.path.unlink()
    session.prompt("unique words " * 1000)
    session.call("Read", {}, result="x" * 10**6)
    world.metrics()
    for number in (1, 2):
        world.store.write_bytes(damaged := damage(world.store.read_bytes()))
        result = world.doit("retro", name=f"2026-11-0{number}").ok()
        aside = world.store.with_name(f"events.sqlite3.damaged-{number}")
        assert f"set aside as {aside}" in result.err
        assert aside.read_bytes() == damaged
        assert world.metrics()["prompts"] == 1 + remembered


def test_no_damage_ends_in_a_traceback_or_a_wrong_count(world):
    chance = random.Random(5)
    fill(world, chance)
    expected, sound = world.document(), world.store.read_bytes()
    for _ in range(int(os.environ.get("SEEDS", 40))):
        # The header's version is left alone: a higher one is refused, which is another test's.
        place = max(64, chance.randrange(0, len(sound), 4096) + chance.randrange(chance.choice([30, 4088])))
        world.store.write_bytes(sound[:place] + chance.randbytes(8) + sound[place + 8 :])
        assert world.document() == expected, place


def test_a_newer_store_is_refused_and_left_as_it_is(world):
    world.session().prompt("one")
    world.metrics()
    with contextlib.closing(sqlite3.connect(world.store)) as database:
        database.execute("pragma user_version = 7")
    before = world.store.read_bytes()
    for result in (world.run(), world.cli("archive"), world.cli("archive", "--forget", "/p/repo")):
        result.refused(world.store, "version 7", "version 2")
    assert world.store.read_bytes() == before
