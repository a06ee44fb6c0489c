"""Step: reads the project's earlier retros, once for all the steps after it."""

from msgspec.structs import replace

from harness_retro.bridge.keys import jira_keys
from harness_retro.core.files import write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros.earlier import commits_naming, read_earlier
from harness_retro.retros.history import list_retros, retros_before


def run(step: Step) -> str:
    retros = list_retros(step.matches["all_drafts"], step.matches["all_metrics"])
    earlier = read_earlier(retros_before(retros, step.name, step.project, step.project_id))
    redact, folder = Redactor(step.settings.secret_patterns), step.paths["draft"].parent
    commits = commits_naming(earlier.findings, step.harness, folder, step.period.end, redact)
    keys = jira_keys(step.paths["home"], step.harness)
    write_record(step.paths["earlier"], replace(earlier, commits=commits, jira_keys=keys))
    return counted(len(earlier.findings), "earlier finding") if earlier.last_drafted else "no earlier retro"
