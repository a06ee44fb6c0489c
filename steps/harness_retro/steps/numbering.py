"""Step: settles each finding's number. It always runs, since the draft or any branch may have changed."""

from harness_retro.core.console import warn
from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.findings.finding import Raised
from harness_retro.findings.numbering import ids_given, number_findings, read_own_draft
from harness_retro.retros.earlier import EarlierRetros
from harness_retro.retros.everywhere import read_places
from harness_retro.retros.ledger import Ledger


def run(step: Step) -> str:
    path = step.paths["draft"]
    draft = read_own_draft(path)
    places = read_places(path.parent, step.harness, step.paths["numbers_memo"])
    ledger = Ledger(places, step.name, step.project, step.project_id)
    numbering = number_findings(
        keys=[finding.key for finding in read_record(step.paths["findings"], Raised).findings],
        given=ids_given(step.paths["kept_metrics"], draft),
        draft=draft,
        earlier=read_record(step.paths["earlier"], EarlierRetros),
        ledger=ledger,
    )
    write_record(step.paths["numbering"], numbering)
    given = [number.id for number in numbering.given]
    collisions = ledger.collisions(given)
    for collision in collisions:
        warn(f"{path}: {collision}, and run again.")
    still_open = sum(number.still_open is not None for number in numbering.by_key.values())
    # On the step's line and in no file, so that a new branch makes no later step stale.
    free = ledger.next_free(given) + len(collisions)
    return f"{len(numbering.by_key) - still_open} of this retro, {still_open} still open; RT-{free} is free"
