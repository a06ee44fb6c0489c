"""A kept file of a later release is refused with both versions named, whatever shape it has, and is left alone."""

import pytest

from tests.support.world import ALLOW, NAME, SINCE, write

JSON = '{"schema": 2, "shape": "new"}\n'
STAMP = "<!-- retro-draft schema=2 by=harness-retro/2.0 -->\n<!-- retro:of-a-new-kind -->\n"
CORPUS, EXPORT = "docs/retro/fixtures/hook-corpus.jsonl", f"docs/retro/fixtures/hook-blocks-{SINCE}.jsonl"
LABELS = f"docs/retro/fixtures/hook-labels-{SINCE}.json"
FILES = {
    ".claude/harness-retro.yaml": "shape: new\nschema: 2\n",
    f"docs/retro/{NAME}.md": STAMP,
    "docs/retro/2026-10-11.md": STAMP,
    f"docs/retro/{NAME}.metrics.json": JSON,
    "docs/retro/2026-10-11.metrics.json": JSON,
    f"docs/retro/fixtures/correction-labels-{NAME}.json": JSON,
    "docs/retro/fixtures/hook-blocks-2026-10-11.jsonl": JSON,
    LABELS: JSON,
    EXPORT: JSON,
    CORPUS: JSON,
}


@pytest.fixture
def retro(world):
    world.blocks(1)
    world.label(ALLOW)
    world.run().ok()


@pytest.mark.parametrize("name", FILES)
def test_by_a_retro(world, retro, name):
    path = write(world.harness / name, FILES[name])
    before = world.kept_files()
    world.run().refused(path, "version 2", "version 1")
    assert world.kept_files() == before


@pytest.mark.parametrize("command", ["build", "test"])
@pytest.mark.parametrize("name", [LABELS, EXPORT, CORPUS])
def test_by_the_hook_commands(world, retro, name, command):
    path = write(world.harness / name, JSON)
    world.cli("hooks", command).refused(path, "version 2", "version 1")
    assert path.read_text() == JSON


def test_a_corpus_that_is_merely_damaged_is_built_again(world, retro):
    sound = (world.harness / CORPUS).read_text()
    path = write(world.harness / CORPUS, f"<<<<<<< HEAD\n{sound}")
    world.cli("hooks", "build").ok()
    assert path.read_text() == sound
