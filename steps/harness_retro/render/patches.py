"""A finding's patch: its diff, and what it would have done to the period's calls."""

from harness_retro.language.translation import Language
from harness_retro.patches.edits import HookEdit
from harness_retro.patches.patch import Patch, Trial
from harness_retro.render import markdown
from harness_retro.render.quotes import Quoter, redacted_anew
from harness_retro.shell.scripts import short_name


def patch_text(patch: Patch, quoter: Quoter, language: Language) -> str:
    if not patch.diff:
        return language.phrase("patch.applied")
    return markdown.paragraphs(language.phrase("patch.open", id=patch.id), patch_content(patch, quoter, language))


def patch_content(patch: Patch, quoter: Quoter, language: Language) -> str:
    return markdown.paragraphs(
        *dict.fromkeys(_hook_meant(it, language) for it in patch.edits if isinstance(it, HookEdit)),
        markdown.code_block(patch.diff, "diff"),
        _trial(patch.trial, quoter, language) if patch.trial else None,
    )


def _hook_meant(edit: HookEdit, language: Language) -> str:
    """The diff has only the lines that change, which need not name it."""
    hook = markdown.code(redacted_anew(short_name(edit.command)))
    return language.phrase("patch.hook", event=markdown.code(edit.event), hook=hook)


def _trial(trial: Trial, quoter: Quoter, language: Language) -> str:
    if not trial.calls:
        return language.phrase("patch.none")
    stopped = language.phrase(f"patch.{trial.effect}", calls=trial.calls, sessions=trial.sessions)
    ran = "all_ran" if trial.ran == trial.calls else "some_ran" if trial.ran else "none_ran"
    # Those of a check are the finding's own examples.
    examples = [] if trial.effect == "guard" else trial.examples
    return markdown.paragraphs(
        f"{stopped} {language.phrase(f'patch.{ran}', ran=trial.ran)}",
        markdown.bullets(f"{quoter.when(it.session, it.at, it.id)}, {quoter.call(it.call)}" for it in examples),
    )
