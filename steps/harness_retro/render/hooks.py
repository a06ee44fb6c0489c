"""The period's blocks by hook, and how today's hooks do on the whole corpus."""

from harness_retro.findings.false_blocks import STATES
from harness_retro.hooks.replay.results import Result
from harness_retro.language.translation import DASH, Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import Quoter
from harness_retro.render.values import part_label, show

_FIGURES = ("blocks", "false", "share", *STATES)


def hooks(facts: Facts, language: Language) -> str:
    rows = [
        [
            part_label("metrics.hook_blocks.by_hook", hook, language),
            *(show(figures[key], key, language) for key in _FIGURES),
        ]
        for hook, figures in facts.metrics["false_blocks"]["by_hook"].items()
    ]
    table = markdown.table(
        [language.phrase(f"hooks.{column}") for column in ("hook", *_FIGURES)], rows, right=range(1, 7)
    )
    has_states = any(facts.metrics["false_blocks"][state] for state in STATES)
    return markdown.paragraphs(
        table or language.phrase("hooks.no_blocks"),
        language.phrase("hooks.legend") if has_states else None,
        *_replay(facts, language),
    )


def _replay(facts: Facts, language: Language) -> list[str]:
    if not (results := facts.review.replay):
        return []
    differing = sorted((result for result in results if not result.is_as_expected), key=lambda result: not result.fails)
    shown, quoter = differing[: facts.rules["draft"]["rows"]], Quoter(facts.kept, language)
    header = [language.phrase(f"hooks.{column}") for column in ("case", "call", "expected", "got", "known")]
    parts = [
        language.phrase("hooks.differing", cases=len(results), count=len(differing))
        if differing
        else language.phrase("hooks.all_pass", cases=len(results)),
        markdown.table(header, (_row(result, quoter) for result in shown)),
    ]
    if len(shown) < len(differing):
        parts.append(language.phrase("hooks.more", count=len(differing) - len(shown)))
    if mended := [markdown.code(result.id) for result in results if result.known and result.is_as_expected]:
        parts.append(language.phrase("hooks.now_pass", ids=", ".join(mended)))
    return parts


def _row(result: Result, quoter: Quoter) -> list[str]:
    fault = f": {markdown.text(result.faults[0])}" if result.faults else ""
    return [
        markdown.code(result.id, in_table=True),
        quoter.action(str(result.call), in_table=True),
        f"`{result.expected}`",
        f"`{result.got}`{fault}",
        markdown.text(result.known) if result.known else DASH,
    ]
