"""The project of a command that names none."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness_retro.core.console import say
from harness_retro.core.text import one_line, shell_word
from harness_retro.engine import parameters
from harness_retro.engine.first_look import has_sessions
from harness_retro.engine.plan import Plan
from harness_retro.engine.settings import Given
from harness_retro.engine.workspace import last_run
from harness_retro.repos import git

# They come with the last run's project. Without them a rerun would lose sessions, or change the draft's language.
CARRIED_OVER = ("also", "claude_dir", "lang")


def with_project(plan: Plan, start: Path) -> Plan:
    """The named project, else that of the harness's last run, else the repository that holds the folder `start`.

    The last run comes first because a harness that serves another project has sessions of its own too.
    But someone who stands outside the harness, in a repository with sessions, means that repository.
    Unless the project is named, a line on stderr says which it is and why.
    """
    if plan.params["project"]:
        return plan
    top = git.top_level(start)
    # Some people keep their whole home folder in git.
    folder = start if top in (None, Path.home().resolve()) else top
    project = parameters.parse(plan.graph.pipeline.params["project"], Given(str(folder), "the current folder", start))
    here = plan.with_params(project=project)
    last = like_the_last_run(plan, ["project", *CARRIED_OVER])
    is_outside = not Path(os.path.realpath(start)).is_relative_to(plan.params["harness"])
    is_another = last.params["project"] is not None and last.params["project"].path != project.path
    chosen = here if last.params["project"] is None or (is_another and is_outside and has_sessions(here)) else last

    why = f"the {'repository' if folder == top else 'folder'} you are in"
    if chosen.params["project"].path != project.path:
        why = "that of this harness's last run; name another to change it"
    say(one_line(f"Project {chosen.params['project'].path}: {why}."), sys.stderr)
    if kept := flags_between(plan, chosen, CARRIED_OVER):
        say(f"As in the last run: {' '.join(kept)}. Name the project to do without.", sys.stderr)
    return chosen


def like_the_last_run(plan: Plan, names: Iterable[str]) -> Plan:
    """The plan with the last run's values for these parameters, except where a flag, setting or variable gives one."""
    specs = plan.graph.pipeline.params
    unset = [name for name in names if name not in plan.chosen and not os.environ.get(specs[name].env or "")]
    return plan.with_params(**last_values(plan, unset))


def last_values(plan: Plan, names: Iterable[str]) -> dict[str, Any]:
    specs, last = plan.graph.pipeline.params, last_run(plan)
    return {name: parameters.parse(specs[name], last[name]) for name in names if name in last}


def flags_between(plan: Plan, other: Plan, names: Iterable[str]) -> list[str]:
    """The flags that give `plan` the other's values of these parameters, ready for a shell."""
    differing = (name for name in names if other.params[name] not in (None, plan.params[name]))
    return [f"{parameters.flag_of(name)} {shell_word(parameters.as_text(other.params[name]))}" for name in differing]
