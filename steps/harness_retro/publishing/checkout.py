"""The harness's git checkout: which of the retro's files are new, and which branch they go to."""

import itertools
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.repos import git


class Checkout(Struct, frozen=True, dict=True):
    top: Path
    default: str
    # The retro's files as globs, relative to `top`. The first is the draft.
    patterns: tuple[str, ...]

    @property
    def main(self) -> str:
        return git.REMOTE + self.default

    @cached_property
    def base(self) -> str:
        """The last commit that the checkout shares with the remote's default branch."""
        if base := self.merge_base("HEAD"):
            return base
        raise BadInputError(f"{self.top} shares no commit with origin/{self.default}; push or fetch that branch first.")

    @cached_property
    def start(self) -> str:
        """Where a new branch begins. After a squash merge, one from the base would add the retro a second time."""
        is_in = self._was_squashed("HEAD") and not set(self._differing("HEAD", self.main)) & set(self.files)
        return self.main if is_in else self.base

    @cached_property
    def files(self) -> list[str]:
        """The retro's files: those that are there, and those that were deleted, such as an abandoned export."""
        listed = self._paths("ls-files", "-z", "--cached", "--others", "--", *self.patterns)
        in_git = (self._paths("ls-tree", "-rz", "--name-only", ref) for ref in ("HEAD", self.base))
        return sorted(filter(self._is_the_retros, {*listed, *itertools.chain(*in_git)}))

    @property
    def branch(self) -> str:
        return git.branch_name(git.current_ref(self.top))

    def ignored(self) -> list[str]:
        return self._paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *self.patterns)

    def own(self, commit: str) -> list[str]:
        """The retro's files that the commit has changed since it left the default branch."""
        return list(filter(self._is_the_retros, self._differing(self.merge_base(commit) or self.base, commit)))

    def changed_since(self, commit: str) -> list[str]:
        there = [file for file in self.files if os.path.exists(self.top / file)]
        blobs = dict(zip(there, git.read(self.top, "hash-object", "--", *there).split(), strict=True))
        files = sorted({*self.files, *self.own(commit)})
        return [file for file in files if blobs.get(file) != self.commit_of(f"{commit}:{file}")]

    def would_replace(self, commit: str) -> bool:
        """Whether the files here differ from what the commit did to them, and the checkout never had that commit."""
        return not self.contains("HEAD", commit) and bool(set(self.own(commit)) & set(self.changed_since(commit)))

    def overtaken(self, commit: str) -> list[str]:
        """The retro's files that both the commit and the default branch have changed, each in its own way."""
        theirs = set(self._differing(self.merge_base(commit) or self.base, self.main))
        return sorted(theirs.intersection(self.own(commit), self._differing(commit, self.main)))

    def left_out(self, commit: str) -> list[str]:
        """The owner's changes to tracked files outside the retros that the commit lacks, such as a mended hook."""
        edited = [entry[3:] for entry in self._paths("status", "-z", "--porcelain", "--no-renames", "-uno")]
        committed = set(self._differing(self.base, "HEAD")) & set(self._differing(commit, "HEAD"))
        retros = f"{os.path.dirname(self.patterns[0])}/"
        return sorted(file for file in committed.union(edited) if not file.startswith(retros))

    def commit_of(self, ref: str) -> str | None:
        return git.ask(self.top, "rev-parse", "--quiet", "--verify", ref)

    def merge_base(self, ref: str) -> str | None:
        return git.ask(self.top, "merge-base", ref, self.main)

    def contains(self, ref: str, other: str) -> bool:
        return git.ask(self.top, "merge-base", "--is-ancestor", other, ref) is not None

    def has_draft(self, commit: str) -> bool:
        return self.commit_of(f"{commit}:{self.patterns[0]}") is not None

    def text_of(self, commit: str, file: str) -> str:
        return git.ask(self.top, "cat-file", "blob", f"{commit}:{file}") or ""

    def unpushed(self, branch: str) -> list[str]:
        """The branch's commits that touch the retro's files and that origin has not seen."""
        selection = (git.LOCAL + branch, "--not", "--remotes=origin", "--", *self.patterns)
        return (git.ask(self.top, "rev-list", *selection) or "").split()

    def choose_branch(self, name: str, long_lived: Iterable[str]) -> str:
        """The current branch if it holds only this retro's work, else `retro/<name>`."""
        is_shared = any(fnmatchcase(self.branch, pattern) for pattern in ("", self.default, *long_lived))
        if not is_shared and self._holds_no_other_work() and not self._was_squashed("HEAD"):
            return self.branch
        # git cannot have a branch and a folder of branches under one name.
        first = f"retro-{name}" if self._refs_of("retro") else f"retro/{name}"
        names = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
        return next(branch for branch in names if not self._was_merged(branch))

    def _holds_no_other_work(self) -> bool:
        """A branch that is named for the retro may also hold the changes that the retro led to."""
        others = set(self._differing(self.base, "HEAD")) - set(self.files)
        folder = os.path.dirname(self.patterns[0])
        has_another_retro = any(fnmatchcase(file, f"{folder}/*.metrics.json") for file in others)
        is_named_so = re.search(r"(?<!harness-)(?<![a-z])retro(?![a-z])", self.branch, re.IGNORECASE)
        return not others or bool(is_named_so and not has_another_retro)

    def _was_merged(self, branch: str) -> bool:
        refs = self._refs_of(branch)
        is_in = any(self.contains(self.main, ref) for ref in refs) and self.has_draft(self.main)
        return is_in or any(map(self._was_squashed, refs))

    def _was_squashed(self, ref: str) -> bool:
        return self.has_draft(self.main) and self.has_draft(ref) and not self.has_draft(self.merge_base(ref) or ref)

    def _refs_of(self, branch: str) -> list[str]:
        return [ref for ref in (git.LOCAL + branch, git.REMOTE + branch) if self.commit_of(ref)]

    def _differing(self, commit: str, other: str) -> list[str]:
        return self._paths("diff-tree", "-r", "-z", "--name-only", commit, other, "--")

    def _is_the_retros(self, file: str) -> bool:
        return any(fnmatchcase(file, pattern.replace("[", "[[]")) for pattern in self.patterns)

    def _paths(self, *arguments: str) -> list[str]:
        return list(filter(None, git.read(self.top, *arguments).split("\0")))
