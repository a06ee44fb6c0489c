"""Step: settles each finding's number. It always runs, since the owner may have renumbered the draft."""

from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.findings.finding import Raised
from harness_retro.findings.numbering import ids_given, number_findings, read_own_draft
from harness_retro.retros.earlier import EarlierRetros


def run(step: Step) -> str:
    draft, kept = read_own_draft(step.paths["draft"]), step.paths["kept_metrics"]
    numbering = number_findings(
        keys=[finding.key for finding in read_record(step.paths["findings"], Raised).findings],
        given=ids_given(kept, draft),
        draft=draft,
        earlier=read_record(step.paths["earlier"], EarlierRetros),
        drafts=step.matches["all_drafts"],
        other_metrics=set(step.matches["all_metrics"]) - {kept},
    )
    write_record(step.paths["numbering"], numbering)
    still_open = sum(number.still_open is not None for number in numbering.by_key.values())
    return f"{len(numbering.by_key) - still_open} of this retro, {still_open} still open"
