"""The retros that a harness holds, in order."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from harness_retro.core.period import is_day
from harness_retro.core.project import Project
from harness_retro.measures.metrics_file import SUFFIX, MetricsFile, read_metrics

_NAME = re.compile(r".{10}(?:-\w[\w.-]{0,99})?")


def is_retro_name(name: str) -> bool:
    return is_day(name[:10]) and _NAME.fullmatch(name) is not None and not name.endswith((".md", ".json"))


class Retro(Struct):
    name: str
    draft: Path | None = None
    metrics: Path | None = None


def list_retros(drafts: Iterable[Path], metrics: Iterable[Path]) -> list[Retro]:
    """Oldest first. A retro is any draft or metrics file whose name starts with a date."""
    retros: dict[str, Retro] = {}
    for path in drafts:
        retros.setdefault(path.stem, Retro(path.stem)).draft = path
    for path in metrics:
        name = path.name.removesuffix(SUFFIX)
        retros.setdefault(name, Retro(name)).metrics = path
    return [retro for name, retro in sorted(retros.items()) if is_day(name[:10])]


class ProjectRetros(Struct, frozen=True):
    """One project's share of the harness's retros, oldest first. A retro may lack either of its two files."""

    drafts: list[Path]
    # By the retro's name.
    metrics: dict[str, MetricsFile] = {}


def retros_before(retros: list[Retro], name: str | None, project: Project, project_id: str | None) -> ProjectRetros:
    """Without a name, all of them. A draft with no metrics beside it is any project's."""
    found = ProjectRetros([])
    for retro in retros:
        if name is not None and retro.name >= name:
            break
        metrics = read_metrics(retro.metrics) if retro.metrics else None
        if metrics and not metrics.scope.is_about(project, project_id):
            continue
        if retro.draft:
            found.drafts.append(retro.draft)
        if metrics:
            found.metrics[retro.name] = metrics
    return found
