"""Step: gathers the earlier retros' findings and metrics, the commits that name them, and their Jira keys."""

from harness_retro.bridge.keys import jira_keys
from harness_retro.core.files import write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros.commits import commits_naming
from harness_retro.retros.follow_up import follow_up
from harness_retro.retros.history import list_retros, previous_retros
from harness_retro.retros.recollection import Recollection


def run(step: Step) -> str:
    harness, retros = step.harness, list_retros(step.matches["all_drafts"], step.matches["all_metrics"])
    previous = previous_retros(retros, step.name, step.project, step.project_id)
    findings, commits = follow_up(previous).findings, {}
    if findings:
        first_day, ids = min(finding.retro for finding in findings)[:10], {finding.id for finding in findings}
        redact = Redactor(step.settings.secret_patterns)
        commits = commits_naming(ids, harness, step.paths["draft"].parent, first_day, step.period.end, redact)
    earlier = Recollection(findings, previous.all_metrics, commits, jira_keys(step.paths["home"], harness))
    write_json(step.paths["earlier"], earlier)
    return counted(len(findings), "earlier finding") if previous.drafts else "no earlier retro"
