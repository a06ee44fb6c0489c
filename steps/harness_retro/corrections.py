"""Step: lists the candidates for the owner's corrections."""

from harness_retro.core.files import write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted, shorten
from harness_retro.measures.candidates import find_candidates
from harness_retro.transcripts.events import OwnerInput, read_events_of


def run(step: Step) -> str:
    candidates = find_candidates(read_events_of(step.paths["events"], OwnerInput), step.rules["corrections"])
    limit = step.rules["excerpts"]["text"]
    for candidate in candidates:
        candidate.text = shorten(candidate.text, limit)
        candidate.next_prompt = candidate.next_prompt and shorten(candidate.next_prompt, limit)
    write_json(step.paths["corrections"], candidates)
    return counted(len(candidates), "candidate")
