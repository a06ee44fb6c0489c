"""Step: lists the candidates for the owner's corrections."""

from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.core.working_files import read_working, write_working
from harness_retro.measures.candidates import Scores, list_candidates
from harness_retro.transcripts.events import Dialogue, read_events


def run(step: Step) -> str:
    inputs = (event for session in read_events(step.paths["events"], Dialogue) for event in session.inputs)
    scores = read_working(step.paths["scores"], Scores)
    candidates = list_candidates(inputs, scores, step.rules["excerpts"]["text"])
    write_working(step.paths["corrections"], candidates)
    return counted(len(candidates), "candidate")
