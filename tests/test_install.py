"""The package as a user gets it: installed away from the checkout."""

import os
import shutil
import sys

import pytest

from tests.support.world import CHECKOUT, git, process

PIP = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_works_when_installed(tmp_path, source):
    copy, target = tmp_path / "copy", tmp_path / "installed"
    shutil.copytree(CHECKOUT / "steps", copy / "steps", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "pipeline.yaml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, copy)
    if source == "wheel":
        process([*PIP, "wheel", *OFFLINE, "--wheel-dir", str(tmp_path), str(copy)]).ok()
        [requirement] = map(str, tmp_path.glob("*.whl"))
    else:
        git(copy, "init")
        git(copy, "add", ".")
        git(copy, "commit", "-m", "release")
        requirement = f"git+{copy.as_uri()}"
    process([*PIP, "install", *OFFLINE, "--target", str(target), requirement]).ok()
    shutil.rmtree(copy)

    environment = os.environ | {"PYTHONPATH": str(target)}
    where = "from harness_retro.engine.pipeline import default_source; print(default_source())"
    assert process([sys.executable, "-c", where], env=environment).ok().out.startswith(str(target))
    assert "\nDraft: " in process([str(target / "bin" / "harness-retro"), "demo"], env=environment).ok().out
