"""Step: gives the corpus's cases to today's hooks."""

from harness_retro.core.files import write_json
from harness_retro.core.step import Step
from harness_retro.hooks.corpus import read_corpus
from harness_retro.hooks.replay.inputs import HookSettings, read_hooks
from harness_retro.hooks.replay.output import tally
from harness_retro.hooks.replay.replaying import replay
from harness_retro.redaction.redactor import Redactor


def run(step: Step) -> str:
    cases = read_corpus(step.paths["corpus"])
    hooks = read_hooks(step.harness, step.settings.get("hooks", HookSettings))
    results = replay(cases, hooks, Redactor(step.settings.secret_patterns)) if hooks else None
    write_json(step.paths["replay"], results, is_durable=False)
    return "no hook settings" if results is None else tally(results) if results else "no cases"
