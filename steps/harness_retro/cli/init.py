"""`harness-retro init`."""

import argparse
import shutil

from harness_retro.cli.options import Commands, add_command, add_params, home_and_settings, plan_from
from harness_retro.core.console import say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text
from harness_retro.engine.choice import require_harness
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.repos import git
from harness_retro.scaffold.install import HTML, JINJA, SKILL, YAML, install, is_unedited, settings_text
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

    marker = home_and_settings(graph)[1].get("block_marker", str)
    is_unused = _no_hook_says(marker, plan)
    say(f"In {harness}:")
    for file, content, comment in (
        ("skill", read_text(SKILL), HTML),
        ("template", read_text(plan.path("default_template")), JINJA),
        ("settings", settings_text(takes_every_refusal=is_unused), YAML),
    ):
        report(file, install(content, plan.path(file), comment))
    report("test_script", add_hooks_test(plan.path("test_script")))
    if is_unused and is_unedited(plan.path("settings")):
        say(f'\nYour hooks never say {marker}, so the settings have block_marker: "", and every refusal is a block.')
    elif is_unused and plan.settings.get("block_marker", str) == marker:
        warn(f'your hooks never say {marker}, so no refusal counts as a block; add block_marker: "" to the settings.')
    say("\nCommit these files to the default branch, then type /harness-retro ~/your-project in a session there.")
    files = [str(plan.path(file).relative_to(harness)) for file in ("skill", "template", "settings", "test_script")]
    if ignored := git.ask(harness, "check-ignore", "--", *files):
        warn(
            f"git ignores {', '.join(ignored.splitlines())}, and a retro's worktree would lack them; use `git add -f`."
        )
    if not shutil.which("harness-retro"):
        warn("the skill and tests/run.sh call harness-retro, which is not on your PATH; install it with pipx.")
    return 0


def _no_hook_says(marker: str, plan: Plan) -> bool:
    """The harness's own PreToolUse hooks decide; if it has none, the user's and the plugins'. Nothing is run."""
    # Imported only now, because every other command would start slower.
    from harness_retro.hooks.replay.inputs import setup_of
    from harness_retro.hooks.replay.setup import is_the_guard

    try:
        setup = setup_of(plan.params["harness"], None, plan.params["claude_dir"], plan.settings)
    except BadInputError as error:
        warn(f"the hooks were not looked at, so block_marker stays as it is: {error}")
        return False
    # The guard's refusals count under either setting.
    every = [handler for handler in setup.client.handlers if not is_the_guard(handler)]
    handlers = [handler for handler in every if handler.scope in ("project", "local")] or every
    return bool(handlers) and not any(marker in setup.code_of(handler) for handler in handlers)
