"""Step: writes the draft, or refreshes the generated parts of one that people have edited."""

from harness_retro.core.console import warn
from harness_retro.core.step import Step
from harness_retro.language.translation import Language
from harness_retro.render.facts import read_facts
from harness_retro.render.template import render_draft
from harness_retro.retros.document import Document
from harness_retro.retros.merge import if_edited, merge
from harness_retro.retros.saving import rewrite
from harness_retro.scaffold.install import is_unedited


def run(step: Step) -> str:
    path, language = step.paths["draft"], Language(step.paths["phrases"])
    # A copy that `init` left as it was may be an earlier release's.
    has_own = step.paths["template"].exists() and not is_unedited(step.paths["template"])
    template = step.paths["template" if has_own else "default_template"]
    facts, warnings = read_facts(step), list[str]()

    def refreshed(existing: Document | None) -> str:
        fresh = render_draft(template, facts, if_edited(existing), language)
        merged = merge(existing, fresh, language.code, language.phrase("findings.lapsed"))
        warnings[:] = merged.warnings
        return merged.text

    outcome = rewrite(path, refreshed)
    for warning in warnings:
        warn(f"{path}: {warning}.")
    return outcome
