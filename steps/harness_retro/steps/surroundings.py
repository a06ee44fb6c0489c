"""Step: looks up what happened just before and after each example of a finding."""

from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.findings.finding import Raised
from harness_retro.findings.surroundings import Surroundings, key_of
from harness_retro.lookup.neighbours import Neighbours
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.database import Store


def run(step: Step) -> str:
    findings = read_record(step.paths["findings"], Raised).findings
    examples = [it for finding in findings for it in finding.examples if it.session and it.at]

    def look_up(store: Store) -> Surroundings:
        neighbours = Neighbours(store, reader().interpreter(step.settings), step.settings.secret_patterns)
        return {key_of(it): neighbours.around(it) for it in examples}

    write_record(step.paths["surroundings"], with_store(step.paths["store"], look_up) if examples else {})
    return counted(len(examples), "example")
