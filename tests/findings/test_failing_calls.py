"""Failures that each session meets anew, and those that are a check doing its job."""

import pytest

from harness_retro.transcripts.causes import cause_of
from harness_retro.transcripts.highlights import Mishap
from tests.support.advice import fail, instructions, shell

STAT = "failing-call/bad-option-gh-pr-diff-stat"
CHECKS_AT_WORK = [
    ("pytest", "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 3 passed"),
    ("pytest", "E   ModuleNotFoundError: No module named 'cart'\n1 error in 0.2s"),
    ("pytest", "sqlite3.OperationalError: no such table: carts\n1 failed"),
    ("npx jest", "Error: ENOENT: no such file or directory, open 'fixtures/cart.json'\nTests: 1 failed, 3 passed"),
    ("npm test", "Tests failed. See above for details"),
    ("go test ./...", "--- FAIL: TestTotal (0.00s)"),
    ("ruff check .", "src/cart.py:1:1: F401 unused import\nFound 1 error."),
    ("ruff format --check .", "Would reformat: cart.py\n1 file would be reformatted"),
    ("npm run lint", "  1:1  error  'x' is not defined  no-undef\n✖ 1 problem (1 error, 0 warnings)"),
    ("npx prettier --check .", "[warn] cart.js\n[warn] Code style issues found in the above file."),
    ("npx tsc", "cart.ts(1,1): error TS2304: Cannot find name 'x'."),
    ("cargo build", "error[E0425]: cannot find value `x` in this scope"),
    ("git diff --exit-code", "diff --git a/x b/x"),
    ("git commit -m x", "nothing to commit, working tree clean"),
    ("git rebase main", "CONFLICT (content): Merge conflict in cart.py\nerror: could not apply 1a2b3c4"),
    ("grep needle haystack", ""),
]


def cause(subject, error, tool="Bash"):
    found = cause_of(Mishap("id", "2026-11-02", "session", tool, subject, "/p/repo/web", error, "failed"))
    return found and (found.kind, found.name)


@pytest.mark.parametrize(
    ("command", "error", "kind", "name"),
    [
        ("rg x", "/bin/bash: line 1: rg: command not found", "missing-program", "rg"),
        ("rg x", "(eval):1: command not found: rg", "missing-program", "rg"),
        ("rg x", "'rg' is not recognized as an internal or external command", "missing-program", "rg"),
        ("python x.py", "sh: 1: python: not found", "python", ""),
        ("python3 x.py", "ModuleNotFoundError: No module named 'yaml'", "python", ""),
        ("uv run x.py", "No module named 'yaml'", "complaint", "No module named 'yaml'"),
        ("gh pr diff --stat", "unknown flag: --stat", "bad-option", "--stat"),
        ("grep -P x", "grep: invalid option -- P", "bad-option", "P"),
        ("npm run check", 'npm error Missing script: "check"', "missing-task", "check"),
        ("make dist", "make: *** No rule to make target 'dist'.  Stop.", "missing-task", "dist"),
        ("ls *.md", "(eval):1: no matches found: *.md", "zsh", ""),
        ("cd web && ls", "bash: cd: web: No such file or directory", "wrong-folder", ""),
        ("git add web/a.js", "fatal: pathspec 'web/a.js' did not match any files", "wrong-folder", ""),
        ("cargo test", "error: could not find `Cargo.toml` in `/p`", "wrong-folder", ""),
        ("cat docs/a.md", "cat: docs/a.md: No such file or directory", "missing-file", "docs/a.md"),
        ("cat a.md; pytest", "cat: a.md: No such file or directory\n1 failed", "missing-file", "a.md"),
        ("python3 -c 'if x:'", "IndentationError: expected an indented block", "inline-script", "python -c"),
        ("psql -c x", 'ERROR:  column "price" does not exist', "schema", ""),
        ("make all", "Command timed out after 2m 0s", "timeout", ""),
        ("wget x", "gate: wget blocked. Use the fetch tool.", "replaced", "gate"),
        ("docker ps", "Got permission denied on the socket", "complaint", "Got permission denied on the socket"),
        ("npm test", "Start the database with make db", "complaint", "Start the database with make db"),
    ],
)
def test_the_cause_of_a_failed_command(command, error, kind, name):
    assert cause(command, error) == cause(command, error, "PowerShell") == (kind, name)


@pytest.mark.parametrize(("command", "error"), CHECKS_AT_WORK)
def test_a_failure_that_has_no_lasting_cause(command, error):
    assert cause(command, error) is None


@pytest.mark.parametrize(
    ("tool", "error", "expected"),
    [
        ("Read", "<tool_use_error>File does not exist.</tool_use_error>", ("missing-file", "a.md")),
        ("Skill", "Unknown skill: ship", ("complaint", "Unknown skill: ship")),
        ("Agent", "Agent type 'tester' not found. Available: a, b", ("complaint", "Agent type 'tester' not found")),
        ("mcp__tracker__get", "401 Unauthorized", ("tool", "mcp__tracker: 401 Unauthorized")),
        ("mcp__tracker__get", "The service is temporarily unavailable", None),
        ("Write", "EACCES: permission denied", ("tool", "Write: EACCES: permission denied")),
        ("Edit", "File has not been read yet. Read it first before writing to it.", None),
        ("Edit", "String to replace not found in file.", None),
    ],
)
def test_the_cause_of_a_failure_in_another_tool(tool, error, expected):
    assert cause("/p/repo/web/a.md", error, tool) == expected


