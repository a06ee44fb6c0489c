"""`harness-retro init`."""

import argparse
import shutil

from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.core.console import say, warn
from harness_retro.engine.choice import require_harness
from harness_retro.engine.graph import Graph
from harness_retro.repos import git
from harness_retro.scaffold.install import HTML, JINJA, SETTINGS, SKILL, YAML, install
from harness_retro.scaffold.test_script import add_hooks_test


def register(commands: Commands, graph: Graph) -> None:
    purpose = "install the skill, the settings and the corpus test into a harness"
    add_params(add_command(commands, "init", purpose, ["init", "init --harness ~/harness"], init), graph, "harness")


def init(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    require_harness(plan)
    harness = plan.params["harness"]

    def report(file: str, done: str) -> None:
        say(f"  {done:<14} {plan.path(file).relative_to(harness)}")

    say(f"In {harness}:")
    for file, source, comment in (
        ("skill", SKILL, HTML),
        ("template", plan.path("default_template"), JINJA),
        ("settings", SETTINGS, YAML),
    ):
        report(file, install(source, plan.path(file), comment))
    report("test_script", add_hooks_test(plan.path("test_script")))
    say("\nCommit these files to the default branch, then type /harness-retro ~/your-project in a session there.")
    files = [str(plan.path(file).relative_to(harness)) for file in ("skill", "template", "settings", "test_script")]
    if ignored := git.ask(harness, "check-ignore", "--", *files):
        warn(
            f"git ignores {', '.join(ignored.splitlines())}, and a retro's worktree would lack them; use `git add -f`."
        )
    if not shutil.which("harness-retro"):
        warn("the skill and tests/run.sh call harness-retro, which is not on your PATH; install it with pipx.")
    return 0
