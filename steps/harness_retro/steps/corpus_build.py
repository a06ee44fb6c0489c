"""Step: builds the hook regression corpus."""

from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.hooks.corpus import build_cases, write_corpus
from harness_retro.hooks.export import read_exports
from harness_retro.hooks.fixtures import join_fixtures, require_labels, warn_of_stray_labels


def run(step: Step) -> str:
    warn_of_stray_labels(step.matches["exports"], step.matches["hook_labels"])
    fixtures = join_fixtures(read_exports(step.matches["exports"]))
    # `hooks build` and `doit -s` come here without labels_check.
    require_labels(fixtures)
    cases = build_cases(fixtures)
    if fixtures.labelled or step.paths["corpus"].exists():
        write_corpus(step.paths["corpus"], cases)
    return counted(len(cases), "case")
