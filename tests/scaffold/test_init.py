import os
import re

import pytest
import yaml

from harness_retro.engine.graph import load_graph
from harness_retro.scaffold.install import HTML, JINJA, stamped
from tests.support.replay_rig import Rig
from tests.support.repository import Repository, snapshot
from tests.support.world import append, edit, process, write

SKILL, TEMPLATE = ".claude/skills/harness-retro/SKILL.md", ".claude/skills/harness-retro/template.md"
SETTINGS, SCRIPT = ".claude/harness-retro.yaml", "tests/run.sh"


def test_a_second_run_changes_nothing_and_an_edit_is_kept(world):
    assert world.cli("init").ok().out.count("created") == 4
    before = snapshot(world.harness)
    assert world.cli("init").ok().out.count("up to date") == 4
    assert snapshot(world.harness) == before
    edit(world.harness / SKILL, "## Rules", "## Our rules")
    append(world.harness / TEMPLATE, "Ours\n")
    edit(world.harness / SETTINGS, "# lang: en", "lang: ru")
    edit(world.harness / SCRIPT, "\nharness-retro", "\n# harness-retro")
    before = snapshot(world.harness)
    assert world.cli("init").ok().out.count("kept as yours") == 3
    assert snapshot(world.harness) == before


def test_an_earlier_releases_copy_is_neither_used_nor_kept(world):
    template = write(world.harness / TEMPLATE, stamped("An old template\n", JINJA))
    world.session().prompt("one")
    world.run().ok()
    plain = world.draft.read_text()
    assert "## Findings" in plain
    assert re.search(f"updated +{TEMPLATE}", world.cli("init").ok().out)
    edit(template, "{{ headings.title }}", "Our {{ headings.title }}")
    world.run().ok()
    assert world.draft.read_text().startswith("# Our Retro")
    assert "harness-retro init" not in world.draft.read_text()


def test_an_earlier_releases_skill_is_replaced_unless_it_was_edited(world):
    earlier = stamped("Read the candidates by `score`.\n", HTML)
    skill = write(world.harness / SKILL, earlier)
    assert re.search(f"updated +{SKILL}", world.cli("init").ok().out)
    assert "by `process`" in skill.read_text()
    write(skill, f"Ours first.\n{earlier}")
    assert re.search(f"kept as yours +{SKILL}", world.cli("init").ok().out)
    assert skill.read_text().startswith("Ours first.")


def test_the_commented_settings_are_the_defaults(world):
    world.cli("init").ok()
    lines = (world.harness / SETTINGS).read_text().splitlines()[2:-1]
    uncommented = world.settings("\n".join(line.removeprefix("# ") for line in lines))
    pipeline = load_graph().pipeline

    def compare(shown, defaults):
        for key, value in shown.items():
            if isinstance(value, dict):
                compare(value, defaults[key])
            else:
                assert value == defaults[key]

    compare(
        yaml.safe_load(uncommented.read_text()),
        pipeline.rules | {name: param.default for name, param in pipeline.params.items()},
    )
    world.cli("hooks", "test").ok()


@pytest.mark.parametrize(
    "script",
    [
        None,
        "#!/bin/bash\n# Our tests.\n\nset -euo pipefail\ncd /\necho ours\nexit 0\n",
        "#!/usr/bin/env sh\nexec echo ours",
        "echo ours\n",
    ],
)
def test_run_sh_runs_the_corpus_and_then_the_owners_tests(world, script):
    if script:
        write(world.harness / SCRIPT, script)
    world.cli("init").ok()
    said = process(["bash", str(world.harness / SCRIPT)], cwd="/").ok().out
    assert said.startswith(f"No cases yet in {world.harness}/")
    assert said.endswith("ours\n") == bool(script)
    assert script or os.access(world.harness / SCRIPT, os.X_OK)
    write(world.fixtures / "hook-corpus.jsonl", "broken")
    assert process(["bash", SCRIPT]).code == 3


@pytest.mark.parametrize(
    "rest",
    [b"grep -c 'a\r\nb' /dev/null || echo ours\n", "# Наши тесты\necho ours\n".encode("cp1251")],
    ids=["a stray carriage return", "cp1251"],
)
def test_the_owners_bytes_in_run_sh_stay(world, rest):
    script = write(world.harness / SCRIPT, "#!/bin/sh\nset -eu\n")
    append(script, rest)
    world.cli("init").ok()
    assert script.read_bytes().endswith(b"|| exit\n\n" + rest)
    assert process(["sh", SCRIPT]).ok().out.endswith("ours\n")


def test_a_skill_that_was_saved_in_another_encoding_is_the_owners(world):
    world.cli("init").ok()
    append(world.harness / SKILL, "Пиши по-русски.".encode("cp1251"))
    assert re.search(f"kept as yours +{SKILL}", world.cli("init").ok().out)


def test_files_that_git_ignores_are_pointed_out(world):
    Repository(world.harness)
    assert world.cli("init").ok().err == ""
    write(world.harness / ".gitignore", ".claude/\n")
    assert f"git ignores {SKILL}, {TEMPLATE}, {SETTINGS}," in world.cli("init").ok().err


def test_line_endings_stay_and_another_language_is_left_alone(world):
    script = write(world.harness / SCRIPT, "#!/bin/sh\r\necho ours\r\n")
    world.cli("init").ok()
    assert re.fullmatch(rb"#!/bin/sh\r\n([^\r\n]*\r\n)+echo ours\r\n", script.read_bytes())
    write(script, "#!/usr/bin/env python3\n")
    world.cli("init").refused("no shell script", "harness-retro hooks test")
    assert script.read_text() == "#!/usr/bin/env python3\n"


@pytest.mark.parametrize(
    ("body", "library", "is_emptied"),
    [
        ("echo 'Blocked: no' >&2; exit 2", "echo BLOCKED", True),
        ("echo 'BLOCKED: no' >&2; exit 2", "", False),
        ('. "$(dirname "$0")/library.sh"; exit 2', "echo BLOCKED >&2", False),
    ],
)
def test_the_block_marker_is_emptied_where_no_hook_says_it(world, body, library, is_emptied):
    rig = Rig(world)
    rig.hook(body)
    rig.script(".claude/hooks/library.sh", library)
    world.session().blocked("Bash", {"command": "ls"}, "guard.sh", "Blocked: no")
    assert ("never say BLOCKED" in world.cli("init").ok().out) == is_emptied
    assert world.metrics()["hook_blocks"]["total"] == is_emptied
    assert "updated" not in world.cli("init").ok().out


def test_settings_of_the_owners_own_are_not_given_a_marker_but_a_hint(world):
    Rig(world).hook("exit 2")
    settings = world.settings("lang: ru")
    assert 'add block_marker: ""' in world.cli("init").ok().err
    assert settings.read_text() == "lang: ru"
