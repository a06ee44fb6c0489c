"""Past a limit the run goes on. It runs under caps on memory and processor time, which quadratic work would break."""

import json
import resource
import sys

import pytest

from harness_retro.redaction.contexts import CONTEXTS
from harness_retro.shell.grammar import LENGTH_LIMIT
from harness_retro.transcripts.claude.lines import LINE_LIMIT
from tests.support.capped import capped
from tests.support.world import CHECKOUT, SINCE, append, process


def capped_figures(world, megabytes=1500):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (90, 90))

    command = [sys.executable, "-m", "harness_retro", "metrics", world.project, "--since", SINCE]
    return json.loads(process(command, preexec_fn=cap).ok().out)


def test_a_line_that_is_too_long_or_too_deep_is_bad_and_the_rest_is_read(world):
    session = world.session()
    session.prompt("one", nested=json.loads("[" * 500 + "]" * 500))
    append(session.path, '{"type": "user", "a": ' + "[" * 10**6 + "]" * 10**6 + "}\n")
    with session.path.open("r+b") as stream:
        stream.truncate(stream.seek(0, 2) + 8 * LINE_LIMIT)
    append(session.path, "\n")
    session.prompt("two")
    document = capped_figures(world, megabytes=300)
    assert (document["metrics"]["prompts"], document["sources"]["bad_lines"]) == (2, 2)
    assert document["sources"]["bytes"] == session.path.stat().st_size


def test_an_overlong_command_is_a_call_and_no_code_read(world):
    session = world.session()
    for filler in ("x " * 10**6, "(x) " * LENGTH_LIMIT, "| (x) " * 4000, "'" + "$(" * 10**5):
        session.call("Bash", {"command": f"cat src/a.py; {filler}"})
    session.call("Bash", {"command": "cat src/a.py; cat > b <<'EOF'\n" + "(x)\n" * 10**5 + "EOF"})
    metrics = capped_figures(world)["metrics"]
    assert (metrics["tool_calls"]["total"], metrics["codegraph"]["code_reads"]) == (5, 1)


UNITS = [
    *" \n\t\\'\"<[]-=aA9я_./:$(`",
    *("<a>", "<a></a>", "<a ", "a-", "a.", "eyJ", "sk-", "] ", "[]", "<<a\n", "cd a;", "cat ", "1234567:"),
    *("no ", "нет ", "не так ", "read ", "read .md ", "```", "[Image #1", "<command-name> "),
    *("-----BEGIN PRIVATE KEY-----", "PuTTY-User-Key-File-2", "://a:", 'token="', "token=("),
    *dict.fromkeys(hint for context in CONTEXTS for hint in context.hints),
]


@pytest.mark.parametrize("part", range(4))
def test_no_pattern_is_slow_on_a_long_run_of_anything(world, part):
    """At these sizes one quadratic pattern would take many minutes."""
    session, units = world.session(), UNITS[part::4]
    for unit in units:
        text = unit * (200_000 // len(unit))
        session.prompt(f"read {text}")
        session.prompt(text)
        session.call("Bash", {"command": f"cat {text}"}, f"PreToolUse:Bash hook error: [{text}", is_error=True)
    assert capped_figures(world)["metrics"]["hook_blocks"]["unmarked"] == len(units)


def test_no_secret_pattern_is_slow_behind_the_sieve():
    assert capped(CHECKOUT / "tests" / "support" / "hostile_secrets.py", seconds=40).ok().out == "done\n"
