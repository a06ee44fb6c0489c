"""Step: lists the candidates for the owner's corrections."""

from harness_retro.core.files import read_record, write_long_json, write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.measures.candidates import Scores, list_candidates, long_words
from harness_retro.transcripts.events import Dialogue, read_events


def run(step: Step) -> str:
    inputs = [event for session in read_events(step.paths["events"], Dialogue) for event in session.inputs]
    scores, limit = read_record(step.paths["scores"], Scores), step.settings.get("excerpts.text", int)
    scored = list_candidates(inputs, scores, limit)
    candidates = [it for it in scored if not scores[it.id].is_set_aside]
    write_long_json(step.paths["corrections"], [candidate.as_public() for candidate in candidates])
    write_record(step.paths["candidates"], candidates)
    write_record(step.paths["set_aside"], [it for it in scored if scores[it.id].is_set_aside])
    write_record(step.paths["long_words"], long_words(inputs, scores, limit))
    return counted(len(candidates), "candidate")
