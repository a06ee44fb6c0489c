"""The counts that the reviews of ten public projects state, from the store alone. Skipped where the data is absent."""

import json
import shutil
import tarfile

import pytest

from tests.support.world import CHECKOUT

ARCHIVES = CHECKOUT.parent / "shared" / "projects"
pytestmark = pytest.mark.skipif(not ARCHIVES.is_dir(), reason="the public projects are not part of this repository")


def stored(world, name, project):
    with tarfile.open(ARCHIVES / f"{name}.tar.xz") as archive:
        for member in archive:
            if member.isfile() and (inside := member.name.partition("/claude/projects/")[2]):
                (path := world.claude / "projects" / inside).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
    world.project = f"/Users/owner/{project}"
    world.cli("archive").ok()
    shutil.rmtree(world.claude)


def test_a_flag_that_gh_does_not_have(world):
    stored(world, "code-insights", "Workspace/codeInsights/code-insights")
    found = world.cli("search", world.project, "--calls", "Bash(gh pr diff *--stat*)", "--json").ok()
    assert found.err == "12 cases in 11 sessions.\n"
    assert "! unknown flag: --stat" in world.cli("show", json.loads(found.out)[0]["id"][:16]).ok().out


def test_errors_of_zsh_most_of_them_unflagged(world):
    stored(world, "monodreams", "git/roo-oliv/monodreams")
    flags = ("--also", "/Users/owner/.warp/worktrees/monodreams", "--failed", "--json")
    searches = (world.cli("search", world.project, text, *flags).ok() for text in ("no matches found", "== not found"))
    cases = [row for result in searches for row in json.loads(result.out)]
    flagged = [row for row in cases if row["outcome"] == "failed"]
    assert (len(cases), len({row["session"] for row in cases}), len(flagged)) == (22, 15, 6)


def test_a_slow_stop_hook_and_the_cost_that_ccusage_gives(world):
    stored(world, "lock_code_manager", "projects/lock_code_manager")
    metrics = world.metrics(since="2025-01-01")
    assert round(metrics["hook_runs"]["by_hook"]["Stop: entire hooks claude-code stop"]["seconds"] / 60) == 45
    assert round(metrics["cost_usd"]["total"], 2) == 1439.82


def test_a_check_counts_what_the_review_counted(world):
    stored(world, "forge", "Projects/AI/forge")
    world.settings(
        "also: [/Users/owner/conductor/workspaces/forge/*]\n"
        'checks: {a: {before: "Bash(git commit *)", needs: "Bash(cargo test *)", after_edits_to: "**/*.rs"}}'
    )
    assert world.metrics(since="2026-01-26")["checks"] == {"a": {"chances": 25, "broken": 13, "stopped": 0}}


def test_blocks_that_carry_no_prefix(world):
    stored(world, "dotfiles", "dotfiles")
    assert world.metrics(since="2025-01-01")["hook_blocks"]["total"] == 5
