"""Step: looks for what finished tasks left in the project's repositories."""

from harness_retro.core.files import write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.repos.branches import LeftoverSettings
from harness_retro.repos.search import find_leftovers


def run(step: Step) -> str:
    settings = step.settings.get("leftovers", LeftoverSettings)
    found = find_leftovers(step.project.path, bool(step.params["fetch"]), settings, step.paths["draft"].parent)
    write_record(step.paths["leftovers"], found)
    reasons = ", ".join(dict.fromkeys(gap.reason.replace("-", " ") for gap in found.unmeasured))
    if not found.repos:
        return f"not measured: {reasons}"
    return counted(len(found.leftovers), "leftover") + (f", in part: {reasons}" if reasons else "")
