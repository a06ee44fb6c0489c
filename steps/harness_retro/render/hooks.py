"""The period's blocks by hook, and how today's hooks do on the whole corpus."""

from harness_retro.hooks.replay.results import Result
from harness_retro.language.translation import DASH, Language
from harness_retro.measures import catalogue
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import Quoter
from harness_retro.render.values import part_label, show

# The keys of a hook's figures, with the metric that each is for all hooks together.
_COLUMNS = {
    "blocks": catalogue.blocks_to_judge,
    "false": catalogue.false_blocks,
    "share": catalogue.false_share,
    "fixed": catalogue.fixed_blocks,
    "still_false": catalogue.still_false_blocks,
    "unacknowledged": catalogue.unacknowledged_blocks,
}


def hooks(facts: Facts, language: Language) -> str:
    metrics, by_hook = facts.metrics, catalogue.false_blocks_by_hook
    rows = [
        [
            part_label(catalogue.blocks_by_hook.path, hook, language),
            *(show(metrics.number(f"{by_hook.path}.{hook}.{key}"), it.path, language) for key, it in _COLUMNS.items()),
        ]
        for hook in metrics[by_hook] or ()
    ]
    table = markdown.table(
        [language.phrase(f"hooks.{column}") for column in ("hook", *_COLUMNS)], rows, right=range(1, 7)
    )
    unmarked, marker = metrics[catalogue.unmarked_refusals], markdown.code(facts.block_marker)
    return markdown.paragraphs(
        table or (None if unmarked else language.phrase("hooks.no_blocks")),
        language.phrase("hooks.unmarked", calls=unmarked, marker=marker) if unmarked else None,
        language.phrase("hooks.legend") if any(block.today for block in facts.labelled.blocks) else None,
        *_replay(facts, language),
    )


def _replay(facts: Facts, language: Language) -> list[str]:
    if not (results := facts.labelled.replay):
        return []
    differing = sorted((result for result in results if not result.is_as_expected), key=lambda result: not result.fails)
    shown, quoter = differing[: facts.shown.rows], Quoter.of(facts, language)
    header = [language.phrase(f"hooks.{column}") for column in ("case", "call", "expected", "got", "known")]
    parts = [
        language.phrase("hooks.differing" if differing else "hooks.all_pass", cases=len(results), count=len(differing)),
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
        quoter.call(result.call, in_table=True),
        f"`{result.expected}`",
        f"`{result.got}`{fault}",
        markdown.text(result.known) if result.known else DASH,
    ]
