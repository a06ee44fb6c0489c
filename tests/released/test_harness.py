"""A harness that release 0.1.0 wrote opens whole, and its retro ends as it did there. make_harness.py made it."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from harness_retro.transcripts.claude.writer import TranscriptWriter
from tests.released.harness_story import FIRST, PROJECT, SECOND, write_month
from tests.support.world import folded, like, write

FIXTURE = Path(__file__).parent / "v1" / "harness"
MADE_IN = "/tmp/harness-retro-v1-harness/claude"


@pytest.fixture(autouse=True)
def stopped(world):
    """The first retro is done and edited, and the second waits for labels."""
    world.project = PROJECT
    with tarfile.open(FIXTURE / "stopped.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = write(world.harness / member.name, "")
            content = archive.extractfile(member).read()
            is_text = path.suffix != ".sqlite3"
            path.write_bytes(content.replace(MADE_IN.encode(), bytes(world.claude)) if is_text else content)
    for month in ("10", "11"):
        write_month(TranscriptWriter, world.claude, month)


def released(world, name):
    return (FIXTURE / name).read_text(encoding="utf-8").replace(MADE_IN, str(world.claude))


def without_sessions(text):
    """The release named an example by its session. Now it is named by its own id."""
    return re.sub(r"(?m)^(- [\d-]+ [\d:]+)(?:, session `\S+`| \(`\S+`\))", r"\1", text)


def released_lines(text, draft):
    """Without the rows that say nothing, if today's draft names them in its folded line."""
    named = "|".join(re.escape(it) for title in ("Zero", "Not measured") for it in folded(draft.read_text(), title))
    is_folded = re.compile(rf"\| ({named}) \| (0|0%|0 B|—) \| (0|0%|0 B|—) \| (0|—) \|").fullmatch
    return [line for line in without_sessions(text).splitlines() if not is_folded(line)]


def lines_of_the_release(draft):
    """Without what it did not have: the opening, some metrics' rows, the folded line, the costs and the patches."""
    later = ("Tool errors", "Denials by permission", "Hook runs", "Seconds in hooks", "Cost at list", "↳ `claude-")
    text = re.sub(r" \*\*Cost:\*\* .*", "", without_sessions(draft.read_text()))
    text = re.sub(r"(?s)\*\*To mend first\*\*.*\*\*What was read\*\*\n\n", "", text)
    text = re.sub(r"\n\n\*\*Zero:\*\* .*", "", text)
    text = re.sub(r"(?s)\n\n\*\*Patch:\*\*.*?(?=\n<!-- /retro:RT)| It has a patch: [^\n]*", "", text)
    return [line for line in text.splitlines() if not line.removeprefix("| ").startswith(later)]


def test_the_stopped_retro_goes_on_to_the_draft_metrics_and_corpus_that_the_release_gave(world):
    world.session("late", start="2026-11-07T10:00").blocked("Bash", {}, "guard.sh", "BLOCKED: after the stop")
    stop = world.run(since=None, name=None)
    assert (stop.code, "3 hook blocks" in stop.err, "held as they were" in stop.line("discover")) == (4, True, True)
    shutil.copy(FIXTURE / f"hook-labels-{FIRST}.json", world.fixtures)
    world.run(since=None, name=None).ok()
    assert (world.fixtures / "hook-corpus.jsonl").read_text() == released(world, "hook-corpus.jsonl")

    # Some metrics are counted in a new way since, so they are not compared.
    then = json.loads(released(world, f"{SECOND}.metrics.json"))
    kept = like(world.kept(), then)
    recounted = {key for key, it in kept.pop("counting").items() if it != then["counting"][key]}
    assert recounted == {"codegraph.code_reads", "codegraph.explore_share", "corrections", "memory", "skills"} | {
        f"repeats.{rule}" for rule in ("owner-denials", "classifier-denials")
    }
    del then["counting"]
    for verdict in then["verdicts"]:
        if verdict["watch"].endswith("owner-denials/bash-npm-install"):
            verdict |= {"verdict": "too-little-data", "reason": "counted-differently"}
    assert kept == then
    assert {it["verdict"] for it in kept["verdicts"]} == {"improved", "no-clear-change", "too-little-data"}
    labelled = kept["verdicts"][0]
    assert (labelled["watch"], labelled["reason"]) == ("metrics.corrections.by_kind.skips-the-tests", "unlabelled")

    old, new = released_lines(released(world, f"{SECOND}.md"), world.draft), lines_of_the_release(world.draft)
    changed = [line for line in new if line not in old]
    reworded = [line[:22] for line in changed if "counted differently" not in line]
    assert reworded == [
        "† The rules for this m",
        "The costliest come fir",
        "In tokens, at four cha",
        "**Change:** Run `/cont",
        "`harness-retro correct",
    ]
    assert len([line for line in old if line not in new]) == len(changed) - 2 == 11


def test_a_released_finding_about_labelled_corrections_gets_its_verdict(world):
    shutil.copy(FIXTURE / f"hook-labels-{FIRST}.json", world.fixtures)
    # The release's owner left a third of October's candidates with no label.
    write(world.store.parent / "settings.yaml", "verdicts: {unlabelled_percent: 50}")
    labels = {"prompt": {"kind": "skips-the-tests"}, "denial": {"skip": "only a denial"}}
    world.label_corrections({it["id"]: labels[it["kind"]] for it in world.document("--corrections", since=FIRST)})
    world.run(since=None, name=None).ok()
    verdict = world.kept()["verdicts"][0]
    assert (verdict["id"], verdict["counts"], verdict["verdict"]) == ("RT-1", [6, 6], "no-clear-change")


def test_the_edited_retro_is_run_again_with_nothing_lost(world):
    shutil.copy(FIXTURE / f"hook-labels-{FIRST}.json", world.fixtures)
    draft, before = world.retros / f"{FIRST}.md", world.kept(FIRST)
    written = draft.read_text()
    assert all(part in written for part in ("Agreed.", "### RT-20 Mine", "- [x] RT-1 "))
    world.run(since=None, name=FIRST).ok()
    # The second retro's labels have doubled the corpus, so one more case is listed as known to differ.
    old, new = released_lines(written, draft), lines_of_the_release(draft)
    assert len(new) == len(old) + 1
    reworded = [line[:22] for line in old if line not in new and "3 cases" not in line]
    # The finding about subagents now has an example for each launch, and none for each session.
    of_subagents = [
        "None of 12 launches, i",
        *(f"- 2026-10-02 1{hour}:06: 2 " for hour in range(3)),
        "**Change:** Say in `CL",
    ]
    assert reworded == ["The weightiest come fi", *of_subagents, "To confirm one, give i"]
    assert re.findall(r"^(?:### RT|Watch).*", draft.read_text(), re.M) == re.findall(
        r"^(?:### RT|Watch).*", written, re.M
    )
    assert "no longer support" not in draft.read_text()
    assert like(world.kept(FIRST), before) | {"counting": None} == before | {"counting": None}


def test_its_corpus_is_replayed_and_its_skill_is_known_as_unedited(world):
    assert "3 cases: 2 as expected, 1 known to differ, 0 failed" in world.cli("hooks", "test").ok().out
    kept = [line.split()[-1] for line in world.cli("init").ok().out.splitlines() if "kept as yours" in line]
    assert kept == [".claude/harness-retro.yaml"]
