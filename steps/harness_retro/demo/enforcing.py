"""The part of the tour in which a broken rule becomes a check. It runs the commands as the owner would type them."""

import json
import os
import subprocess
import sys
import sysconfig
from contextlib import suppress

from harness_retro.core.code import PACKAGE
from harness_retro.core.console import say
from harness_retro.core.errors import RetroError
from harness_retro.core.interrupts import uninterrupted
from harness_retro.core.scratch import require_room
from harness_retro.demo.checkout import Checkout
from harness_retro.demo.story import PIP_CALL, SECOND_WEEK
from harness_retro.engine.plan import Plan

_REFUSED = 2


def enforce_the_rule(harness: Checkout, finding: str, plan: Plan) -> None:
    project = plan.params["project"].path
    # The guard looks for its checks at and above a session's folder, so the harness is installed there.
    with suppress(OSError):
        (harness.folder.parent / ".claude").symlink_to(harness.folder / ".claude")
    _run(plan, "apply", finding)
    _run(plan, "try")
    payload = {"tool_name": "Bash", "tool_input": PIP_CALL, "cwd": project}
    _run(plan, "guard", stdin=json.dumps(payload), exit_code=_REFUSED)
    harness.commit(f"Enforce uv ({finding})", SECOND_WEEK, ".claude")


def _run(plan: Plan, *words: str, stdin: str = "", exit_code: int = 0) -> None:
    """Its output is indented under it."""
    shown = f"echo '{stdin}' | " if stdin else ""
    say(f"   $ {shown}harness-retro {' '.join(words)}")
    harness, claude_dir = str(plan.params["harness"]), str(plan.params["claude_dir"][0])
    variables = {"HARNESS_RETRO_HOME": str(plan.home), "CLAUDE_CONFIG_DIR": claude_dir, "CLAUDE_PROJECT_DIR": harness}
    # Ctrl-C reaches the command too, which must be left to clear up.
    with uninterrupted():
        done = subprocess.run(
            [sys.executable, "-m", PACKAGE.name, *words],
            cwd=harness,
            env=os.environ | variables | _this_installation(),
            input=stdin.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    say("".join(f"   {line}".rstrip() + "\n" for line in done.stdout.decode(errors="replace").splitlines()))
    if done.returncode != exit_code:
        require_room(plan.home.parent, "")
        raise RetroError(f"the demo's `{words[0]}` ended with exit code {done.returncode}.")


def _this_installation() -> dict[str, str]:
    """The demo also runs from a checkout, whose command is on no PATH."""
    programs = [sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)]
    return {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PATH": os.pathsep.join(programs)}
