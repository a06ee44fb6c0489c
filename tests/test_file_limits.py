"""Past a limit, a file that people write is refused at once, and the message names the limit."""

import json
import os

import pytest

from tests.support.capped import capped
from tests.support.world import ALLOW, NAME, SINCE, write

SETTINGS = ".claude/harness-retro.yaml"
LABELS = f"docs/retro/fixtures/hook-labels-{SINCE}.json"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def run(world):
    return capped("-m", "harness_retro", "run", world.project, "--since", SINCE, "--name", NAME)


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def with_a_hole(path, size):
    os.truncate(write(path, ""), size)
    return path


@pytest.mark.parametrize(
    ("name", "size", "limit"),
    [
        (SETTINGS, 1_000_001, "1 MB"),
        (LABELS, 4 << 30, "16 MB"),
        (f"docs/retro/fixtures/correction-labels-{NAME}.json", 16_000_001, "16 MB"),
        (f"docs/retro/{NAME}.md", 16_000_001, "16 MB"),
        ("docs/retro/2026-10-11.metrics.json", 16_000_001, "16 MB"),
        (f"docs/retro/fixtures/hook-blocks-{SINCE}.jsonl", 256_000_001, "256 MB"),
        ("../repo/.claude/code-paths", 1_000_001, "1 MB"),
    ],
)
def test_a_file_that_is_too_large(world, name, size, limit):
    world.local_project()
    world.blocks(1)
    world.label(ALLOW)
    path = with_a_hole(world.harness / name, size)
    run(world).refused(path.resolve(), f"limit of {limit}")


TOO_MUCH = {
    "deep lists": (SETTINGS, "lang: " + "[" * 400_000 + "]" * 400_000, [":1:", "limit of 50 levels"]),
    "deep blocks": (SETTINGS, "lang:\n" + "- " * 400_000, [":2:", "limit of 50 levels"]),
    "alias bomb": (SETTINGS, BOMB, ["the alias *a", "limit of 1 MB"]),
    "alias of a long text": (
        SETTINGS,
        f"block_marker: &a {'x' * 400_000}\ncode: {{folders: [{'*a, ' * 100_000}]}}",
        [":2:", "limit of 1 MB"],
    ),
    "recursive alias": (SETTINGS, "code: &a\n  folders: [*a]", [":2:", "*a stands inside its own anchor"]),
    "deep pattern": (SETTINGS, f"secrets: {{patterns: ['{'(' * 5000}a{')' * 5000}']}}", ["no regular expression"]),
    "deep JSON": (LABELS, "[" * 1_000_000, ["limit of 50 levels"]),
    "deep label": (LABELS, {"labels": {"x": {**ALLOW, "input": {"a": nested(47)}}}}, ["limit of 50 levels"]),
    "long path": (LABELS, {"labels": {}, "sandbox": {"files": {"a/" * 1_000_000: ""}}}, ["limit of 500 characters"]),
    "long draft": ("docs/retro/2026-10-11.md", "\n" * 10_000_000, ["limit of 100,000 lines"]),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_much_inside_a_file(world, case):
    name, content, words = TOO_MUCH[case]
    world.blocks(1)
    world.label(ALLOW)
    path = write(world.harness / name, content)
    run(world).refused(path, *words)


def test_files_at_their_limits_are_read(world):
    world.blocks(1).prompt("мимо")
    world.label({**ALLOW, "input": {"a": nested(46)}})
    world.settings("reread: {verbs: {own: &words [мимо]}}\ncorrections: {words: {own: *words}}\n".ljust(999_996, "#"))
    run(world).ok()
    metrics = world.kept()["metrics"]
    assert (metrics["corrections"]["candidates"], metrics["false_blocks"]["false"]) == (1, 1)


@pytest.mark.parametrize(
    ("text", "limit"),
    [("x" * 1_000_001, "1 MB"), (f"{'|a' * 250}\n{'|-' * 250}\n" + "a\n" * 250, "20,000 cells")],
    ids=["bytes", "cells"],
)
def test_a_workspace_table_past_a_limit_is_reported_and_stops_nothing(world, text, limit):
    path = write(world.local_project() / "CLAUDE.md", text)
    gap = json.loads(capped("-m", "harness_retro", "leftovers", world.project).ok().out)["unmeasured"][0]
    assert (gap["repo"], gap["reason"]) == (str(path), "unreadable")
    assert f"limit of {limit}" in gap["detail"]
