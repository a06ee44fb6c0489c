import shutil

import pytest

from tests.support.advice import FIRST, fail, instructions, refuse, settings, shell
from tests.support.world import section, table_row

FMT_FIRST = 'fmt-first: {before: "Bash(git commit *)", needs: "Bash(cargo fmt *)", after_edits_to: "**/*.rs"}'
NO_NPM = 'no-npm: {never: "Bash(npm *)", instead: "Bash(pnpm *)"}'
GUARD = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "harness-retro guard"}]}]}}


def edit(session, file="src/a.rs", **how):
    return session.call("Edit", {"file_path": f"/p/repo/{file}", "old_string": "a", "new_string": "b"}, **how)


def play(session, steps):
    for step in steps:
        match step:
            case "edit":
                edit(session)
            case "edit docs":
                edit(session, "README.md")
            case "edit fails":
                edit(session, result="String not found", is_error=True)
            case _ if step.endswith(" fails"):
                fail(session, step.removesuffix(" fails"))
            case _ if step.endswith(" refused"):
                refuse(session, step.removesuffix(" refused"))
            case _:
                shell(session, step)


def counted(world, check):
    world.settings(f"checks:\n  {check}\n")
    [figures] = world.metrics()["checks"].values()
    return figures["chances"], figures["broken"]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["edit", "cargo fmt", "git commit"], (1, 0)),
        (["edit", "git commit"], (1, 1)),
        (["cargo fmt", "edit", "git commit"], (1, 1)),
        (["edit", "cargo fmt --all && git commit -m x"], (1, 0)),
        (["edit", "git commit -m x && cargo fmt"], (1, 1)),
        (["edit", "git commit -m 'cargo fmt'"], (1, 1)),
        (["edit", "cd /p/other && git commit"], (0, 0)),
        (["edit docs", "git commit"], (0, 0)),
        (["edit fails", "git commit"], (0, 0)),
        (["edit", "git commit", "edit docs", "git commit"], (1, 1)),
        (["edit", "git commit fails", "git commit"], (1, 1)),
        (["edit", "cargo fmt fails", "git commit"], (1, 0)),
        (["edit", "cargo fmt && git commit fails", "git commit"], (1, 0)),
        (["edit", "cargo fmt refused", "git commit"], (1, 1)),
    ],
)
def test_before_with_edits(world, steps, expected):
    play(world.session(), steps)
    assert counted(world, FMT_FIRST) == expected


@pytest.mark.parametrize(
    ("needs", "command", "broken"),
    [
        ("pytest", "uv run --with x python -m pytest -q", 0),
        ("pytest", "grep pytest notes.md", 1),
        ("check.sh", "bash ./scripts/check.sh", 0),
        ("lint.py", "python3 scripts/lint.py", 0),
        ("pnpm test", "pnpm --filter ui test", 0),
        ("make test", "make -j4 lint test", 0),
        ("cargo fmt", "cargo +nightly fmt", 0),
        ("cargo fmt", "cargo help fmt", 1),
    ],
)
def test_a_need_is_met_however_the_command_is_started(world, needs, command, broken):
    play(world.session(), [command, "git commit"])
    assert counted(world, f'a: {{before: "Bash(git commit *)", needs: "Bash({needs} *)"}}') == (1, broken)


def test_a_subagents_calls_are_its_sessions_and_another_sessions_are_not(world):
    first, second = world.session("a"), world.session("b", start="2026-11-02T10:01")
    play(first, ["edit"])
    play(first.subagent("x"), ["cargo fmt"])
    first.jump_to("2026-11-02T11:00")
    play(first, ["git commit"])
    play(second, ["edit", "git commit"])
    assert counted(world, FMT_FIRST) == (2, 1)


def test_before_without_edits_is_one_chance_a_session_and_a_shell_read_or_a_typed_skill_meets_it(retro, world):
    read, printed, typed, late = retro.sessions(4)
    read.call("Read", {"file_path": "/p/repo/docs/TENETS.md"})
    shell(printed, "cd docs && head -50 TENETS.md")
    typed.typed_skill("rust")
    for session in (read, printed, typed, late):
        play(session, ["edit", "edit"])
    late.call("Read", {"file_path": "/p/repo/docs/TENETS.md"})
    assert counted(world, 'a: {before: "Edit(**/*.rs)", needs: ["Read(docs/TENETS.md)", "Skill(rust)"]}') == (4, 1)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["edit", "edit", "make verify"], (1, 0)),
        (["make verify", "edit"], (1, 1)),
        (["edit", "make verify", "edit"], (2, 1)),
        (["edit", "make verify refused"], (1, 1)),
        (["make verify"], (0, 0)),
    ],
)
def test_after(world, steps, expected):
    play(world.session(), steps)
    assert counted(world, 'a: {after: "Edit(src/**)", needs: "Bash(make verify *)"}') == expected


def test_never_counts_attempts_and_the_guards_refusals_apart(world):
    session = world.session()
    play(session, ["npm i", "npm test fails", "npm ci refused", "pnpm i", "ls"])
    session.blocked("Bash", {"command": "npm i"}, "x", "BLOCKED by the check no-npm: Use pnpm.")
    world.settings(f"checks:\n  {NO_NPM}")
    assert world.metrics()["checks"] == {"no-npm": {"chances": 4, "broken": 3, "stopped": 1}}


