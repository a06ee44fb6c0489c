"""Step: holds each finding's edits against the working tree, and tries those that would stop calls."""

from contextlib import suppress

from msgspec.structs import replace

from harness_retro.checks.counts import DatedCheck
from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.findings.finding import Raised
from harness_retro.findings.numbering import Numbering
from harness_retro.findings.patching import worded_edits
from harness_retro.language.translation import Language
from harness_retro.patches.applying import changes_for
from harness_retro.patches.edits import PlaceChangedError
from harness_retro.patches.patch import Patch
from harness_retro.patches.showing import diff_for_the_draft
from harness_retro.patches.trees import Trees
from harness_retro.patches.trial import try_patches
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos.layout import Layout


def run(step: Step) -> str:
    numbers = read_record(step.paths["numbering"], Numbering).by_key
    language, redact = Language(step.paths["phrases"]), Redactor(step.settings.secret_patterns)
    trees, patches = Trees.of(step.harness, step.project.path), dict[str, Patch]()
    for finding in read_record(step.paths["findings"], Raised).findings:
        # The finding may be about a file that no working tree has, such as the user's or a plugin's.
        with suppress(PlaceChangedError, OSError):
            if edits := worded_edits(finding, language):
                diff = diff_for_the_draft(changes_for(trees, edits), redact)
                patches[finding.key] = Patch(numbers[finding.key].id, step.project.path, edits, diff)
    declared, layout = read_record(step.paths["checks"], list[DatedCheck]), read_record(step.paths["layout"], Layout)
    open_patches = {key: it.edits for key, it in patches.items() if it.diff}
    for key, trial in try_patches(step, open_patches, declared, layout).items():
        patches[key] = replace(patches[key], trial=trial)
        # The owner has let most such calls run, so their answer is not always no.
        if trial.effect == "deny" and 2 * trial.ran > trial.calls:
            del patches[key]
    write_record(step.paths["patches"], patches)
    return f"{counted(len(patches), 'finding')} with a patch"
