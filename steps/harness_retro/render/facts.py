"""Everything that a draft and its report are made from. All of it was settled by an earlier step."""

from msgspec import Struct

from harness_retro.checks.counts import CheckCount, read_counts
from harness_retro.checks.registration import is_enforced
from harness_retro.core import paths
from harness_retro.core.files import read_record
from harness_retro.core.period import Period
from harness_retro.core.step import Step
from harness_retro.findings.finding import Finding, Raised
from harness_retro.findings.numbering import FindingNumber, Numbering
from harness_retro.harness.contents import Harness, Unread
from harness_retro.measures.comparison import Comparison
from harness_retro.measures.details import Gaps
from harness_retro.measures.labelled import Labelled
from harness_retro.measures.metrics_file import MetricsFile, read_metrics
from harness_retro.patches.patch import Patch
from harness_retro.repos.search import Leftovers
from harness_retro.retros.earlier import EarlierRetros


class DraftSettings(Struct, frozen=True):
    candidates: int
    rows: int


class Facts(Struct, frozen=True):
    name: str
    project: str
    project_id: str | None
    period: Period
    metrics: MetricsFile
    comparison: Comparison
    labelled: Labelled
    # The weightiest first.
    findings: list[Finding]
    numbering: Numbering
    # By the finding's key.
    patches: dict[str, Patch]
    # Those of the settings, then the proposed ones.
    checks: list[CheckCount]
    # The guard enforces all of the settings' checks.
    has_guard: bool
    gaps: Gaps
    leftovers: Leftovers
    # Files of the harness.
    unread: list[Unread]
    earlier: EarlierRetros
    # What the text points the owner to. The paths are relative to the harness.
    candidates_file: str
    labels_file: str
    hook_settings_files: list[str]
    block_marker: str
    shown: DraftSettings

    @property
    def project_name(self) -> str:
        return self.project_id or paths.file_name(self.project)

    def number_of(self, finding: Finding) -> FindingNumber:
        return self.numbering.by_key[finding.key]

    def has_open_patch(self, finding: Finding) -> bool:
        """Whether it has one that the working tree still lacks."""
        return finding.key in self.patches and bool(self.patches[finding.key].diff)


def read_facts(step: Step) -> Facts:
    harness, checks = read_record(step.paths["contents"], Harness), read_counts(step)
    return Facts(
        name=step.name,
        project=step.project.path,
        project_id=step.project_id,
        period=step.period,
        metrics=read_metrics(step.paths["kept_metrics"]),
        comparison=read_record(step.paths["comparison"], Comparison),
        labelled=read_record(step.paths["labelled"], Labelled),
        findings=read_record(step.paths["findings"], Raised).findings,
        numbering=read_record(step.paths["numbering"], Numbering),
        patches=read_record(step.paths["patches"], dict[str, Patch]),
        checks=checks,
        has_guard=all(is_enforced(it.check.written, harness) for it in checks if not it.check.is_proposed),
        gaps=read_record(step.paths["gaps"], Gaps),
        leftovers=read_record(step.paths["leftovers"], Leftovers),
        unread=harness.unread,
        earlier=read_record(step.paths["earlier"], EarlierRetros),
        candidates_file=step.in_harness("corrections"),
        labels_file=step.in_harness("correction_labels"),
        hook_settings_files=step.settings.get("hooks.settings", list[str]),
        block_marker=step.settings.get("block_marker", str),
        shown=step.settings.get("draft", DraftSettings),
    )
