import json
import random
import sys

import pytest

from tests.support.world import append, git, process, write

CHECKS = """checks:
  no-npm:    {never: "Bash(npm *)", says: "Use pnpm."}
  fmt-first: {before: "Bash(git commit *)", needs: "Bash(cargo fmt *)", after_edits_to: "**/*.rs"}
"""
COMMIT = {"command": "git commit -m x"}


@pytest.fixture(autouse=True)
def checks(world):
    git(world.harness, "init")
    return world.settings(CHECKS)


def test_it_refuses_and_says_what_to_do(guarded):
    assert guarded.shell("cd ui && npm i").startswith("BLOCKED by the check no-npm: Use pnpm. ")
    assert guarded.shell("git commit -m 'no more npm i'") == ""
    guarded.edit("src/a.rs")
    assert "`cargo fmt` has not run since the last edit of `**/*.rs`" in guarded.shell("git commit")
    assert guarded.shell("git commit && cargo fmt")
    # The `cargo fmt` of a refused call has not run.
    assert guarded.shell("git commit")
    assert guarded.shell("cargo fmt") + guarded.shell("git commit") == ""


def test_it_leaves_the_repository_clean_and_keeps_no_text_of_a_call(guarded, world):
    guarded.shell("cargo fmt --private-word")
    assert git(world.harness, "status", "--short") == "?? .claude/\n"
    assert all("private-word" not in it.read_text() for it in (world.harness / ".retro").rglob("*") if it.is_file())


def test_a_changed_check_holds_at_the_next_call(guarded, world):
    assert guarded.shell("npm i")
    world.settings(CHECKS.replace("(npm", "(nvm"))
    assert (guarded.shell("npm i"), bool(guarded.shell("nvm i"))) == ("", True)


def test_a_subagents_edits_and_runs_count(guarded):
    helper = guarded.session.subagent("a")
    guarded.edit("src/a.rs", session=helper)
    guarded.session.jump_to("2026-11-02T11:00")
    assert guarded.shell("git commit")
    helper.jump_to("2026-11-02T12:00")
    guarded.shell("cargo fmt", session=helper)
    guarded.session.jump_to("2026-11-02T13:00")
    assert guarded.shell("git commit") == ""


def test_a_typed_skill_meets_a_need(guarded, world):
    world.settings('checks: {a: {before: "Edit(*.go)", needs: "Skill(golang)"}}')
    assert "`Skill(golang)` has not run in this session" in guarded.edit("a.go")
    guarded.session.typed_skill("golang")
    assert guarded.edit("a.go") == ""


def test_it_reads_the_branch_and_the_paths_of_a_worktree(guarded, world):
    git(world.harness, "commit", "--allow-empty", "-m", "Start")
    git(world.harness, "worktree", "add", "../beside", "-b", "feat/x")
    world.settings('checks: {a: {never: "Bash(git commit *)", on_branch: main}, b: {never: "Edit(db/**)"}}')
    assert "on the branch main" in guarded.shell("git commit")
    assert guarded.shell("cd ../beside && git commit") == ""
    assert (bool(guarded.edit("../beside/db/1.sql")), guarded.edit("../other/db/1.sql")) == (True, "")


class TestWhileTheTranscriptLags:
    def test_a_needed_call_that_only_the_guard_has_seen_counts(self, guarded):
        guarded.edit("src/a.rs")
        guarded.ask("Bash", {"command": "cargo fmt"}).ok()
        assert guarded.ask("Bash", COMMIT).code == 0

    def test_it_refuses_if_it_has_watched_since_the_last_written_call(self, guarded):
        guarded.edit("src/a.rs")
        guarded.ask("Read", {"file_path": "a"}).ok()
        assert guarded.ask("Bash", COMMIT).code == 2

    def test_it_does_not_if_calls_may_have_come_that_nobody_has_recorded(self, guarded, world):
        guarded.session.call("Edit", {"file_path": f"{world.harness}/src/a.rs"})
        assert guarded.ask("Bash", COMMIT).code == 0
        assert guarded.shell("git commit")

    def test_a_half_written_line_is_passed_over(self, guarded):
        guarded.edit("src/a.rs")
        append(guarded.session.path, '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","inp')
        assert guarded.ask("Bash", COMMIT).code == 2

    def test_with_no_transcript_only_bans_hold(self, guarded):
        guarded.edit("src/a.rs")
        guarded.session.path.unlink()
        assert [guarded.ask("Bash", it).code for it in (COMMIT, {"command": "npm i"})] == [0, 2]


