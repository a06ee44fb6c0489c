"""`harness-retro apply`: a finding's patch, in the working tree."""

import argparse
import re
import shutil
from pathlib import Path

from harness_retro.checks.check import SETTINGS_FILE
from harness_retro.checks.guard.disk import harness_above
from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.core.console import say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_record
from harness_retro.core.text import shell_word
from harness_retro.engine.choice import require_harness
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.workspace import taking_turns
from harness_retro.patches import edits
from harness_retro.patches.applying import FileChange, changes_for, write_changes
from harness_retro.patches.patch import Patch
from harness_retro.patches.showing import diff_for_the_terminal
from harness_retro.patches.trees import Trees
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos import git

_CHANGES_WHAT_IS_STOPPED = (edits.AddCheck, edits.RegisterGuard, edits.AddPermission, edits.MendMatcher)


def register(commands: Commands, graph: Graph) -> None:
    purpose = "apply a finding's patch to the working tree, without committing it"
    parser = add_command(commands, "apply", purpose, ["apply RT-3", "apply RT-3 --dry-run"], apply)
    parser.add_argument("finding", metavar="RT-n", help="the finding's number")
    parser.add_argument("--dry-run", action="store_true", help="print the diff and change nothing")
    add_params(parser, graph, "harness")


def apply(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    require_harness(plan)
    patch = _patch_of(arguments.finding, plan)
    trees = Trees.of(plan.params["harness"], patch.project)
    with taking_turns(plan):
        try:
            changes = changes_for(trees, patch.edits)
        except edits.PlaceChangedError as error:
            raise BadInputError(
                f"{patch.id} was not applied: {error}; run the retro again for a new patch, or make the change by hand."
            ) from None
        if not changes:
            say(f"The working tree has the patch of {patch.id} already.")
            return 0
        say(diff_for_the_terminal(changes, Redactor(plan.settings.secret_patterns)))
        if not arguments.dry_run:
            write_changes(changes)
            _say_what_is_next(patch, changes, trees)
    return 0


def _patch_of(typed: str, plan: Plan) -> Patch:
    """From the latest run that has one. A finding that stays open keeps its number from retro to retro."""
    if not (number := re.fullmatch(r"(?:RT-?)?(\d{1,9})", typed.strip(), re.IGNORECASE)):
        raise BadInputError(f"'{typed}' is no finding's number; give one as the draft has it, such as RT-3.")
    wanted, files = f"RT-{int(number[1])}", plan.existing("patches", any_value_of="name")
    if not files:
        raise BadInputError(f"no retro has been run to its end in {plan.params['harness']}; run it there first.")
    if git.ask(plan.params["harness"], "ls-files", "--", *map(str, files)):
        raise BadInputError(f"{files[0].parents[1]} is in git, so its patches may be anyone's; remove it from there.")
    known: dict[str, Patch] = {}
    for path in sorted(files, key=lambda it: it.stat().st_mtime_ns):
        try:
            known |= {it.id: it for it in read_record(path, dict[str, Patch]).values()}
        except ValueError:
            raise BadInputError(f"{path} is damaged or of another release; run that retro again.") from None
    if wanted not in known:
        others = f"these have one: {', '.join(known)}" if known else "no finding has one"
        raise BadInputError(f"{wanted} has no patch, so make its change by hand; {others}.")
    return known[wanted]


def _say_what_is_next(patch: Patch, changes: list[FileChange], trees: Trees) -> None:
    names = [it.name for it in changes]
    say(f"\nApplied {patch.id} to {' and '.join(names)}. Nothing is committed.")
    if any(isinstance(it, _CHANGES_WHAT_IS_STOPPED) for it in patch.edits):
        say("`harness-retro try` shows which past calls it would have stopped.")
    if ignored := git.ask(trees.harness, "check-ignore", "--", *(it for it in names if not it.startswith("../"))):
        warn(f"git ignores {' and '.join(ignored.splitlines())}, so the change holds in this checkout alone.")
    if any(isinstance(it, edits.RegisterGuard) for it in patch.edits):
        _warn_if_the_guard_would_idle(trees)


def _warn_if_the_guard_would_idle(trees: Trees) -> None:
    if not shutil.which("harness-retro"):
        warn("the guard is started as harness-retro, which is not on your PATH; install it with pipx.")
    found = harness_above(str(trees.project or trees.harness))
    if trees.project and not (found and Path(found, SETTINGS_FILE).samefile(trees.harness / SETTINGS_FILE)):
        warn(
            f"a session in {trees.project} would not find these checks; link the harness's .claude folder there, "
            f"or add `--harness {shell_word(str(trees.harness))}` to the guard's command."
        )
