import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.world import CHECKOUT, process, write

COMMAND = [sys.executable, "-m", "harness_retro"]
COMMANDS = ["init", "run", "publish", "metrics", "leftovers", "hooks", "demo", "archive", "projects", "search", "show"]
COMMANDS += [f"hooks {command}" for command in ("export", "label", "build", "test")] + ["corrections label"]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples_and_the_manual_has_every_flag(world, command):
    text = world.cli(*command.split(), "--help").ok().out
    assert f"examples:\n  harness-retro {command}" in text
    manual = "".join(page.read_text() for page in (CHECKOUT / "docs").glob("*.md"))
    assert f"harness-retro {command}" in manual
    assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in manual] == []


def test_version(world):
    assert re.fullmatch(r"harness-retro \d+\.\d+\.\d+\n", world.cli("--version").ok().out)


def test_the_callers_own_doit_configuration_is_not_read(world):
    world.session().prompt("one")
    write(world.harness / "pyproject.toml", '[tool.doit]\nloader = "missing"\n')
    write(world.harness / "dodo.py", "raise SystemExit(9)")
    assert world.run("--step", "metrics").ok().ran == ["discover", "slice", "checks", "check_counts", "metrics"]


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(world):
    world.session().prompt("one")
    command = [*COMMAND, "metrics", world.project]
    assert process(command).ok().err == ""
    ours, theirs = pty.openpty()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    drawn = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"Reading transcripts" in drawn


def test_a_run_with_nothing_to_do_loads_no_heavy_library(world):
    world.session().prompt("one")
    world.run().ok()
    command = world.doit_command("retro")
    imports = process([command[0], "-X", "importtime", *command[1:]]).ok().err
    assert " harness_retro.engine.staleness" in imports
    assert [name for name in ("jinja2", "rich", "tree_sitter") if f" {name}\n" in imports] == []


@pytest.mark.parametrize(
    ("command", "heading"),
    [
        ([*COMMAND, "demo"], "## Findings"),
        ([sys.executable, "-m", "doit", "-f", str(CHECKOUT / "dodo.py"), "demo", "lang=ru"], "## Находки"),
    ],
)
def test_the_demo_goes_through_the_stop_to_a_draft_and_touches_nothing_else(world, command, heading):
    write(Path(os.environ["HARNESS_RETRO_HOME"], "settings.yaml"), "block_marker: NEVER")
    result = process(command).ok()
    assert "Waiting for labels on 6 hook blocks" in result.err
    draft = Path(re.findall(r"^\w+: (/.*\.md)$", result.out, re.MULTILINE)[-1])
    assert draft.is_relative_to(os.environ["TMPDIR"])
    assert all(part in draft.read_text() for part in (heading, "### RT-7 ", "### RT-8 ", "--token <redacted>"))
    assert "6 cases: 5 as expected, 1 known to differ, 0 failed" in result.out
    assert "`git push origin --delete feat/7-discounts`" in draft.read_text()
    verdicts = json.loads(draft.with_suffix(".metrics.json").read_text())["verdicts"]
    assert {verdict["watch"].split(".")[3].partition("/")[0]: verdict["verdict"] for verdict in verdicts} == {
        "repeated-request": "improved",
        "failing-call": "improved",
        "slow-hook": "improved",
        "repeated-correction": "no-clear-change",
        "unloaded": "improved",
        "broken": "improved",
    }
    loop = ("+  no-pip:", "8 newly blocked", "guard\n   BLOCKED by the check no-pip")
    assert re.search(".*".join(map(re.escape, loop)), result.out, re.DOTALL)
    assert re.search(r"no-pip: \d+\s?% \(8 .* -> 0\s?% ", result.out)
    first = draft.with_name("2026-10-11.md").read_text()
    assert all(part in first for part in ("`uv run pytest -q -n auto`", "`CLAUDE.md:5`", "never pip", "`@AGENTS.md`"))
    numbers = {rule: it for it, rule in re.findall(r"^### (RT-\d+) .*key: ([\w-]+)", draft.read_text(), re.MULTILINE)}
    assert set(numbers) == {
        *("corrections", "false-blocks", "leftovers"),
        *("stale-instruction", "refused-work", "destructive-call", "start-context"),
    }
    assert f"| `allow` | `block` | {numbers['false-blocks']} |" in draft.read_text()
    assert "`docs/tax-rates.md:1`" in draft.read_text()
    assert "two of them fail" in process(["sh", "-c", result.out.splitlines()[-1]]).ok().out
    assert "gift-cards" not in draft.read_text()
    assert (os.listdir(world.harness), world.claude.exists()) == ([], False)


def test_a_reader_that_goes_away_does_not_stop_the_run(world):
    world.session().prompt("one")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(world.doit_command("retro"), stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr, world.draft.exists()) == (0, b"", True)
