"""The leftovers of a whole project. Whatever cannot be looked at is noted, and never stops the search."""

import os
from collections import Counter
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from harness_retro.core.errors import BadInputError, explain
from harness_retro.core.text import shell_word
from harness_retro.repos import git
from harness_retro.repos.branches import LeftoverSettings
from harness_retro.repos.checklist import KINDS, Checklist, Leftover
from harness_retro.repos.layout import main_checkout
from harness_retro.repos.members import TABLE_FILE, listed_repositories, own_repository

_NO_HOUSEKEEPING = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")


class LeftoverGap(Struct, frozen=True):
    """Why a repository was not checked, or only in part."""

    repo: str
    reason: str
    detail: str | None


class Leftovers(Struct, frozen=True):
    """docs/formats.md explains the fields."""

    leftovers: list[Leftover]
    totals: dict[str, int]
    repos: list[str]
    fetched: bool
    unmeasured: list[LeftoverGap]


def find_leftovers(project: str, fetch: bool, settings: LeftoverSettings, retros: Path) -> Leftovers:
    """`retros` is where this retro writes, which may be inside the project."""
    search = _Search(fetch, settings)
    repositories = search.repositories_of(project)
    for repository in repositories:
        try:
            search.look_at(repository, [retros, *repositories])
        except (BadInputError, OSError) as error:
            search.note(repository, "unreadable", explain(error)[1])
    leftovers = search.leftovers
    if repositories != [Path(project)]:
        leftovers = [replace(item, hint=f"cd {shell_word(item.repo)} && {item.hint}") for item in leftovers]
    counts = Counter(item.kind for item in leftovers)
    totals = {kind: counts[kind] for kind in KINDS if search.measured}
    return Leftovers(leftovers, totals, search.measured, fetch, search.unmeasured)


class _Search(Struct):
    fetch: bool
    settings: LeftoverSettings
    leftovers: list[Leftover] = field(default_factory=list)
    measured: list[str] = field(default_factory=list)
    unmeasured: list[LeftoverGap] = field(default_factory=list)

    def note(self, place: Path | str, reason: str, detail: str | None = None) -> None:
        self.unmeasured.append(LeftoverGap(str(place), reason, detail and detail.rstrip(".")))

    def repositories_of(self, project: str) -> list[Path]:
        top = Path(project)
        if not (top.is_absolute() and os.path.isdir(top)):
            self.note(project, "absent")
            return []
        own, listed = own_repository(top), []
        try:
            listed = listed_repositories(top, is_a_repository=own is not None)
        except (BadInputError, OSError) as error:
            self.note(top / TABLE_FILE, "unreadable", explain(error)[1])
        folders = [*([own] if own else []), *listed] or [top]
        return list(dict.fromkeys(Path(main_checkout(os.path.realpath(folder))) for folder in folders))

    def look_at(self, repository: Path, not_its_own: list[Path]) -> None:
        if not os.path.exists(repository / ".git"):
            self.note(repository, "no-repository" if os.path.exists(repository) else "absent")
        elif "origin" not in git.read(repository, "remote").split():
            self.note(repository, "no-remote")
        elif default := self._default_branch(repository):
            self.leftovers += Checklist(repository, default, self.settings).leftovers(not_its_own)
            self.measured.append(str(repository))
        else:
            self.note(repository, "no-default-branch")

    def _default_branch(self, repository: Path) -> str | None:
        try:
            if self.fetch:
                command = (*_NO_HOUSEKEEPING, "fetch", "--prune", "origin")
                git.run_unattended(repository, *command, seconds=self.settings.fetch_timeout)
        except git.GitError as error:
            self.note(repository, "fetch-failed", str(error))
        default = git.default_branch(repository)
        return default if default and git.ask(repository, "rev-parse", "--verify", git.REMOTE + default) else None