def test_a_fork_counts_nothing_twice_and_knows_what_came_before_it(retro, world):
    [session] = retro.sessions(1)
    play(session, ["edit", "git commit", "edit"])
    play(retro.fork(session, "fork"), ["git commit"])
    assert counted(world, FMT_FIRST) == (2, 2)


def test_an_edit_before_the_period_makes_a_commit_in_it_a_chance(world):
    session = world.session(start="2026-10-31T23:00")
    play(session, ["edit", "git commit", "edit"])
    session.jump_to("2026-11-01T09:00")
    play(session, ["git commit"])
    assert counted(world, FMT_FIRST) == (1, 1)


def test_it_counts_from_the_store_and_follows_a_session_that_grows(world):
    session = world.session()
    play(session, ["npm i"])
    world.settings(f"checks:\n  {NO_NPM}")
    world.run().ok()
    play(session, ["pnpm i"])
    world.run().ok()
    shutil.rmtree(world.claude)
    world.run().ok()
    assert world.kept()["metrics"]["checks"]["no-npm"] == {"chances": 2, "broken": 1, "stopped": 0}


class TestSource:
    @pytest.fixture(autouse=True)
    def history(self, retro):
        retro.commit(instructions())
        retro.commit(instructions("Never use npm."), day="11-04")
        for session in retro.sessions(4):
            play(session, ["npm i"])
        early = retro.world.session("early", start="2026-11-04T01:00")
        play(early, ["npm i"])

    def test_it_counts_from_the_start_of_the_day_on_which_the_line_came_in(self, world):
        assert counted(world, 'a: {never: "Bash(npm *)", source: "CLAUDE.md:7"}') == (3, 3)
        assert counted(world, 'a: {never: "Bash(npm *)", source: "CLAUDE.md"}') == (5, 5)

    def test_a_line_that_has_moved_is_followed(self, retro, world):
        retro.commit(instructions("A new line.", "Never use npm."), day="11-05")
        assert counted(world, 'a: {never: "Bash(npm *)", source: "CLAUDE.md:7"}') == (3, 3)

    @pytest.mark.parametrize("source", ["NOPE.md:1", "../harness/../../etc/passwd:1"])
    def test_a_source_that_is_no_line_is_named(self, world, source):
        world.settings(f'checks:\n  a: {{never: "Bash(npm *)", source: "{source}"}}')
        assert f"names the source {source}" in world.run().ok().err
        assert table_row(world.draft.read_text(), "`a`")[:3] == [f"`{source}` (no such line)", "5", "5"]


class TestVerdict:
    def periods(self, retro, then, now, check=FMT_FIRST):
        for first, steps in (("10-02", then), ("11-02", now)):
            for session in retro.sessions(6, first):
                play(session, steps)
        retro.world.settings(f"checks:\n  {check}\n")
        retro.first()

    def verdict(self, world):
        world.run().ok()
        [verdict] = world.kept()["check_verdicts"]
        assert (verdict["baseline"], verdict["watch"]) == (FIRST, f"metrics.checks.{verdict['id']}.broken")
        return verdict["verdict"], verdict["reason"], verdict["per"], verdict["counts"]

    def test_it_is_per_chance(self, retro, world):
        self.periods(retro, ["edit", "git commit"] * 2, ["edit", "cargo fmt", "git commit"] * 2)
        retro.commit(settings(GUARD))
        assert self.verdict(world) == ("improved", None, "chance", [12, 0])
        numbers = section(world.draft.read_text(), "Numbers")
        assert table_row(numbers, "`fmt-first`") == ["—", "12", "0", "0", "100% (12 in 12)", "**improved**"]
        assert "The guard enforces them" in numbers

    def test_a_period_with_no_commit_is_no_improvement(self, retro, world):
        self.periods(retro, ["edit", "git commit"] * 2, ["edit"] * 4)
        assert self.verdict(world)[:2] == ("too-little-data", "few-events")

    def test_a_plain_ban_is_judged_per_call(self, retro, world):
        self.periods(retro, ["ls"] * 3, ["npm i"] * 3, 'no-npm: {never: "Bash(npm *)"}')
        assert self.verdict(world) == ("worse", None, "call", [0, 18])

    def test_a_changed_check_is_not_compared_and_a_reworded_one_is(self, retro, world):
        self.periods(retro, ["npm i"] * 2, ["pnpm i"] * 2, NO_NPM)
        world.settings(f"checks:\n  {NO_NPM[:-1]}, says: Use pnpm.}}")
        assert self.verdict(world)[0] == "improved"
        world.settings(f"checks:\n  {NO_NPM.replace('(npm *', '(npm ci *')}")
        assert self.verdict(world)[:2] == ("too-little-data", "counted-differently")

    def test_a_new_check_is_not_taken_to_have_been_kept_before(self, retro, world):
        self.periods(retro, ["npm i"] * 2, ["npm i"] * 2)
        world.settings('checks:\n  no-npm: {never: "Bash(npm *)"}')
        assert self.verdict(world)[:2] == ("too-little-data", "not-measured")
        assert table_row(world.draft.read_text(), "`no-npm`")[-1] == "counted for the first time"
