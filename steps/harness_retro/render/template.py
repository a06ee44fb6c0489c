"""Fills the draft's template. docs/draft.md lists the variables."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from msgspec.structs import asdict

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, read_text
from harness_retro.language.translation import DASH, Language
from harness_retro.render import markdown
from harness_retro.render.checks import checks_table
from harness_retro.render.corrections import corrections
from harness_retro.render.facts import Facts
from harness_retro.render.findings import backlog_note, findings_note, render_finding
from harness_retro.render.header import header
from harness_retro.render.hooks import hooks
from harness_retro.render.leftovers import leftovers_table
from harness_retro.render.opening import opening
from harness_retro.render.table import folded_table
from harness_retro.render.unmeasured import unmeasured
from harness_retro.render.worked import worked
from harness_retro.retros.document import Document, parse


def load_template(path: Path) -> jinja2.Template:
    # Sandboxed, because the template may come with a cloned repository.
    environment = SandboxedEnvironment(
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # It is rendered once, so optimising it would cost more than it saves.
        optimized=False,
        finalize=lambda value: DASH if value is None else value,
    )
    source = read_text(path)
    with _blamed_on(path):
        return environment.from_string(source)


def render_draft(path: Path, facts: Facts, edited: Document, language: Language) -> Document:
    """`edited` is the draft as the owner has it. It is empty if it will be replaced whole."""
    template, variables = load_template(path), _variables(facts, edited, language)
    with _blamed_on(path):
        document = parse(template.render(variables))
    if not document.text.strip():
        raise BadInputError(f"{path}: the template gives no text; fill it in, or delete it to use the built-in one.")
    if document.fault:
        raise BadInputError(f"{path}: in the text that it gives, line {document.fault}")
    return document


def _variables(facts: Facts, edited: Document, language: Language) -> Json:
    own_findings = [finding for finding in facts.findings if not facts.number_of(finding).still_open]
    return {
        "name": facts.name,
        "lang": language.code,
        "project": markdown.text(facts.project_name),
        "period": asdict(facts.period),
        "metrics": _with_inert_names(facts.metrics.section("metrics")),
        "headings": language.groups["headings"],
        "blocks": {
            "header": markdown.paragraphs(opening(facts, edited, language), header(facts, language)),
            "numbers": markdown.paragraphs(
                folded_table(facts.comparison.table, language), checks_table(facts, language)
            ),
            "hooks": hooks(facts, language),
            "leftovers": leftovers_table(facts.leftovers, language, facts.shown.rows),
            "findings": findings_note(facts, language),
            "corrections": corrections(facts, language),
            "worked": worked(facts, language),
            "backlog": backlog_note(facts, language),
            "unmeasured": unmeasured(facts, language),
        },
        "findings": [render_finding(finding, facts, language) for finding in own_findings],
        "carried": facts.earlier.open_items,
        "decisions_note": language.phrase("decisions.note"),
    }


def _with_inert_names(value: object) -> object:
    """The names in a breakdown come from transcripts."""
    if isinstance(value, dict):
        return {markdown.text(name): _with_inert_names(item) for name, item in value.items()}
    return value


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    """A template can raise anything, and all of it is for its author to mend."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        line = error.lineno if isinstance(error, jinja2.TemplateSyntaxError) else (lines or [1])[-1]
        reason = str(error).rstrip(".")
        raise BadInputError(
            f"{path}:{line}: {reason}; mend the template, or delete it to use the built-in one."
        ) from None
