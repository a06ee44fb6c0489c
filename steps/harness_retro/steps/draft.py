"""Step: writes the draft, or refreshes the generated parts of one that people have edited."""

from harness_retro.core.console import warn
from harness_retro.core.files import write_bytes
from harness_retro.core.step import Step
from harness_retro.language.translation import Language
from harness_retro.render.facts import read_facts
from harness_retro.render.template import render_draft
from harness_retro.retros.document import parse, read_document
from harness_retro.retros.merge import is_edited, merge
from harness_retro.scaffold.install import is_unedited


def run(step: Step) -> str:
    path, language = step.paths["draft"], Language(step.paths["phrases"])
    existing = read_document(path) if path.exists() else None
    # A copy that `init` left as it was may be an earlier release's.
    has_own = step.paths["template"].exists() and not is_unedited(step.paths["template"])
    template = step.paths["template" if has_own else "default_template"]
    merged = merge(
        existing,
        render_draft(template, read_facts(step), existing if existing and is_edited(existing) else parse(""), language),
        language.code,
        language.phrase("findings.lapsed"),
    )
    for warning in merged.warnings:
        warn(f"{path}: {warning}.")
    if existing and merged.text == existing.text:
        return "unchanged"
    newline = "\r\n" if existing and b"\r\n" in path.read_bytes() else "\n"
    write_bytes(path, merged.text.replace("\n", newline).encode(errors="replace"))
    return "refreshed" if existing else "written"
