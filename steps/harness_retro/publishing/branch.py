"""Commits the retro's files to its branch and pushes that. Nothing is forced, and no other branch moves."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.scratch import scratch_folder
from harness_retro.publishing.checkout import Checkout
from harness_retro.repos import git


class Origin:
    def __init__(self, top: Path, variables: Mapping[str, str]) -> None:
        self._top, self._variables = top, {"GIT_TERMINAL_PROMPT": "0", **variables}

    def fetch(self) -> str:
        """Returns the default branch."""
        default = git.named_head(self._git("ls-remote", "--symref", "origin", "HEAD"))
        if default is None:
            raise BadInputError("origin has no default branch yet; push the harness's own commits first.")
        # Spelled out, because a single-branch clone would fetch too little, and a mirror would move local branches.
        every_branch = f"+{git.LOCAL}*:{git.REMOTE}*"
        self._git("fetch", "--quiet", "--prune", "--no-tags", "--no-prune-tags", "--refmap=", "origin", every_branch)
        return default

    def push(self, branch: str) -> None:
        ref = git.LOCAL + branch
        self._git("push", "--quiet", "--no-follow-tags", "--set-upstream", "origin", f"{ref}:{ref}")

    def _git(self, verb: str, *arguments: str) -> str:
        # A proxy would read the token or password in a plain request. This option outranks every other proxy of git's.
        no_proxy = ["-c", "remote.origin.proxy="] if self._is_plain_http(for_push=verb == "push") else []
        try:
            return git.run(self._top, *no_proxy, verb, *arguments, variables=self._variables)
        except git.GitError as error:
            raise BadInputError(f"`git {verb}` failed ({error}); mend that and publish again.") from None

    def _is_plain_http(self, for_push: bool) -> bool:
        urls = git.ask(self._top, "remote", "get-url", *(("--push", "--all") if for_push else ()), "origin") or ""
        return any(url.startswith("http://") for url in urls.split("\n"))


def enter(checkout: Checkout, branch: str) -> bool:
    """Creates the branch if need be, and switches to it only if that changes no file. True if it switched."""
    with _explained(branch):
        tip = checkout.commit_of(git.LOCAL + branch)
        if tip is None:
            git.run(checkout.top, "branch", "--no-track", branch, tip := checkout.start)
        if moves := branch != checkout.branch and tip == checkout.commit_of("HEAD"):
            git.run(checkout.top, "switch", "--quiet", branch)
    return moves


def commit(checkout: Checkout, branch: str, message: str) -> list[str]:
    """Returns the files that changed."""
    with _explained(branch):
        if changed := checkout.changed_since(git.LOCAL + branch):
            if branch == checkout.branch:
                _commit_in(checkout.top, changed, message)
            else:
                _commit_aside(checkout.top, branch, changed, message)
    return changed


@contextmanager
def _explained(branch: str) -> Iterator[None]:
    try:
        yield
    except git.GitError as error:
        raise BadInputError(f"the commit to {branch} failed ({error}); mend that and publish again.") from None


def _commit_in(folder: Path, files: list[str], message: str) -> None:
    """`--only` leaves out whatever else the owner has staged."""
    if there := [file for file in files if os.path.exists(folder / file)]:
        git.run(folder, "--literal-pathspecs", "add", "--", *there)
    git.run(folder, "--literal-pathspecs", "commit", "--quiet", "--only", "--message", message, "--", *files)


def _commit_aside(top: Path, branch: str, files: list[str], message: str) -> None:
    """In a worktree of its own, so that the harness's commit hooks and signing apply as usual."""
    with scratch_folder() as scratch:
        side = scratch / "publish"
        # Forced, because a killed run may have left git's record of such a worktree.
        git.run(top, "worktree", "add", "--quiet", "--force", str(side), branch)
        try:
            for file in files:
                (side / file).parent.mkdir(parents=True, exist_ok=True)
                (side / file).unlink(missing_ok=True)
                if os.path.exists(top / file):
                    shutil.copy(top / file, side / file, follow_symlinks=False)
            _commit_in(side, files, message)
        finally:
            git.run(top, "worktree", "remove", "--force", str(side))
