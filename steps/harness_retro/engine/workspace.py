"""The harness's `.retro/` folder: its lock, and the record of the last run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import locked, read_json, write_bytes, write_json
from harness_retro.engine.parameters import as_text
from harness_retro.engine.plan import Plan
from harness_retro.engine.settings import Given


@contextmanager
def taking_turns(plan: Plan) -> Iterator[None]:
    """Holds the harness's lock, so that it has one run at a time."""
    path = plan.path("lock")
    path.parent.parent.mkdir(parents=True, exist_ok=True)
    # Private, because the folder holds the owner's prompts.
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with locked(path, f"Waiting for another run in {plan.params['harness']} to finish."):
        write_bytes(plan.path("gitignore"), b"*\n")
        yield


def remember_run(plan: Plan) -> None:
    params = {name: as_text(value) for name, value in plan.params.items() if value is not None and name != "harness"}
    write_json(plan.path("last_run"), params)


def last_run(plan: Plan) -> dict[str, Given]:
    """The parameters of the harness's last run; none if their file is absent or damaged."""
    path = plan.path("last_run")
    try:
        params = read_json(path) if path.exists() else {}
    except BadInputError:
        return {}
    known = plan.graph.pipeline.params
    pairs = params.items() if isinstance(params, dict) else ()
    return {name: Given(str(text), f"{path}: {name}", Path(path.anchor)) for name, text in pairs if name in known}


def had_the_last_run(plan: Plan) -> bool:
    """Whether the harness's last run was about this plan's project."""
    last = last_run(plan).get("project")
    return last is not None and last.text in plan.params["project"].spellings
