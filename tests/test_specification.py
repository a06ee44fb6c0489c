"""The clauses of the retro's specification that cut across packages, or that no package's own tests state."""

import json
import re

import pytest

from tests.support.repository import Repository
from tests.support.world import ALLOW, BLOCK, NAME, SINCE, process, rows, section, write


def test_a_session_is_placed_by_its_first_record_that_has_a_cwd(world):
    for name, cwd in (("ours", "/p/repo/sub"), ("theirs", "/p/repo-tools")):
        session = world.session(name, cwd=cwd, folder="-p-repo")
        write(session.path, json.dumps({"type": "summary", "summary": "no cwd"}) + "\n")
        session.prompt(name)
    document = world.document()
    assert (document["sources"]["sessions"], document["metrics"]["prompts"]) == (1, 1)


def test_a_subagents_tokens_calls_and_classifier_denials_join_its_session(world):
    session = world.session()
    session.reply("delegating", context=1000, output=7)
    helper = session.subagent("a")
    helper.reply("working", context=5000, output=30)
    assert world.metrics()["tokens"] == {"input": 8, "output": 37, "cache_read": 5392, "cache_write": 600}
    helper.refused_by_classifier("Edit", {}, "[Self-Modification]")
    document = world.document()
    assert document["metrics"]["classifier_denials"] == {"total": 1, "by_reason": {"Self-Modification": 1}}
    assert (document["metrics"]["tool_calls"]["by_tool"], document["sources"]["sessions"]) == ({"Edit": 1}, 1)
    assert document["metrics"]["start_context"] == {"median": 1000, "min": 1000, "max": 1000}


def test_the_last_retro_may_have_a_suffix_and_a_session_before_it_is_not_counted(world):
    write(world.retros / "2026-10-11-harness.md", "# Retro\n")
    world.session("before", "2026-10-10T23:58").prompt("one")
    world.session("within", "2026-10-11T00:00").prompt("two")
    document = world.document(since=None)
    assert (document["period"]["since"], document["sources"]["sessions"]) == ("2026-10-11", 1)


def test_each_compaction_counts_and_its_summary_is_no_prompt(world):
    session = world.session()
    session.compaction()
    session.compaction()
    metrics = world.metrics()
    assert (metrics["compactions"], metrics["prompts"]) == (2, 0)


@pytest.mark.parametrize("command", ["grep x", "rg x", "find", "cat", "sed -n 1p", "head"])
def test_each_named_program_reads_code_only_under_the_code_paths(world, command):
    world.local_project(code_paths="hooks/\nlib/\n")
    session = world.session()
    for folder in ("hooks", "lib", "src", "docs"):
        session.call("Bash", {"command": f"{command} {folder}/a.py"})
    assert world.metrics()["codegraph"]["code_reads"] == 2


@pytest.mark.parametrize("verb", ["перечитай", "прочитай", "сверься", "вспомни", "освежи"])
def test_each_named_verb_asks_to_reread_only_beside_a_named_object(world, verb):
    session = world.session()
    for subject in ("память", "контекст", "CLAUDE.md", "лог"):
        session.prompt(f"{verb} {subject}")
    assert world.metrics()["reread_prompts"] == 3


def test_a_marked_prompt_an_interruption_and_a_denial_are_the_candidates(world):
    session = world.session()
    session.prompt("добавь тест")
    session.call("Bash", {"command": "make"})
    session.interruption()
    session.reply("Готово.")
    session.denied("Write", {"file_path": "/p/repo/a.py"})
    session.reply("Запустите сами.")
    session.prompt("сделай сам")
    assert [(candidate["kind"], candidate["last_action"]) for candidate in world.candidates()] == [
        ("interruption", "Bash: make"),
        ("denial", "Write: /p/repo/a.py"),
        ("prompt", "Write: /p/repo/a.py"),
    ]


def test_leftovers_are_json_with_totals_by_kind(world):
    repository = Repository(world.local_project())
    repository.merge(repository.branch("feat/6-x"))
    repository.merge(repository.branch("feat/7-y", push=False))
    found = json.loads(world.cli("leftovers", world.project).ok().out)
    assert [{"kind", "repo", "item", "hint"} <= leftover.keys() for leftover in found["leftovers"]] == [True] * 3
    assert {kind: count for kind, count in found["totals"].items() if count} == {"local-branch": 2, "remote-branch": 1}


def test_three_labels_and_a_skip_make_a_segment_and_run_sh_is_green(world):
    write(world.harness / "guard.sh", "#!/bin/sh\nif grep -q 'git log -3'; then exit 2; fi\n").chmod(0o755)
    hook = {"type": "command", "command": "$CLAUDE_PROJECT_DIR/guard.sh"}
    write(
        world.harness / ".claude" / "settings.json", {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}
    )
    world.cli("init").ok()
    world.blocks(4)
    world.cli("hooks", "export", world.project, "--since", SINCE).ok()
    assert world.cli("hooks", "build").code == 4
    world.label(ALLOW, ALLOW, BLOCK, {"skip": "depends on the network"})
    world.cli("hooks", "build").ok()
    assert [case["segment"] for case in rows(world.fixtures / "hook-corpus.jsonl")] == [SINCE] * 3
    assert "3 as expected" in process(["bash", "tests/run.sh"]).ok().out


def test_the_drafts_numbers_are_the_table_that_metrics_prints(world):
    world.session("old", "2026-10-20T10:00").prompt("one")
    world.run("--until", "2026-10-31", since="2026-10-11", name=SINCE).ok()
    world.session().reply("two")
    world.run().ok()
    now, previous = (world.retros / f"{name}.metrics.json" for name in (NAME, SINCE))
    table = world.cli("metrics", "--from", now, "--markdown", "--prev", previous).ok().out
    assert "| Owner's prompts | 0 | 1 | -1" in table
    rows, numbers = table.strip().splitlines(), section(world.draft.read_text(), "Numbers")
    silent = [row for row in rows if re.search(r"\| (0|0%|0 B|\$0\.00|—) \| (0|0%|0 B|\$0\.00|—) \| (0|—) \|$", row)]
    assert "\n".join(row for row in rows if row not in silent) in numbers
    folded = re.search(r"\*\*Zero:\*\* (.*)\. \*\*Not measured:\*\* (.*)\.\n", numbers)
    assert sorted("; ".join(folded.groups()).split("; ")) == sorted(row.split(" | ")[0][2:] for row in silent)
