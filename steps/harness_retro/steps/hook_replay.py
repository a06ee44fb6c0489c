"""Step: gives the corpus's cases to today's hooks."""

from harness_retro.core.files import write_json
from harness_retro.core.step import Step
from harness_retro.core.system import IS_UNIX
from harness_retro.harness.hooks import read_settings_file, settings_files
from harness_retro.hooks.corpus import read_corpus
from harness_retro.hooks.replay.doubts import NOT_ON_WINDOWS
from harness_retro.hooks.replay.inputs import HookSettings, setup_for
from harness_retro.hooks.replay.output import tally
from harness_retro.hooks.replay.replaying import replay
from harness_retro.redaction.redactor import Redactor


def run(step: Step) -> str:
    if cases := read_corpus(step.paths["corpus"]):
        results = replay(cases, setup_for(step, step.harness), Redactor(step.settings.secret_patterns))
    else:
        named = settings_files(step.harness, step.settings.get("hooks", HookSettings).settings)
        settings = [read_settings_file(path, "project") for path in named]
        results = [] if any(file.has_hooks for file in settings) else None
    write_json(step.paths["replay"], results, is_durable=False)
    if not results:
        return "no hook settings" if results is None else "no cases"
    return tally(results) if IS_UNIX else f"{tally(results)}; {NOT_ON_WINDOWS}"
