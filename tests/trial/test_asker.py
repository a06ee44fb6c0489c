"""Which calls `try` says that it cannot judge."""

import pytest

from tests.support.world import fake_hex, write

LONG = "x" * 20_000
PATH = """$(sed 's/.*"file_path":"\\([^"]*\\)".*/\\1/')"""


def reasons(bench):
    report = bench.report()
    return len(report["newly_blocked"]), [row["reason"] for row in report["not_judged"]]


def test_a_cut_or_redacted_call_is_not_given_to_a_hook_that_may_read_that_part(bench):
    bench.hook("exit 2")
    bench.calls(f"echo {LONG}", f"tea --token {fake_hex()}", "ls")
    assert reasons(bench) == (1, ["cut", "redacted"])
    assert "Cut, 1 call: guard.sh may read their `command`" in bench.tried().out


@pytest.mark.parametrize(("also", "expected"), [("", (1, [])), ("; grep -q content", (0, ["cut"]))])
def test_a_hook_that_goes_by_the_path_does_not_need_the_content(bench, also, expected):
    bench.hook(f'case "{PATH}" in *.lock) exit 2;; esac{also}')
    bench.session.call("Write", {"file_path": "/p/repo/a.lock", "content": LONG})
    assert reasons(bench) == expected


def test_a_new_rule_decides_a_call_that_a_new_hook_could_not_be_given(bench):
    bench.hook("exit 0")
    bench.permissions(deny=["Bash(tea *)"])
    bench.calls(f"tea --token {fake_hex()}")
    assert reasons(bench) == (1, [])


def test_a_rule_judges_what_is_left_of_a_call_if_that_is_enough(bench):
    bench.permissions(deny=["Bash(tea *)"])
    bench.calls(
        f"tea --token {fake_hex()}", f"gh --token {fake_hex()}", f"tea {LONG}", f"echo {LONG}; tea; echo {LONG}"
    )
    assert reasons(bench) == (2, ["cut"])


def test_a_check_that_searches_a_text_cannot_judge_a_cut_one(world, bench):
    bench.handler(command="harness-retro guard")
    world.settings("checks: {no-todo: {never: 'Edit(*.py)', with: TODO}}")
    for name, content in (("a.py", f"{LONG} TODO {LONG}"), ("b.py", "TODO"), ("c.md", LONG)):
        bench.session.call("Write", {"file_path": f"/p/repo/{name}", "content": content})
    assert reasons(bench) == (1, ["cut"])


@pytest.mark.parametrize(
    "body",
    [
        '[ -f "$CLAUDE_PROJECT_DIR/docs/plan.md" ] || exit 2',
        "grep -qs approved docs/plan.md || exit 2",
        "[ -e ~/.approved ] || exit 2",
        f'[ -e "{PATH}" ] && exit 2; exit 0',
        "git diff --cached --quiet || exit 2",
        'cat "$(echo nalp | rev)" || exit 2',
        '[ "$(git branch --show-current)" = main ] && exit 2; exit 0',
        """grep -q plan "$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/')" || exit 2""",
    ],
)
def test_an_answer_that_depends_on_what_the_project_held_is_no_verdict(bench, body):
    bench.hook(body)
    bench.session.call("Edit", {"file_path": "/p/repo/src/a.py"})
    assert reasons(bench) == (0, ["files"])


def test_only_the_calls_whose_answer_depends_on_files_are_in_doubt(bench):
    bench.hook("case $(cat) in *push*) exit 2;; *'rm '*) git ls-files --error-unmatch a.py && exit 2;; esac; exit 0")
    bench.calls("git push", "rm a.py", "ls")
    assert bench.changed() == {"newly_blocked": ["git push"], "not_judged": ["rm a.py"]}


def test_a_recorded_branch_is_known(bench):
    bench.hook('[ "$(git branch --show-current)" = main ] && exit 2; exit 0')
    for branch in ("main", "feat/1"):
        bench.session.common = {"gitBranch": branch}
        bench.calls(f"echo {branch}")
    assert bench.changed() == {"newly_blocked": ["echo main"]}


def test_furnishing_writes_nothing_outside_the_sandbox(world, bench):
    bench.hook("[ -f plan.md ]; exit 0")
    bench.calls(f"rm {world.root}/a.txt {'../' * 30}{world.root}/b.txt")
    bench.session.call("Write", {"file_path": f"{world.root}/c.txt"})
    assert (bench.report()["replayed"], list(world.root.glob("*.txt"))) == (2, [])


def test_an_unchanged_hook_that_depends_on_files_is_taken_to_do_as_it_did(bench):
    bench.hook("[ -f docs/plan.md ] || exit 2")
    bench.commit()
    bench.permissions(deny=["Bash(git push *)"])
    bench.calls("git push ran")
    bench.session.blocked("Bash", {"command": "git push refused"}, "guard.sh", "no plan")
    assert bench.changed() == {"newly_blocked": ["git push ran"], "not_judged": ["git push refused"]}


def test_a_changed_prompt_cannot_be_tried(bench):
    def prompt(text):
        write(bench.settings, {"hooks": {"PreToolUse": [{"hooks": [{"type": "prompt", "prompt": text}]}]}})

    prompt("Is it safe?")
    bench.commit()
    prompt("Is it wise?")
    bench.calls("ls")
    assert reasons(bench) == (0, ["handler"])


def test_a_hook_that_hangs_is_given_up(bench, monkeypatch):
    monkeypatch.setattr("harness_retro.hooks.replay.asking.cpu_count", lambda: 1)
    bench.hook("sleep 60", timeout=0.2)
    bench.calls(*["ls"] * 40)
    report = bench.report()
    assert {row["reason"] for row in report["not_judged"]} == {"timeout"}
    assert len(report["not_judged"]) + len(report["hook_failures"][0]["ids"]) == 40