def test_an_option_that_does_not_exist_flagged_or_not_with_the_form_that_worked_next(retro):
    failed = []
    for number, session in enumerate(retro.sessions(3)):
        if number:
            failed.append(fail(session, f"gh pr diff {number} --stat", "unknown flag: --stat"))
        else:
            failed.append(shell(session, "git fetch && gh pr diff --stat | head", "unknown flag: --stat"))
        shell(session, f"gh pr diff {number} --name-only")
    fail(session, "gh pr diff --stat", "unknown flag: --stat")
    finding = retro.only(STAT).says(
        *(
            "keeps trying `gh pr diff --stat`",
            "4 times in 3 sessions",
            "In 1 of these calls a pipe or a later command hid",
        ),
        *("**Cost:** 4 failed calls.", "> unknown flag: --stat", "What worked next: `gh pr diff 2 --name-only`"),
        "**Change:** Add to `CLAUDE.md` that `gh pr diff --stat` does not exist here",
    )
    assert finding.ids[1:] == failed[1::-1]


def test_each_cause_gets_its_own_title_and_change(retro, world):
    world.settings("findings: {per_rule: 20, most: 20}")
    for number, session in enumerate(retro.sessions(3)):
        session.call(f"mcp__tracker__get{number}", {}, f"Error: 401 Unauthorized (request {number})", True)
        session.call("WebFetch", {"url": "https://example.com/a"}, "Request failed with status code 403", True)
        session.call("Read", {"file_path": "/p/repo/docs/plan.md"}, "File does not exist.", True)
        fail(session, "rg total src", "bash: rg: command not found", 127)
        shell(session, "grep -rn total src")
        fail(session, "python3 report.py", "ModuleNotFoundError: No module named 'yaml'")
        shell(session, "uv run python3 report.py")
        fail(session, "just ship", "error: Justfile does not contain recipe `ship`")
        fail(session, "ls *.md", "(eval):1: no matches found: *.md")
        fail(session, "cd web", "bash: cd: web: No such file or directory")
        fail(session, "node -e 'if ('", "SyntaxError: Unexpected end of input")
        fail(session, "sqlite3 shop.db 'select x'", f"Error: no such column: {'abc'[number]}")
        fail(session, "make all", "Command timed out after 2m 0s", 143)
        fail(session, "./serve.sh", f"Error: address already in use 127.0.0.1:300{number}")
    expected = {
        "mcp-tracker-error-unauthorized-request": ("A tool keeps failing", "Mend or remove that tool's server"),
        "webfetch-request-failed-with-status-code": ("Calls keep failing with `WebFetch", "Remove the cause"),
        "missing-file-docs-plan-md": ("keeps looking for `docs/plan.md`", "where it really is"),
        "missing-program-rg": ("`rg`, which is not installed", "What worked next: `grep -rn total src`"),
        "python": ("outside the project's environment", "What worked next: `uv run python3 report.py`"),
        "missing-task-ship": ("`ship`, a task that does not exist", "List the project's real tasks"),
        "zsh": ("The shell is zsh", "Quote every glob"),
        "wrong-folder": ("loses track of its working directory", "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1"),
        "inline-script-node-e": ("Scripts given to `node -e`", "Write a file and run that"),
        "schema": ("the database's tables and columns", "where the schema is written down"),
        "timeout-make-all": ("`make all` keeps running into the time limit", "3 failed calls, 1 minute."),
        "error-address-already-in-use": ("Calls keep failing with `Error: address already", "Remove the cause"),
    }
    found = retro.findings()
    assert sorted(found) == sorted(f"failing-call/{subject}" for subject in expected)
    for subject, parts in expected.items():
        found[f"failing-call/{subject}"].says("3 times in 3 sessions", "**Cost:** 3 failed calls", *parts)


def test_python_under_another_name_is_no_matter_of_environments(retro):
    for session in retro.sessions(3):
        fail(session, "python report.py", "bash: python: command not found", 127)
        shell(session, "python3 report.py")
    retro.only("failing-call/python").says("`python`, which is not installed", "What worked next: `python3 report.py`")


def test_checks_that_do_their_job_and_one_sessions_trouble_are_no_finding(retro):
    for session in retro.sessions(4):
        for command, output in CHECKS_AT_WORK:
            fail(session, command, output)
            shell(session, f"{command} 2>&1 | tail", output)
        session.blocked("Bash", {"command": "ag total"}, f"{session.session}.sh", "ag: command not found")
    for _ in range(9):
        fail(session, "rg total", "bash: rg: command not found", 127)
    assert retro.findings() == {}


