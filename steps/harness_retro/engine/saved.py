"""What the harness already has on record for a retro's name."""

from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.engine.plan import Plan
from harness_retro.measures.metrics_file import Scope, read_metrics
from harness_retro.retros.history import Retro, list_retros
from harness_retro.retros.hold import read_hold


class Saved(Struct, frozen=True):
    """The project and period on record for one retro name."""

    path: Path
    scope: Scope
    is_waiting: bool = False

    @property
    def project(self) -> str | None:
        return self.scope.project

    @property
    def project_id(self) -> str | None:
        return self.scope.project_id

    @property
    def since(self) -> str | None:
        return self.scope.period.since if self.scope.period else None


def retros_of(plan: Plan) -> list[Retro]:
    return list_retros(plan.existing("all_drafts"), plan.existing("all_metrics"))


def is_ours(plan: Plan, scope: Scope) -> bool:
    return scope.is_about(plan.params["project"], plan.params["project_id"])


def saved_as(plan: Plan, name: str) -> Saved | None:
    plan = plan.with_params(name=name)
    if hold := read_hold(plan.path("hold")):
        return Saved(plan.path("hold"), hold.retro, is_waiting=True)
    if not (path := plan.path("kept_metrics")).exists():
        return None
    try:
        return Saved(path, read_metrics(path).scope)
    except BadInputError as error:
        # A damaged kept file is written anew if its working copy still tells whose it is.
        if isinstance(error, NewerFormatError) or not plan.path("metrics").exists():
            raise
        return Saved(path, read_metrics(plan.path("metrics")).scope)