@pytest.mark.parametrize("seed", range(3))
def test_the_guard_stops_just_what_the_retro_counts_as_broken(guarded, world, seed):
    """One session is guarded, and its twin makes the same calls unhindered up to each refusal."""
    chooser, refused = random.Random(seed), 0
    twin = world.session("twin", cwd="/p/repo")
    for _ in range(14):
        step = chooser.choice(["src/a.rs", "src/a.rs", "README.md", "cargo fmt", "git commit", "git commit"])
        failure = {"result": "Exit code 1", "is_error": True} if chooser.random() < 0.2 and "git" not in step else {}
        if " " in step:
            if guarded.shell(step, **failure):
                refused += 1
                guarded.shell(f"cargo fmt && {step}")
            twin.call("Bash", {"command": step}, **failure)
        else:
            guarded.edit(step, **failure)
            twin.call("Edit", {"file_path": f"/p/repo/{step}"}, **failure)
    assert world.metrics()["checks"]["fmt-first"]["broken"] == refused > 0
    world.project = str(world.harness)
    assert (world.metrics()["checks"]["fmt-first"] | {"chances": 0}) == {"chances": 0, "broken": 0, "stopped": refused}


class TestItsOwnFaults:
    def assert_passed_and_told(self, answer, words):
        assert (answer.code, answer.err) == (0, "")
        assert words in json.loads(answer.out)["systemMessage"]

    @pytest.mark.parametrize("text", ["", "{", "[]", "null", '{"tool_name": "Bash"}', '{"tool_input": 5}', "[" * 9999])
    def test_a_payload_that_makes_no_sense(self, guarded, text):
        self.assert_passed_and_told(guarded.given(text), "unchecked")

    def test_broken_checks(self, guarded, world):
        settings = world.settings(CHECKS + "  bad: {never: npm}\n")
        self.assert_passed_and_told(guarded.ask("Bash", {"command": "npm i"}), f"{settings}:4")

    def test_an_unknown_flag_and_a_harness_that_is_gone(self, guarded):
        self.assert_passed_and_told(guarded.ask("Bash", {"command": "npm i"}, flags=["--what"]), "--harness")
        self.assert_passed_and_told(guarded.ask("Bash", {"command": "npm i"}, flags=["--harness=/no"]), "/no")

    def test_a_fault_in_another_setting_or_in_its_own_files_does_not_turn_it_off(self, guarded, world):
        world.settings(f"{CHECKS}colour: red\n")
        assert guarded.shell("npm i")
        for file in (world.harness / ".retro" / "guard").iterdir():
            file.write_text("[1")
        guarded.edit("a.rs")
        assert guarded.shell("npm i")
        assert guarded.shell("git commit")

    def test_a_folder_that_it_cannot_write(self, guarded, world):
        write(world.harness / ".retro", "a file in the folder's place")
        guarded.edit("a.rs")
        assert guarded.shell("git commit")


def test_a_project_with_no_settings_is_left_alone(guarded, world, checks):
    checks.unlink()
    assert guarded.shell("npm i") == ""
    assert not (world.harness / ".retro").exists()


def test_once_it_has_read_the_checks_it_loads_no_library(guarded, world):
    guarded.edit("src/a.rs")
    guarded.session.turn({"type": "tool_use", "id": "toolu_x", "name": "Bash", "input": {}})
    command = "git add -A && git commit -m \"$(cat <<'EOF'\nIt's done (really)\nEOF\n)\""
    payload = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_x"}
    payload |= {"transcript_path": str(guarded.session.path), "cwd": str(world.harness)}
    answer = process([sys.executable, "-X", "importtime", "-m", "harness_retro", "guard"], input=json.dumps(payload))
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in answer.err.splitlines() if "|" in line}
    assert answer.code == 2
    assert loaded.isdisjoint({"msgspec", "yaml", "pathspec", "tree_sitter", "argparse", "subprocess", "platformdirs"})
