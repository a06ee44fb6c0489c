"""The harness as it was at a commit, in a folder of our own. Its working tree, index and stash are only read."""

import os
import shutil
from pathlib import Path

from harness_retro.checks.check import SETTINGS_FILE
from harness_retro.core.errors import BadInputError
from harness_retro.core.system import IS_UNIX
from harness_retro.harness.hooks import settings_files
from harness_retro.harness.in_force import LOCAL_SETTINGS, Whereabouts
from harness_retro.hooks.replay.setup import Setup, read_setup
from harness_retro.repos import git

# With these a checkout writes nothing into the repository, runs none of its git hooks, and leaves no file out.
_OPTIONS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false")
_OFFLINE = {"GIT_LFS_SKIP_SMUDGE": "1", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def commit_of(harness: Path, ref: str) -> str | None:
    """None for the `HEAD` of a repository that has no commit yet."""
    if git.top_level(harness) is None:
        raise BadInputError(f"{harness} is in no git repository, so there is nothing to compare with; run `git init`.")
    commit = git.ask(harness, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None and ref != "HEAD":
        raise BadInputError(f"--base {ref} is no commit of {harness}; name a branch, a tag or a commit, such as main.")
    return commit


def setup_at(commit: str | None, ref: str, now: Setup, folder: Path) -> Setup:
    """`folder` is empty. The user's files and the plugins are today's, as git does not have them."""
    where = now.where
    _check_out(where.harness, commit, folder)
    _carry_over(now, folder)
    project = where.project
    if project and project.is_relative_to(where.harness):
        project = folder / project.relative_to(where.harness)
    then = Whereabouts(folder, where.users, project, (where.harness, *where.twins))
    try:
        return read_setup(then, now.settings, needs_its_files=False)
    except BadInputError as error:
        fault = str(error).replace(f"{folder}{os.sep}", "").partition("; ")[0]
        raise BadInputError(f"at {ref}, {fault}; name a commit without that fault in --base.") from None


def unversioned(setup: Setup) -> tuple[list[Path], list[Path]]:
    """The harness's files in use that no commit can have, as git ignores them or they are a submodule's.

    First the settings, which count as new, or nothing in them could ever be tried. Then the rest, which stay the same.
    """
    harness = setup.where.harness
    listed = git.read(harness, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    known = {Path(name) for name in listed.split("\0")}
    used = (path.relative_to(harness) for path in setup.files_used if path.is_relative_to(harness))
    # git knows a file behind a linked folder by that link.
    others = [it for it in used if it not in known and not any((harness / up).is_symlink() for up in it.parents[:-1])]
    named = {*settings_files(harness, setup.settings.settings), harness / SETTINGS_FILE}
    rest = [it for it in others if harness / it not in named and it != LOCAL_SETTINGS]
    return [it for it in others if harness / it in named], rest


def _check_out(harness: Path, commit: str | None, folder: Path) -> None:
    """The folder becomes a repository with the commit's index, so that it tells ignored files as the harness does."""
    git.run(folder, "init", "--quiet", "--template=")
    tree = git.ask(harness, "rev-parse", "--verify", "--quiet", f"{commit}:./") if commit else None
    if tree is None:
        return
    top, options = git.top_level(harness) or harness, [word for option in _OPTIONS for word in ("-c", option)]
    variables = _OFFLINE | {"GIT_INDEX_FILE": str(folder / ".git" / "index")}
    git.run(top, *options, "read-tree", tree, variables=variables)
    git.run(top, *options, "checkout-index", "--all", f"--prefix={folder.as_posix()}/", variables=variables)


def _carry_over(now: Setup, folder: Path) -> None:
    harness = now.where.harness
    for file in unversioned(now)[1]:
        if not os.path.lexists(copy := folder / file) and copy.resolve().is_relative_to(folder):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(harness / file, copy)
    # Installed packages, and relative links that lead out of the harness, which lead nowhere from here.
    # Windows allows few users to make links, and starts no hook that would need them.
    kit = now.kits[-1]
    leaving = {up for file in kit.files for up in (file, *file.parents[:-1]) if (folder / up).is_symlink()}
    for path in sorted(kit.links | leaving):
        link = folder / path
        is_lost = not link.exists() and (link.is_symlink() or not (harness / path).is_file())
        if IS_UNIX and is_lost and link.parent.resolve().is_relative_to(folder):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to((harness / path).resolve())
