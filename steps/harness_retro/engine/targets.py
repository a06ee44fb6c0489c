"""An output's path as a doit target: `doit docs/retro/2026-11-08.md project=~/p`."""

import os
import re
from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.engine.plan import Plan
from harness_retro.engine.settings import Given

# A path never chooses these: a mistyped one would start a harness in another folder.
_PLACES = ("harness", "home", "package")


class Target(Struct, frozen=True):
    typed: str
    # The output's name in pipeline.yaml, and the step that writes it.
    file: str
    step: str
    # What the path spells out, such as the retro's name.
    params: dict[str, Given]


def target_at(typed: str, start: Path, plan: Plan) -> Target:
    """`start` is the folder that the command was typed in."""
    path = start / os.path.expanduser(typed)
    for file, step in plan.graph.producers.items():
        params = _params_in(Path(os.path.abspath(path)), plan.graph.paths[file])
        if params is not None and os.path.realpath(plan.with_params(**params).path(file)) == os.path.realpath(path):
            given = {name: Given(text, f"the {name} in {typed}", start) for name, text in params.items()}
            return Target(typed, file, step, given)
    raise BadInputError(
        f"no step writes {os.path.abspath(path)} in the harness {plan.params['harness']}; "
        "`doit info STEP` lists a step's targets, and harness= names another harness."
    )


def require_agreement(target: Target, plan: Plan) -> None:
    """A run works on one retro, so a path must fit the variables and the other paths."""
    for name, given in target.params.items():
        if given.text != str(plan.params[name]):
            raise BadInputError(
                f"{given.place} is '{given.text}', but the command also gives '{plan.params[name]}'; keep one of them."
            )


def _params_in(path: Path, template: str) -> dict[str, str] | None:
    """Compares from the end, because the folders above may be spelled through a link."""
    params: dict[str, str] = {}
    for part, pattern in zip(reversed(path.parts), reversed(template.split("/")), strict=False):
        pieces = re.split(r"\{(\w+)\}", pattern)
        literals, names = pieces[::2], pieces[1::2]
        if names and not any(name in _PLACES for name in names):
            if not (found := re.fullmatch("(.+)".join(map(re.escape, literals)), part)):
                return None
            params |= zip(names, found.groups(), strict=True)
    return params
