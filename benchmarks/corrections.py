"""Prints how well the candidates match labelled prompts, by project. docs/findings.md has the method.

./run python -m benchmarks.corrections [CLAUDE_DIR LABELS.tsv]
"""

import csv
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import msgspec

from harness_retro.core.period import Period
from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.measures.signals import CorrectionSettings, Signals
from harness_retro.transcripts.events import Dialogue
from harness_retro.transcripts.folders import files_in, project_folders
from harness_retro.transcripts.sessions import group
from harness_retro.transcripts.slicing import slice_sessions
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.intake import Intake
from harness_retro.transcripts.store.reading import Recipe

SHARED = Path(__file__).resolve().parents[2] / "shared" / "transcripts"
# The rules were tuned on the folders with these words in their names, and on no other.
TUNED_ON = ("oh-my-posh",)


def inputs_of(folder, rules, store):
    intake = Intake(store, files_in(folder), str(folder).__eq__)
    intake.take_in(intake.heads, Recipe([]), workers=1, keep_other_patterns=False)
    pieces = slice_sessions(group(intake.heads), Period("2000-01-01", None, "UTC"), Settings(rules), intake)
    return [event for piece in pieces for event in msgspec.json.decode(piece.line, type=Dialogue).inputs]


def scored(claude_dir, labels_file):
    """Each input once, with its folder, whether it is labelled a correction, and its score if it is a candidate."""
    with labels_file.open(encoding="utf-8-sig") as stream:
        labels = {row["uuid"]: row["correction"] == "1" for row in csv.DictReader(stream, delimiter="\t")}
    rules, found = load_graph().pipeline.rules, {}
    with tempfile.TemporaryDirectory() as scratch:
        for folder in project_folders([claude_dir]):
            inputs = with_store(Path(scratch, "events.sqlite3"), partial(inputs_of, folder, rules))
            scores = Signals(msgspec.convert(rules["corrections"], CorrectionSettings)).scores(inputs)
            for event in inputs:
                found.setdefault(event.id, (folder.name, event, labels.get(event.id), scores.get(event.id)))
    return list(found.values())


def figures(rows):
    """By group: a prompt without a label counts as no correction."""
    counts = defaultdict(Counter)
    for folder, event, label, score in rows:
        for name in ("all", "tuned on" if any(word in folder for word in TUNED_ON) else "held out"):
            if event.kind == "prompt":
                counts[name].update(prompts=1, real=bool(label), printed=bool(score), found=bool(label and score))
            else:
                counts[name].update(stops=bool(score))
    return counts


def main(claude_dir=SHARED, labels_file=SHARED / "corrections.tsv"):
    print("          prompts  real  printed  recall  precision    F1  stops  precision if all stops are wrong")
    for name, it in sorted(figures(scored(Path(claude_dir).resolve(), Path(labels_file))).items(), reverse=True):
        found, real, printed = it["found"], it["real"], it["printed"]
        print(
            f"{name:<9}{it['prompts']:8}{real:6}{printed:9}{found / (real or 1):8.2f}{found / (printed or 1):11.2f}"
            f"{2 * found / (real + printed or 1):6.2f}{it['stops']:7}{found / (printed + it['stops'] or 1):11.2f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
