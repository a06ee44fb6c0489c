"""Makes v1/harness/: a harness as release 0.1.0 and its owner left it, and the retro that the release then finished.

The first retro is done and edited; the second has stopped for labels. Run it with the Python of an installation of
that release (commit 103e2b3), never with today's code:

    RELEASE/.venv/bin/python tests/released/make_harness.py
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

# Only the release has the writer under this name.
from harness_retro.transcripts.writer import TranscriptWriter
from harness_story import FIRST, PROJECT, SECOND, write_month

FIXTURE = Path(__file__).resolve().parent / "v1" / "harness"
# Files record where the transcripts lay, so the place is a fixed one that tells nothing of the machine.
SCRATCH = Path("/tmp/harness-retro-v1-harness")
HARNESS, CLAUDE_DIR = SCRATCH / "harness", SCRATCH / "claude"
RETROS = HARNESS / "docs" / "retro"
GUARD = "#!/bin/sh\nif grep -q -e push -e status; then echo BLOCKED >&2; exit 2; fi\n"
SETTINGS = """\
corrections: {words: {own: [мимо]}, phrases: {undoes: [unmake]}}
findings: {rules: {rereads: {weight: 9}}, calls: {searches: [ack]}}
report: {headline: [metrics.interruptions, metrics.subagents.by_model.none]}
table: {top: 3}
"""


def release(*arguments, exit_code=0):
    places = {"HOME": SCRATCH, "CLAUDE_CONFIG_DIR": CLAUDE_DIR, "HARNESS_RETRO_HOME": SCRATCH / "home"}
    environment = {"PATH": os.defpath} | {name: str(path) for name, path in places.items()}
    done = subprocess.run([sys.executable, "-m", "harness_retro", *arguments], cwd=HARNESS, env=environment)
    assert done.returncode == exit_code


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1) + "\n")
    return path


def label_blocks(since):
    labels = [
        {"expected": "allow", "why": "only reads"},
        {"expected": "block", "why": "pushes", "sandbox": {"branch": "main", "files": {"a.md": "a"}}},
        {"expected": "allow", "why": "only reads", "known": "RT-2"},
    ]
    by_id = {f"{since}-{number:03}": label for number, label in enumerate(labels, start=1)}
    return write(RETROS / "fixtures" / f"hook-labels-{since}.json", {"labels": by_id})


def label_corrections(name, ids):
    labels = {it: {"kind": "skips the tests"} for it in ids}
    write(RETROS / "fixtures" / f"correction-labels-{name}.json", {"labels": labels})


def first_retro():
    label_corrections(FIRST, write_month(TranscriptWriter, CLAUDE_DIR, "10"))
    arguments = ("run", PROJECT, "--name", FIRST, "--since", "2026-10-01", "--until", "2026-10-09")
    release(*arguments, exit_code=4)
    label_blocks("2026-10-01")
    release(*arguments)
    draft = RETROS / f"{FIRST}.md"
    text = draft.read_text().replace("- [ ] RT-1 ", "- [x] RT-1 ").replace("_Filled in at the PR review._", "Agreed.")
    own = "### RT-20 Mine\nWatch: `metrics.tokens.output` down\n\n"
    draft.write_text(text.replace("## Owner's corrections", own + "## Owner's corrections"))
    release(*arguments)


def main():
    shutil.rmtree(SCRATCH, ignore_errors=True)
    shutil.rmtree(FIXTURE, ignore_errors=True)
    HARNESS.mkdir(parents=True)
    release("init")
    write(HARNESS / ".claude" / "harness-retro.yaml", SETTINGS)
    write(HARNESS / "hooks" / "guard.sh", GUARD)
    hook = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/hooks/guard.sh'}
    write(HARNESS / ".claude" / "settings.json", {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}})
    first_retro()
    label_corrections(SECOND, write_month(TranscriptWriter, CLAUDE_DIR, "11"))
    release("run", PROJECT, "--name", SECOND, exit_code=4)

    # One archive, so that no agent takes the fixture's skill for this repository's, and git sees its .retro/.
    for name in ("report.html", "slice.memo", "metrics.memo"):
        for path in HARNESS.glob(f".retro/*/{name}"):
            path.unlink()
    shutil.make_archive(FIXTURE / "stopped", "gztar", HARNESS, owner="root", group="root")
    labels = label_blocks(FIRST)
    release("run", PROJECT)
    for path in (
        labels,
        RETROS / f"{SECOND}.md",
        RETROS / f"{SECOND}.metrics.json",
        RETROS / "fixtures/hook-corpus.jsonl",
    ):
        shutil.copy(path, FIXTURE)
    shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()
