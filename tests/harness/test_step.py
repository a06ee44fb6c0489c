import sys

import pytest

from harness_retro.core.files import read_record
from harness_retro.harness.contents import Harness
from tests.support.world import process, section, write


def test_the_step_is_a_target_and_hands_on_its_record(world):
    world.session().prompt("Hello")
    write(world.harness / "CLAUDE.md", "Ours")
    write(world.claude / "CLAUDE.md", "Mine")
    assert "2 documents, 0 hooks" in world.doit("harness", harness=world.harness).ok().line("harness")
    assert [it.lines for it in read_record(world.work / "contents.json", Harness).documents] == [["Mine"], ["Ours"]]


@pytest.mark.parametrize(
    ("language", "words"), [("en", "Broken files of the harness"), ("ru", "Повреждённые файлы обвязки")]
)
def test_files_that_were_not_read_are_named_in_the_draft_and_the_report(world, language, words):
    world.session().prompt("Hello")
    write(world.harness / "CLAUDE.md", "@docs/gone.md")
    write(world.harness / ".mcp.json", '{\n"a": 1,\n}')
    world.run("--lang", language).ok()
    for text in (world.draft.read_text(), (world.work / "report.html").read_text()):
        assert [it for it in (words, ".mcp.json:2", "a trailing comma", "docs/gone.md") if it not in text] == []


def test_a_mended_file_leaves_the_draft(world):
    world.session().prompt("Hello")
    write(world.harness / ".mcp.json", "{")
    world.run().ok()
    assert ".mcp.json" in section(world.draft.read_text(), "What was not measured")
    write(world.harness / ".mcp.json", "{}")
    world.run().ok()
    assert ".mcp.json" not in world.draft.read_text()


def test_an_unchanged_harness_does_not_load_the_reader(world):
    world.session().prompt("Hello")
    write(world.harness / "CLAUDE.md", "Ours")
    command = world.doit_command("harness")
    traced = [sys.executable, "-X", "importtime", *command[1:]]
    assert ["harness.reading" in process(traced).ok().err for _ in range(2)] == [True, False]