def test_a_command_that_the_instructions_prescribe_and_that_fails_is_shown_with_its_line(retro):
    retro.commit(
        instructions("Build with `make dist`.", "Run `npm run check` first.", "Seed it with `./seed.sh demo`.")
    )
    for session in retro.sessions(3):
        fail(session, "make dist", "cp: cannot stat 'assets/logo.png': No such file or directory")
        fail(session, "npm run check 2>&1", 'npm error Missing script: "check"')
        fail(session, "cd /p/repo && ./seed.sh demo", "Error: SHOP_URL is not set")
    found = retro.findings()
    subjects = ["missing-file-assets-logo-png", "missing-task-check", "error-shop-url-is-not-set"]
    for line, subject in enumerate(subjects, 7):
        found.pop(f"failing-call/{subject}").says(f"`CLAUDE.md:{line}`, since 2026-09-01", "itself prescribes this")
    assert found == {}


@pytest.mark.parametrize(
    ("line", "day"), [("Never run `gh pr diff --stat`.", "09-01"), ("Start with `gh pr diff --stat`.", "11-20")]
)
def test_a_line_that_warns_of_the_failure_or_came_in_after_it_is_not_blamed(retro, line, day):
    retro.commit(instructions(line), day)
    for session in retro.sessions(3):
        fail(session, "gh pr diff --stat", "unknown flag: --stat")
    assert "prescribes" not in retro.only(STAT).says(f"`CLAUDE.md:7`, since 2026-{day}").evidence


def test_a_failure_that_the_owner_has_written_down_is_silent_once_two_sessions_were_spared(retro):
    retro.commit(instructions("Review with `gh pr diff`."), "11-05")
    for session in retro.sessions(6)[:3]:
        fail(session, "gh pr diff --stat", "unknown flag: --stat")
    retro.only(STAT)
    retro.forget()
    retro.commit(instructions("`gh pr diff` has no `--stat`."), "11-06")
    assert retro.findings() == {}


@pytest.mark.parametrize(("line", "is_wrong"), [("Run `pytest tests/`.", True), ("Run `uv run pytest`.", False)])
def test_a_line_that_prescribes_python_without_its_environment(retro, line, is_wrong):
    retro.commit(instructions(line))
    for session in retro.sessions(3):
        fail(session, "pytest tests/", "bash: pytest: command not found", 127)
    assert ("prescribes" in retro.only("failing-call/python").says("`CLAUDE.md:7`").evidence) == is_wrong


def test_a_failure_while_a_skill_is_at_work_leads_to_the_skills_line(retro):
    retro.commit({".claude/commands/look.md": "Look at the pull request.\n\ngh pr diff $1 --stat\n"})
    for session in retro.sessions(3):
        session.typed_skill("look", "7")
        fail(session, "gh pr diff 7 --stat", "unknown flag: --stat")
    retro.only(STAT).says("3 of the calls came while `/look` was at work", "`.claude/commands/look.md:3`", "prescribes")


def test_a_quick_check_that_keeps_failing_in_ci_is_a_finding_and_a_test_is_not(retro):
    retro.commit(instructions("Run the linter before a push."))
    for session in retro.sessions(3):
        for _ in range(2):
            fail(
                session,
                "gh pr checks 7",
                "Formatting\tfail\t9s\turl\nUnit tests\tfail\t2m\turl\nSpelling\tpass\t3s\turl",
            )
    finding = retro.only("late-check/formatting").says(
        "CI keeps failing on `Formatting`",
        "in 3 sessions",
        "3 sessions with this fault",
        "`CLAUDE.md:7`",
        "a pre-commit hook",
    )
    assert len(finding.ids) == 3


def test_a_failure_that_was_mended_is_judged_at_the_next_retro_and_one_that_goes_on_keeps_its_number(retro, world):
    for session in retro.sessions(8, "10-01"):
        for _ in range(2):
            fail(session, "gh pr diff --stat", "unknown flag: --stat")
            fail(session, "rg total", "bash: rg: command not found", 127)
    numbers = {key: it.number for key, it in retro.first().items()}
    for session in retro.sessions(8):
        for _ in range(2):
            shell(session, "gh pr diff --name-only")
            fail(session, "rg price", "zsh: command not found: rg", 127)
    missing = "failing-call/missing-program-rg"
    assert retro.verdicts() == {STAT: ("improved", 16, 0), missing: ("no-clear-change", 16, 16)}
    assert [(it["id"], it["key"]) for it in world.kept()["findings"]] == [(numbers[missing], missing)]


def test_a_cd_that_failed_is_shown_with_the_folder_that_the_shell_was_in(retro):
    for session in retro.sessions(3):
        fail(session, "cd web && ls", "bash: cd: web: No such file or directory")
    retro.only("failing-call/wrong-folder").says(", in `repo/`: `cd web && ls`")


def test_an_example_does_not_begin_at_a_bar_inside_quotes(retro):
    command = """grep -rn "start\\|load(" --include=*.cs"""
    for session in retro.sessions(3):
        fail(session, f"ls; {command}", "(eval):1: no matches found: --include=*.cs")
    [finding] = retro.findings().values()
    finding.says(f"`Bash: {command}`")
