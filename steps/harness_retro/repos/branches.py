"""Which of a repository's branches belong to finished tasks."""

import fnmatch
import re
from collections.abc import Callable, Collection
from pathlib import Path

from msgspec import Struct

from harness_retro.repos import git
from harness_retro.repos.merges import Unmerged
from harness_retro.repos.started import Starts, Tip

MERGED, SQUASHED, GONE = "merged", "squashed-or-rebased", "upstream-gone"


class LeftoverSettings(Struct, frozen=True):
    """The `leftovers` group of pipeline.yaml, which explains each."""

    keep: list[str]
    started_days: int
    fetch_timeout: int


class Branches(Struct, frozen=True):
    # Full ref -> why it is finished.
    finished: dict[str, str]
    # The names of the unfinished branches, and the paths that they change.
    active_names: set[str]
    active_paths: set[str]

    def is_named_after_a_task(self, name: str) -> bool:
        """Whether the name fits an unfinished branch, or a plan that such a branch writes. In doubt, True."""
        words = _words(name)
        branches = (_words(branch) for branch in self.active_names)
        topics = (_words(re.sub(r"^.*/(?:\d+-)?|^\d+-", "", branch)) for branch in self.active_names)
        plans = (_words(Path(path).stem) for path in self.active_paths if path.endswith(".md"))
        return any(words in branch for branch in branches) or any(it in words for it in topics) or words in plans


def _words(name: str) -> str:
    """The name's words without any date, between dashes, so that `in` matches only whole words."""
    words = re.findall(r"[^\W_]+", re.sub(r"\d{4}-\d\d-\d\d", "", name).lower())
    return f"-{'-'.join(words) or name}-"


def judge_branches(
    repository: Path, default: str, is_in_use: Callable[[str], bool], settings: LeftoverSettings
) -> Branches:
    """A branch and its twin on the remote are one task, which is finished only when both are."""
    tips, upstreams = _read_refs(repository)
    tasks = _tasks(tips, upstreams, [default, *settings.keep])
    commits = {tips[ref].commit for refs in tasks.values() for ref in refs}
    unmerged = Unmerged(repository, tips[git.REMOTE + default].commit, commits)
    copied = unmerged.copied()
    starts = Starts(repository, default, tips, settings.started_days) if tasks else None
    branches = Branches({}, set(), set())
    for name, refs in tasks.items():
        reasons = {
            ref: SQUASHED if commit in copied else GONE if commit in unmerged else MERGED
            for ref in refs
            if (commit := tips[ref].commit)
        }
        is_gone = all(ref in upstreams and upstreams[ref] not in tips for ref in refs)
        is_merged = GONE not in reasons.values() and starts is not None and not starts.is_just_started(refs)
        if (is_gone or is_merged) and not any(map(is_in_use, refs)):
            branches.finished.update(reasons)
        else:
            branches.active_names.add(name)
            branches.active_paths.update(path for ref in refs for path in unmerged.changes.get(tips[ref].commit, ()))
    return branches


def _read_refs(repository: Path) -> tuple[dict[str, Tip], dict[str, str]]:
    form = "--format=%(refname) %(objectname) %(committerdate:unix) %(upstream) %(symref)"
    tips, upstreams = {}, dict[str, str]()
    for line in git.read(repository, "for-each-ref", form, git.LOCAL, git.REMOTES).split("\n"):
        ref, commit, time, upstream, target = line.split(" ")
        if not target:
            tips[ref] = Tip(commit, int(time or 0))
            upstreams |= {ref: upstream} if upstream else {}
    return tips, upstreams


def _tasks(tips: Collection[str], upstreams: dict[str, str], kept: list[str]) -> dict[str, list[str]]:
    """Each task's refs, under the branch's name. Where the local name differs, the remote's is used."""

    def is_kept(name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in kept)

    tasks: dict[str, list[str]] = {}
    for ref in (ref for ref in tips if ref.startswith((git.LOCAL, git.REMOTE))):
        name, upstream = git.branch_name(ref), upstreams.get(ref, "")
        has_its_own_twin = git.REMOTE + name in tips or not upstream.startswith(git.REMOTE)
        if not is_kept(name):
            twin = name if has_its_own_twin or is_kept(git.branch_name(upstream)) else git.branch_name(upstream)
            tasks.setdefault(twin, []).append(ref)
    return tasks


def merged_for_git(repository: Path, heads: Collection[str]) -> set[str]:
    """The branches that `git branch -d` deletes whichever of `heads` is checked out.

    git requires a branch to be merged into its upstream, or into HEAD if it has none.
    """
    listings = (
        git.ask(repository, "for-each-ref", "--format=%(refname)", f"--merged={head}", git.LOCAL) for head in heads
    )
    in_heads = set.intersection(*(set((listing or "").split("\n")) for listing in listings))
    listing = git.read(repository, "for-each-ref", "--format=%(refname) %(upstream:trackshort)", git.LOCAL)
    tracks = dict(line.partition(" ")[::2] for line in listing.split("\n"))
    return {ref for ref, track in tracks.items() if (">" not in track if track else ref in in_heads)}
