"""Seeded damage to real-looking lines. Python's own `json` says which are bad."""

import io
import json
import os
import random

import msgspec

from harness_retro.transcripts.claude import lenient
from harness_retro.transcripts.claude.lines import NoRecord, read_lines
from harness_retro.transcripts.claude.records import Record
from tests.support.busy import act
from tests.support.world import append

SPLINTERS = [
    *(bytes([byte]) for byte in b'"\\{}[],:\x00\x01\t\r \xff\xc3-+.0e'),
    *(
        b"\\ud83d",
        b"\\udcb2",
        b"\\u00",
        b"\\x",
        b"\xed\xa0\x80",
        b"\xef\xbb\xbf",
        b"null",
        b"NaN",
        b"1e999",
        b"01",
        b"1.",
    ),
    *(b"9" * 30, b'"uuid": 1,', b'"timestamp": "0001-01-01T00:00:00+05:00",', b'"timestamp": "9999-12-31T23:59:60Z",'),
]


def damaged_lines(world, count):
    chance, source = random.Random(6), world.session(folder="-source")
    for _ in range(100):
        act(source, chance, "нет é😀")
    lines = source.path.read_bytes().splitlines()
    for _ in range(count):
        line = chance.choice(lines)
        for _ in range(chance.randrange(1, 3)):
            edges = [place + 1 for place, byte in enumerate(line) if byte in b" {,"] or [0]
            place = chance.choice([chance.randint(0, len(line)), chance.choice(edges)])
            line = line[:place] + chance.choice([b"", *SPLINTERS]) + line[place + chance.choice([0, 0, 0, 1, 5]) :]
        yield line + b"\n"


def is_bad(line):
    try:
        json.loads(line.decode("utf-8-sig", "surrogatepass"))
    except ValueError:
        return bool(line.removeprefix(b"\xef\xbb\xbf").strip())
    return False


def test_a_line_is_bad_exactly_when_json_refuses_it_and_both_decoders_agree(world):
    verdicts = set()
    for line in damaged_lines(world, int(os.environ.get("SEEDS", 6000))):
        ((size, record),) = read_lines(io.BytesIO(line), len(line))
        assert (size, record is NoRecord.BROKEN) == (len(line), is_bad(line)), line
        if isinstance(record, Record) and b'"timestamp": "2026' in line and line.count(b"timestamp") == 1:
            quick, slow = (msgspec.json.encode(it.message) for it in (record, lenient.decode(line, Record)))
            assert json.loads(quick) == json.loads(slow), line
        verdicts.add(type(record))
    assert verdicts == {Record, NoRecord}


def test_a_retro_gets_through_any_such_lines(world):
    session, lines = world.session(), list(damaged_lines(world, 4000))
    session.prompt("go")
    append(session.path, b"".join(lines))
    world.settings("block_marker: no hook says this")
    world.run(since="1900-01-01").ok()
    assert world.kept()["sources"]["bad_lines"] == sum(map(is_bad, lines))
