"""Everything that a draft and its report are made from."""

import os
from pathlib import Path

from msgspec import Struct

from harness_retro.core.files import Json, read_json
from harness_retro.core.step import Step
from harness_retro.findings.finding import Finding
from harness_retro.findings.numbering import highest_number
from harness_retro.findings.review import Review
from harness_retro.retros import outline
from harness_retro.retros.document import Document
from harness_retro.retros.follow_up import FollowUp, follow_up
from harness_retro.retros.history import Previous, list_retros, previous_retros
from harness_retro.retros.kept import read_metrics
from harness_retro.retros.merge import deleted_findings
from harness_retro.retros.recollection import Recollection, read_recollection


class Facts(Struct, frozen=True):
    name: str
    # This retro's kept metrics file.
    kept: Json
    review: Review
    gaps: Json
    leftovers: Json
    earlier: Recollection
    previous: Previous
    follow_up: FollowUp
    # Those that the owner has removed from this draft.
    deleted_findings: set[str]
    # Every finding and backlog item that this draft has or follows up.
    live_ids: set[str]
    # None when the draft has findings already.
    next_finding: int | None
    # Paths that the draft points to, relative to the harness.
    files: dict[str, str]
    rules: Json

    @property
    def metrics(self) -> Json:
        metrics: Json = self.kept["metrics"]
        return metrics

    @property
    def new_findings(self) -> list[Finding]:
        """Those with a heading in this draft."""
        return [it for it in self.review.findings if not it.open_since and it.id not in self.deleted_findings]

    @property
    def timezone(self) -> str:
        timezone: str = self.kept["period"]["timezone"]
        return timezone


def gather_facts(step: Step, existing: Document | None) -> Facts:
    review = Review.from_json(read_json(step.paths["review"]))
    # An edit of the draft does not rerun `summary`, so a finding may have been renumbered since.
    written = outline.ids_by_key(existing) if existing else {}
    for finding in review.findings:
        finding.id = written.get(finding.key, finding.id)
    retros = list_retros(step.matches["all_drafts"], step.matches["all_metrics"])
    previous = previous_retros(retros, step.name, step.project, step.project_id)
    left, next_finding = follow_up(previous), None
    own_lines = existing.outside_blocks() if existing else []
    live_ids = (
        outline.ids_in("\n".join(own_lines + left.open_items))
        | {it.id for it in left.findings}
        | {it.id for it in review.findings}
    )
    if all(finding.open_since for finding in review.findings) and not (existing and outline.findings(existing)):
        next_finding = highest_number(step.matches["all_drafts"], step.matches["all_metrics"]) + 1
    return Facts(
        name=step.name,
        kept=read_metrics(step.paths["kept_metrics"]),
        review=review,
        gaps=read_json(step.paths["gaps"]),
        leftovers=read_json(step.paths["leftovers"]),
        earlier=read_recollection(step.paths["earlier"]),
        previous=previous,
        follow_up=left,
        live_ids=live_ids,
        deleted_findings=deleted_findings(existing) if existing else set(),
        next_finding=next_finding,
        files={
            key: Path(os.path.relpath(step.paths[key], step.harness)).as_posix()
            for key in ("corrections", "correction_labels", "corpus")
        },
        rules=dict(step.rules),
    )
