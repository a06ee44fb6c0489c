"""Step: gives the period's candidates and blocks their labels, and the blocks their replay's result."""

from harness_retro.core.console import warn
from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.hooks.corpus import read_corpus
from harness_retro.hooks.labels import BlockLabel
from harness_retro.hooks.replay.results import Result
from harness_retro.measures.candidates import Candidate
from harness_retro.measures.correction_labels import label_corrections, read_correction_labels
from harness_retro.measures.labelled import Labelled, label_blocks
from harness_retro.transcripts.events import read_blocks


def run(step: Step) -> str:
    path, candidates = step.paths["correction_labels"], read_record(step.paths["candidates"], list[Candidate])
    set_aside = read_record(step.paths["set_aside"], list[Candidate])
    corrections = label_corrections(candidates, set_aside, read_correction_labels(path))
    if unused := ", ".join(corrections.unused):
        warn(f"{path}: not counted, as no candidate or with neither 'kind' nor 'skip': {unused}.")
    replay = read_record(step.paths["replay"], list[Result] | None)
    labels = read_record(step.paths["block_labels"], dict[str, BlockLabel])
    blocks = label_blocks(read_blocks(step.paths["events"]), labels, replay)
    labelled = Labelled(corrections, blocks, replay, len(read_corpus(step.paths["corpus"])))
    write_record(step.paths["labelled"], labelled)
    return f"{counted(len(corrections.confirmed), 'correction')}, {counted(len(labelled.false_blocks), 'false block')}"
