"""What finished tasks left in one repository, each with a command to clear it, as of the last fetch."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from harness_retro.core.text import shell_word
from harness_retro.repos import git
from harness_retro.repos.branches import MERGED, SQUASHED, LeftoverSettings, judge_branches, merged_for_git
from harness_retro.repos.worktrees import SDD, has_ignored_files, is_in_use, stranded_commits

# In the order in which their commands must be run: a worktree goes after the files in it, and before its branch.
KINDS = ("checkout", "sdd-workspace", "worktree", "local-branch", "remote-branch", "openspec-change")
_CHANGES = "openspec/changes/"


class Leftover(Struct, frozen=True):
    kind: str
    repo: str
    item: str
    hint: str
    why: str


class Checklist:
    def __init__(self, repository: Path, default: str, settings: LeftoverSettings) -> None:
        self._repository, self._default = repository, default
        self._main, *self._linked = git.worktrees(repository)
        self._branches = judge_branches(repository, default, self._is_in_use, settings)
        self._finished = self._branches.finished
        self._done = [it for it in self._linked if it.branch in self._finished and "prunable" not in it.marks]
        self._with_ignored_files = {worktree.branch: worktree for worktree in self._done if has_ignored_files(worktree)}
        self._is_idle = self._main_checkout_is_idle()

    def leftovers(self, not_its_own: Iterable[Path]) -> list[Leftover]:
        """Changes under `not_its_own` do not make the checkout dirty."""
        found = (self._checkout(not_its_own), self._sdd(), self._worktrees(), self._local(), self._remote())
        return [
            Leftover(kind, str(self._repository), *fields)
            for kind, items in zip(KINDS, (*found, self._openspec()), strict=True)
            for fields in items
        ]

    def _is_in_use(self, ref: str) -> bool:
        return any(is_in_use(worktree) for worktree in self._linked if worktree.branch == ref)

    def _main_checkout_is_idle(self) -> bool:
        """False while it is on an unfinished branch or has commits of its own: work is going on there."""
        if "detached" in self._main.marks:
            return self._count(f"{git.REMOTE}{self._default}..HEAD") == 0
        return self._main.branch == git.LOCAL + self._default or self._main.branch in self._finished

    def _count(self, commits: str) -> int:
        return int(git.ask(self._repository, "rev-list", "--count", commits, "--") or 0)

    def _checkout(self, not_its_own: Iterable[Path]) -> Iterator[tuple[str, str, str]]:
        if not self._is_idle:
            return
        top = self._repository
        others = [*not_its_own, *(worktree.path for worktree in self._linked), top / ".superpowers"]
        left_out = [f":(exclude,literal){path.relative_to(top).as_posix()}" for path in others if top in path.parents]
        hints = {}
        ours, theirs = git.LOCAL + self._default, git.REMOTE + self._default
        if self._count(f"{ours}..{theirs}") and self._count(f"{theirs}..{ours}"):
            # Whether to rebase the local commits or to drop them is the owner's choice.
            hints["diverged"] = (
                f"git log --oneline --left-right {shell_word(f'{self._default}...origin/{self._default}')}"
            )
        elif self._count(f"HEAD..{theirs}"):
            switch = "" if self._main.branch == ours else self._switch()
            hints["behind"] = f"{switch}git pull --ff-only origin {shell_word(self._default)}"
        if git.read(top, "status", "--porcelain", "--untracked-files=all", "--", ".", *left_out):
            hints["dirty"] = "git status"
        if hints:
            yield (
                git.branch_name(self._main.branch) or "HEAD",
                " && ".join(reversed(hints.values())),
                "-and-".join(hints),
            )

    def _switch(self) -> str:
        return f"git switch {shell_word(self._default)} && "

    def _sdd(self) -> Iterator[tuple[str, str, str]]:
        for path in _workspaces(self._repository) if self._is_idle else ():
            if not self._branches.is_named_after_a_task(path.name):
                yield f"{SDD}/{path.name}", f"rm -r {shell_word(path.as_posix())}", "no-active-task"
        for path in (path for worktree in self._done for path in _workspaces(worktree.path)):
            yield str(path), f"rm -r {shell_word(path.as_posix())}", "no-active-task"

    def _worktrees(self) -> Iterator[tuple[str, str, str]]:
        stranded = stranded_commits(self._repository)
        for worktree in self._linked:
            item, remove = str(worktree.path), f"git worktree remove {shell_word(worktree.path.as_posix())}"
            if commit := stranded.get(worktree.path):
                yield item, f"git branch rescued-{commit[:12]} {commit} && {remove}", "stranded-commit"
            elif "prunable" in worktree.marks:
                # A prune would also drop the worktrees that alone hold a commit.
                yield item, remove if stranded else "git worktree prune", "prunable"
            elif worktree.branch in self._with_ignored_files:
                yield item, _show_ignored(worktree), "ignored-files"
            elif why := self._finished.get(worktree.branch):
                yield item, remove, why

    def _local(self) -> Iterator[tuple[str, str, str]]:
        # The hints take the main checkout from a finished branch to the default one.
        heads = ["HEAD", git.LOCAL + self._default] if self._main.branch in self._finished else ["HEAD"]
        deletable = merged_for_git(self._repository, heads)
        for ref, name, why in self._finished_under(git.LOCAL):
            if worktree := self._with_ignored_files.get(ref):
                yield name, _show_ignored(worktree), "in-a-worktree"
                continue
            word = "-- " * name.startswith("-") + shell_word(name)
            # git cannot see a squash, so only -D deletes that branch. -d refuses whatever is not merged.
            hint = f"git branch {'-D' if why == SQUASHED else '-d'} {word}"
            if why == MERGED and ref not in deletable:
                hint = f"git branch -u {shell_word(f'origin/{self._default}')} {word} && {hint}"
            yield name, self._switch() + hint if ref == self._main.branch else hint, why

    def _remote(self) -> Iterator[tuple[str, str, str]]:
        tags = git.read(self._repository, "for-each-ref", "--format=%(refname:strip=2)", "refs/tags/").split("\n")
        for _, name, why in self._finished_under(git.REMOTE):
            is_ambiguous = not name[0].isalnum() or name in tags or name.startswith(("refs/", "heads/", "tags/"))
            yield name, f"git push origin --delete {shell_word(git.LOCAL + name if is_ambiguous else name)}", why

    def _finished_under(self, prefix: str) -> list[tuple[str, str, str]]:
        return [
            (ref, git.branch_name(ref), why) for ref, why in sorted(self._finished.items()) if ref.startswith(prefix)
        ]

    def _openspec(self) -> Iterator[tuple[str, str, str]]:
        listing = git.read(self._repository, "ls-tree", "-d", "-z", "--name-only", git.REMOTE + self._default, _CHANGES)
        for folder in filter(None, listing.split("\0")):
            change = folder.removeprefix(_CHANGES)
            in_a_name = re.compile(rf"(?:^|/)(?:\d+-)?{re.escape(change)}$")
            is_active = any(path.startswith(f"{folder}/") for path in self._branches.active_paths)
            if change != "archive" and not is_active and not any(map(in_a_name.search, self._branches.active_names)):
                yield folder, f"openspec archive {'-- ' * change.startswith('-')}{shell_word(change)}", "not-archived"


def _workspaces(checkout: Path) -> list[Path]:
    _, folders, files = next(os.walk(checkout / SDD), ("", [], []))
    return [checkout / SDD / name for name in sorted(folders + files) if not name.startswith(".")]


def _show_ignored(worktree: git.Worktree) -> str:
    return f"git -C {shell_word(worktree.path.as_posix())} status --short --ignored"
