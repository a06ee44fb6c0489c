"""Refuses to publish what would leak a secret or undo someone's work."""

from pathlib import Path
from typing import Any

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text
from harness_retro.core.text import shell_word
from harness_retro.publishing.checkout import Checkout
from harness_retro.publishing.secrets import find_secrets
from harness_retro.publishing.texts import Texts
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos import git

_SECRETS_NAMED = 20


def refuse_ignored(checkout: Checkout) -> None:
    if ignored := checkout.ignored():
        raise BadInputError(f"git ignores {ignored[0]}, which is part of the retro; take it out of .gitignore.")


def refuse_secrets(checkout: Checkout, branch: str | None, invented_inputs: list[Any], redact: Redactor) -> None:
    """Looks in the files, and in the branch's unpushed commits, which would go out too."""
    present = [file for file in checkout.changed_since(checkout.base) if (checkout.top / file).exists()]
    versions = [(file, "", read_text(checkout.top / file)) for file in present]
    for sha in checkout.unpushed(branch) if branch else ():
        versions += [(file, f" in the commit {sha[:9]}", checkout.text_of(sha, file)) for file in checkout.own(sha)]
    found = {
        f"  {file}:{secret.line}{where}: {secret.excerpt}": where
        for file, where, text in versions
        for secret in find_secrets(
            Path(file).name, text, checkout.text_of(checkout.base, file), invented_inputs, redact
        )
    }
    if not found:
        return
    lines = ["Nothing was published, because this looks like a secret:", *list(found)[:_SECRETS_NAMED]]
    if len(found) > _SECRETS_NAMED:
        lines.append(f"  and {len(found) - _SECRETS_NAMED} more")
    lines.append(
        "Replace each with <redacted>, or reword what is harmless, and publish again. The corpus and the "
        "draft's blocks come from the exports and labels: mend those, and run the retro again."
    )
    if branch and any(found.values()):
        pushed = checkout.commit_of(git.REMOTE + branch) or checkout.merge_base(git.LOCAL + branch) or checkout.base
        lines.append(f"To undo the unpushed commits and keep their files, run `git reset {pushed[:9]}` on {branch}.")
    raise BadInputError("\n".join(lines))


def refuse_merged_namesake(checkout: Checkout, texts: Texts) -> None:
    if checkout.has_draft(checkout.main) and not any(map(checkout.has_draft, ("HEAD", checkout.base))):
        raise BadInputError(
            f"origin/{checkout.default} has a retro named {texts.name} that this checkout has not pulled; move the "
            f"retro's files aside, pull, and carry your changes over, or, if it is another one, {texts.renaming}."
        )


def require_usable(checkout: Checkout, branch: str, copied: str | None) -> None:
    """Refuses a branch that is checked out elsewhere, or whose work a commit from here would undo.

    `copied` is the last commit that was made from this checkout's files while it stayed on another branch.
    """
    local, remote, word = git.LOCAL + branch, git.REMOTE + branch, shell_word(branch)
    for worktree in git.worktrees(checkout.top) if branch != checkout.branch else ():
        if worktree.branch == local and "prunable" not in worktree.marks:
            raise BadInputError(f"the retro's branch {branch} is checked out in {worktree.path}; publish from there.")
    steps = [] if branch == checkout.branch else ["move the retro's files aside", f"run `git switch {word}`"]
    if checkout.commit_of(remote) and not checkout.contains(local, remote):
        fault = f"origin/{branch} has commits that are not here"
        steps.append(f"run `git pull --rebase --autostash origin {word}`")
    elif (tip := checkout.commit_of(local)) and tip != copied and checkout.would_replace(tip):
        fault = f"{branch} holds a version of the retro that the files here were not made from"
    else:
        return
    steps += ["carry your changes over"] if branch != checkout.branch else []
    raise BadInputError(f"{fault}, and that work must not be undone; {', '.join(steps)}, and publish again.")
