import json
import os
import stat
from datetime import datetime, timedelta, timezone

import pytest

from harness_retro.bridge.agent import disk, journal
from harness_retro.bridge.agent.errors import FatalError
from harness_retro.bridge.agent.journal import Journal
from tests.support.bridge.agent_rig import DUE, START, FakeClock


def at(hour, minute, *more):
    return datetime(2026, 10, 20, hour, minute, *more, tzinfo=timezone.utc)


def line(time, kind="acked", command_id="c1"):
    return json.dumps({"kind": kind, "command_id": command_id, "at": time}) + "\n"


@pytest.fixture
def opened(tmp_path):
    def opened(content=None):
        if content is not None:
            (tmp_path / "journal").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Journal(tmp_path / "journal", FakeClock())

    return opened


def test_last_at_is_the_latest_time_and_not_the_last(opened):
    times = [f"2026-10-20T{time}:00+00:00" for time in ("10:00", "10:05", "10:04")]
    assert opened("".join(map(line, times))).last_at() == at(10, 5)


def test_last_at_skips_what_is_no_time_or_has_no_zone(opened):
    times = ["2026-10-20T10:00:00+00:00", "soon", "2026-10-20T11:00:00", None, 7, "0001-01-01T00:00+05:00"]
    broken = '{"kind": "started"}\n[1]\n' + "[" * 5000 + '\n{"kind": "acked", "at": "2026-10-20T11:30'
    assert opened("".join(map(line, times)) + broken).last_at() == at(10, 0)


def test_last_at_is_none_without_a_valid_record(opened):
    assert (opened().last_at(), opened("").last_at(), opened(b"\xff\0\0\n").last_at()) == (None, None, None)


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("2026-10-20T10:00:00Z", at(10, 0)),
        ("2026-10-20T10:00:00.5Z", at(10, 0, 0, 500_000)),
        ("2026-10-20T10:00:00.123456789Z", at(10, 0, 0, 123_456)),
        ("2026-10-20T13:00:00+03:00", at(10, 0)),
        ("2026-10-20T06:30:00-0330", at(10, 0)),
        ("2026-10-20 13:00+03", at(10, 0)),
    ],
)
def test_every_spelling_of_a_zone_gives_aware_utc(opened, time, expected):
    found = opened(line(time)).last_at()
    assert (found, found.utcoffset()) == (expected, timedelta(0))


def test_a_journal_that_an_editor_saved_reads_the_same(opened):
    text = "\ufeff" + line("2026-10-20T10:00Z", "claimed").replace("\n", " \r\n\r\n")
    assert (opened(text).unfinished(), opened().last_at()) == (["c1"], at(10, 0))


def test_a_record_after_a_torn_line_is_whole(opened):
    opened(line("2026-10-20T10:00Z") + '{"kind": "clai').append("claimed", "c2")
    assert opened().unfinished() == ["c2"]


def test_a_record_is_never_written_twice(opened):
    opened().append("claimed", "c1")
    opened().append("claimed", "c1")
    assert opened().path.read_text().count("claimed") == 1


def test_a_record_is_synced_with_its_folder_and_private(opened, monkeypatch):
    synced, sync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: (synced.append(os.fstat(descriptor)), sync(descriptor)))
    opened().append("claimed", "c1")
    file, folder = synced
    assert (file.st_size, stat.S_IMODE(file.st_mode)) == (opened().path.stat().st_size, 0o600)
    assert stat.S_ISDIR(folder.st_mode)


def test_a_journal_is_locked_to_one_agent_also_across_compaction(tmp_path):
    with disk.held_alone(tmp_path / "journal"):
        disk.replace(tmp_path / "journal", b"")
        with pytest.raises(FatalError, match="another agent is using"), disk.held_alone(tmp_path / "journal"):
            pass


def test_compaction_keeps_unfinished_work_and_the_pace(opened):
    old, latest, future = (START + timedelta(seconds=seconds) for seconds in (-900, -10, 3600))
    lines = [line(old.isoformat(), "claimed", "open"), line(latest.isoformat(), command_id="latest")]
    lines += [line(old.isoformat(), command_id=f"c{n}") for n in range(journal.COMPACT_AT_RECORDS)]
    opened("".join([*lines, line(future.isoformat(), command_id="ahead")])).compact_if_long()
    assert len(opened().path.read_text().splitlines()) == journal.KEPT_COMMANDS + 2
    assert (opened().unfinished(), opened().last_at(not_after=START)) == (["open"], latest)


def test_the_runner_compacts_as_it_goes(rig, monkeypatch):
    monkeypatch.setattr(journal, "COMPACT_AT_RECORDS", 12)
    monkeypatch.setattr(journal, "KEPT_COMMANDS", 1)
    rig.jira.add()
    for _ in range(5):
        rig.hub.add("ensure_fields", DUE, pause=1)
    rig.run()
    assert {record["command_id"] for record in rig.records()} == {"c5"}
    rig.do("ensure_fields", DUE, pause=30)
    assert rig.clock.waits == [1, 1, 1, 1, 30]


@pytest.mark.parametrize("suffix", ["", ".state"])
def test_a_newer_version_is_refused_and_kept(rig, suffix):
    path = rig.journal.with_name(rig.journal.name + suffix)
    path.write_text('{"schema": 2}\n')
    with pytest.raises(FatalError, match="version 2 and this agent reads up to version 1"):
        rig.run()
    assert path.read_text() == '{"schema": 2}\n'


def test_a_damaged_state_is_named(rig):
    disk.beside(rig.journal, "state").write_text("{")
    with pytest.raises(FatalError, match=r"journal\.jsonl\.state is damaged; delete it"):
        rig.run()
