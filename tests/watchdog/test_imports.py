"""The modules that every retro imports, and the hook that every tool call runs, must load little."""

import sys
from pathlib import Path

import pytest

import harness_retro
from tests.support.world import process

STEPS = str(Path(harness_retro.__file__).parents[1])


def loaded_by(module, *flags, first="sys"):
    """The modules from outside the standard library that it adds to those of `first`."""
    code = (
        f"import sys, {first}; sys.path.insert(0, {STEPS!r}); before = {{*sys.modules}}; "
        f"import harness_retro.{module}; print(*{{*sys.modules}} - before)"
    )
    names = process([sys.executable, *flags, "-c", code]).ok().out.split()
    # The standard library's list lacks the generated `_sysconfigdata_*`.
    return {name for name in names if name.split(".")[0] not in sys.stdlib_module_names and name[0] != "_"}


def test_the_evidence_needs_only_the_standard_library_core_and_cores_json_library():
    """Its arguments and its result are msgspec records, and every retro has that library loaded already."""
    loaded = loaded_by("watchdog.evidence", first="msgspec")
    assert {name for name in loaded if not name.startswith("harness_retro.core")} == {
        "harness_retro",
        *(f"harness_retro.watchdog{part}" for part in ("", ".evidence", ".database", ".places")),
    }


def test_the_jira_keys_need_nothing_more_than_git_does():
    loaded = loaded_by("bridge.keys", first="msgspec, harness_retro.repos.git")
    assert {name for name in loaded if not name.startswith("harness_retro.core")} == {
        "harness_retro.repos.remote_address",
        *(f"harness_retro.bridge{part}" for part in ("", ".keys", ".database", ".identity")),
    }


@pytest.mark.parametrize("modules", [["beat"], ["heartbeat", "events"], ["failures"]])
def test_the_hook_needs_the_standard_library_alone(modules):
    own = {f"harness_retro.watchdog.{module}" for module in modules}
    assert loaded_by(f"watchdog.{modules[0]}", "-I", "-S") == {"harness_retro", "harness_retro.watchdog", *own}
