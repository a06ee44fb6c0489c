import os
import random
import sqlite3
from contextlib import closing

import pytest

from tests.support.world import edit, write

DAY = 86400


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"\xff\0"),
        lambda path: path.write_text("[]"),
        lambda path: path.write_text("[" * 100_000),
        lambda path: edit(path, '"at": ', '"at": NaN, "was": '),
        lambda path: edit(path, '"pid": ', '"pid": -'),
        lambda path: (path.unlink(), path.mkdir()),
        lambda path: (path.unlink(), os.mkfifo(path)),
    ],
)
def test_a_damaged_heartbeat_is_one_error_of_that_session(dog, damage):
    dog.beat("bad", "PreToolUse")
    dog.fail("good")
    damage(dog.places.of("bad", "beat"))
    assert (dog.ticks(3), dog.actions("bad"), dog.states()["bad"]) == (["good"], ["error"], "damaged")
    assert "bad.beat is damaged" in dog.cli("status").ok().out


def test_no_change_of_a_byte_ends_a_cycle(dog):
    dog.hit_limit("s", 60)
    dog.ticks(1)
    dog.hit_limit("s", 60)
    chance, paths = random.Random(5), [dog.places.of("s", ending) for ending in ("beat", "run", "backoff")]
    sound = {path: path.read_bytes() for path in paths}
    for _ in range(300):
        data = bytearray(sound[path := chance.choice(paths)])
        data[chance.randrange(len(data))] = chance.choice(b'09e-."{\\\0')
        path.write_bytes(data)
        assert dog.watchdog().rehearse().decisions[0].seen.session == "s"
        path.write_bytes(sound[path])


def test_a_backoff_that_can_be_neither_read_nor_written(dog):
    dog.fail("bad")
    dog.fail("good")
    dog.backoff("bad").mkdir()
    assert (dog.ticks(3), set(dog.actions("bad"))) == (["bad", "good"], {"error", "redelegation"})


@pytest.mark.parametrize("folder", ["{work}/gone", "", ".", "/a\0b"])
def test_a_folder_that_is_gone(dog, folder):
    dog.fail("bad", cwd=folder.format(work=dog.folder))
    dog.fail("good")
    assert (dog.ticks(3), dog.actions("bad")) == (["good"], ["error"])
    assert dog.alerts() == ["[Watchdog] 🔄 redelegated 1: good / ⚠️ stalled 1: bad"]


def test_a_damaged_run_file_does_not_free_a_running_session(dog):
    dog.fail("s")
    dog.ticks(1)
    write(dog.places.of("s", "run"), "{")
    assert (dog.ticks(3), dog.actions("s")) == ([], ["redelegation", "error"])


@pytest.mark.parametrize("whole", [True, False])
def test_a_damaged_history_is_set_aside_and_no_backoff_is_lost(dog, whole):
    dog.fail("s")
    dog.tick()
    dog.fail("s")
    dog.ticks(1)
    if whole:
        write(dog.places.database, "x" * 5000)
    else:
        with closing(sqlite3.connect(dog.places.database)) as sql, sql:
            sql.execute("update memos set memo = '{'")
    dog.cli("status").refused("damaged")
    assert "set aside" in dog.cli("tick").ok().err
    assert (dog.ticks(13), dog.ticks(2), len(list(dog.places.top.glob("*.damaged-1")))) == ([], ["s"], 1)


def test_a_newer_version_is_refused_and_left_alone(dog):
    path = write(dog.places.of("s", "beat"), {"schema": 2})
    os.utime(path, (1, 1))
    dog.ticks(2)
    assert path.exists()
    assert "version 2 and this release reads up to version 1" in dog.history()[0]["detail"]
    with closing(sqlite3.connect(dog.places.database)) as sql:
        sql.execute("pragma user_version = 2")
    for command in ("tick", "status"):
        dog.cli(command).refused(dog.places.database, "version 2", "version 1")


def test_old_state_is_pruned(dog):
    dog.fail("old")
    dog.tick()
    dog.beat("old", "Stop")
    dog.end_run("old", 0)
    dog.beat("open", "Stop", pid=dog.process().pid)
    dog.hit_limit("held", 20 * DAY)
    write(dog.places.of("damaged", "beat"), "{")
    write(dog.places.of("stray", "log"), "")
    for days, sessions in [(13, {"old", "open", "held", "damaged", "stray"}), (2, {"open", "held"})]:
        dog.wait(days * DAY)
        dog.ticks(3)
        assert {path.stem for path in dog.places.sessions.glob("[!.]*")} == sessions
    with closing(sqlite3.connect(dog.places.database)) as sql:
        assert sorted(sql.execute("select session from memos")) == [("held",), ("open",)]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"dispatch": []}, "must begin with a program"),
        ({"dispatch": ["{folder}/run.sh"]}, "must begin with a program"),
        ({"dispatch": "claude -p"}, "must be a list"),
        ({"folders": ["a\0"]}, "NUL"),
        ({"max_attempts": 0}, "1 or more"),
        ({"stall_after": "30m"}, "whole number"),
        ({"telegram": {"api": "http://telegram.example"}}, "https://"),
        ({"telegram": {"token": "x"}}, "unknown setting"),
    ],
)
def test_a_faulty_setting(dog, setting, words):
    dog.set(**setting)
    dog.cli("tick").refused(dog.places.home / "settings.yaml", words)


def test_settings_as_people_save_them_and_never_a_harnesss(dog):
    dog.world.settings("not: [valid")
    (dog.places.home.parent / "link").symlink_to(dog.folder)
    text = f"\ufeffharness: {dog.world.harness}\r\nwatchdog:  \r\n\r\n  folders:\r\n    - ~/link/  \r\n"
    write(dog.places.home / "settings.yaml", text)
    dog.fail("s")
    dog.cli("tick").ok()
    assert dog.started == ["s"]
