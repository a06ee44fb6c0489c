import json
import os
import random
import tracemalloc

import pytest

from tests.support.world import ALLOW, append, rows, section


def test_a_broken_line_is_counted_and_the_rest_is_read(world):
    session = world.session()
    session.prompt("one")
    append(session.path, "this is not JSON\n")
    session.prompt("two")
    document = world.document()
    assert (document["schema"], document["project"], document["metrics"]["prompts"]) == (1, "/p/repo", 2)
    assert (document["sources"]["bad_lines"], document["sources"]["bytes"]) == (1, session.path.stat().st_size)


@pytest.mark.parametrize(
    ("line", "bad"),
    [
        (b'{"a": 1}{"b": 2}\n', 1),
        (b'{"a": "\xff"}\n', 1),
        (b'{"type": "user", "mess\n', 1),
        (b"[" * 100_000 + b"\n", 1),
        (b"not even the start of a record", 1),
        (b'{"type": "user", "mess', 0),
        (b'{"a": NaN, "b": 1e999}\n', 0),
        (b'\xef\xbb\xbf{"a": 1}\r\n', 0),
        (b" \r\n", 0),
        (b"[1]\n42\nnull\n", 0),
        (b'{"type": "invented-next-year"}\n', 0),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_which_lines_are_bad(world, line, bad):
    session = world.session()
    session.prompt("one")
    append(session.path, line)
    assert world.document()["sources"]["bad_lines"] == bad


def test_half_an_emoji_neither_loses_the_record_nor_breaks_the_output(world):
    session = world.session()
    session.prompt("no \ud83d cut")
    session.blocked("Bash", {"command": "echo \udcb2", "n": 10**30}, "guard.sh", "BLOCKED")
    assert world.candidates()[0]["text"] == "no ? cut"
    assert world.run().code == 4


def test_an_unreadable_file_is_named_and_the_run_goes_on(world):
    session = world.session()
    session.prompt("one")
    session.path.with_name("dangling.jsonl").symlink_to("nowhere")
    session.path.with_name("folder.jsonl").mkdir()
    session.path.with_name("binary.jsonl").write_bytes(b"\xff\xd8\xff\n")
    os.mkfifo(session.path.with_name("pipe.jsonl"))
    result = world.run().ok()
    for name in ("dangling.jsonl", "folder.jsonl", "binary.jsonl"):
        assert name in result.err
        assert name in section(world.draft.read_text(), "What was not measured")
    assert world.kept()["metrics"]["prompts"] == 1


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


def test_no_field_of_an_unexpected_type_crashes_a_retro(world):
    session = world.session()
    session.prompt("no")
    session.typed_skill("role", "dev")
    session.call("Skill", {"skill": "role", "args": "dev"})
    session.call("Agent", {"model": "opus"})
    session.call("Read", {"file_path": "src/a"})
    session.blocked("Bash", {"command": "cat src/a"}, "guard.sh", "BLOCKED")
    session.denied("Bash", {"command": "ls"}, "not so")
    session.compaction()
    session.record("attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "no"})
    session.record("progress", data={"type": "agent_progress", "message": rows(session.path)[2]})
    odd = [None, True, -1, 1.5, 10**30, "", "x", [], [None, [1]], {}, {"type": {}}, json.loads("[" * 300 + "]" * 300)]
    chance, template = random.Random(5), session.path.read_text()
    for copy in range(300):
        records = [json.loads(line) for line in template.replace('"toolu_', f'"{copy}').splitlines()]
        for record in records:
            record["uuid"] += str(copy)
            holder, key = chance.choice(list(places(record)))
            holder[key] = chance.choice(odd)
            append(session.path, json.dumps(record) + "\n")

    assert world.run().code == 4
    world.label(*[ALLOW] * len(rows(world.fixtures / "hook-blocks-2026-11-01.jsonl")))
    world.run().ok()
    assert world.kept()["sources"]["bad_lines"] == 0
    assert world.kept()["metrics"]["prompts"] > 200


def test_a_file_is_streamed_and_never_loaded_whole(world):
    session = world.session()
    session.prompt("warm up the imports")
    world.metrics()
    for _ in range(300):
        session.call("Write", {"file_path": "a", "content": "x" * 50_000}, result="y" * 50_000)
    tracemalloc.start()
    calls = world.metrics()["tool_calls"]["total"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert calls == 300
    assert peak < session.path.stat().st_size / 5
