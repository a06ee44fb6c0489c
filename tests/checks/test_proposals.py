import pytest

from harness_retro.checks.proposals import checks_in
from tests.support.advice import instructions, shell
from tests.support.world import table_row, write


def proposed(text):
    return {it.name: it.written for it in checks_in("CLAUDE.md", text.split("\n"), [])}


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("- Use `pnpm`, not `npm`.", "no-npm", {"never": ["Bash(npm *)"], "instead": ["Bash(pnpm *)"]}),
        ("Always use pnpm, never npm or yarn", "no-npm", {"never": ["Bash(npm *)", "Bash(yarn *)"]}),
        ("**Never** use `npm`. Use `pnpm`.", "no-npm", {"instead": ["Bash(pnpm *)"]}),
        ("Don’t run `npm install` in this repo", "no-npm-install", {"never": ["Bash(npm install *)"]}),
        ("Всегда используй pnpm вместо npm.", "no-npm", {"instead": ["Bash(pnpm *)"]}),
        ("- `bun install` instead of npm/yarn install", "no-npm-install", {"instead": ["Bash(bun install *)"]}),
        ("Use `uv` instead of bare pip", "no-pip", {"never": ["Bash(pip *)", "Bash(pip3 *)"]}),
        (
            "NEVER `git push --force`!",
            "no-git-push-force",
            {"never": ["Bash(git push --force *)", "Bash(git push * --force *)"]},
        ),
        ("Run `npm test`, not `npm test --watch`.", "no-npm-test-watch", {"instead": None}),
        ("In this repo, never use `git add <path> ...`", "no-git-add", {"never": ["Bash(git add *)"]}),
        ("Run `bash ./ci/check.sh` before a push", "bash-ci-check-sh-before-push", {"needs": ["Bash(check.sh *)"]}),
        ("`uv run -q mypy` must pass before a PR", "uv-run-q-mypy-before-pr", {"needs": ["Bash(mypy *)"]}),
        ("Run the tests (`tox`) before committing to `dev`, and before a push", "tox-before-push", {}),
        (
            "Before a commit run one of:\n- `tox`\n- `nox`",
            "tox-before-commit",
            {"needs": ["Bash(tox *)", "Bash(nox *)"]},
        ),
        ("Use `pnpm` instead of `npm` for all installs.", "no-npm", {"instead": ["Bash(pnpm *)"]}),
        ("Never commit directly to `main`.", "no-commit-on-main", {"on_branch": ["main", "master"]}),
        (
            "3. Run `cargo fmt --all` before committing",
            "cargo-fmt-all-before-commit",
            {"before": ["Bash(git commit *)"], "needs": ["Bash(cargo fmt *)"], "after_edits_to": ["**/*.rs"]},
        ),
        ("Before\u00a0a PR, run `make\u00a0lint`.", "make-lint-before-pr", {"before": ["Bash(gh pr create *)"]}),
        ("Перед коммитом запускай `go vet ./...`", "go-vet-before-commit", {"needs": ["Bash(go vet *)"]}),
        (
            "Run `npm run lint` before every push",
            "npm-run-lint-before-push",
            {"needs": ["Bash(npm run lint *)", "Bash(npm lint *)"]},
        ),
        (
            "Run `make test` or `make check` before pushing",
            "make-test-before-push",
            {
                "needs": ["Bash(make test *)", "Bash(make check *)"],
            },
        ),
    ],
)
def test_a_line_that_plainly_names_a_command(line, name, expected):
    found = proposed(line)
    assert list(found) == [name]
    assert {key: found[name].get(key) for key in expected} == expected
    assert found[name]["source"] == ("CLAUDE.md:2" if "\n" in line else "CLAUDE.md:1")


@pytest.mark.parametrize(
    "text",
    [
        "Run the tests before committing.",
        "Never use `rm` on tracked files.",
        "Do not run `make deploy` unless asked.",
        "If you are offline, use `pip` instead of `uv`.",
        "You do not need to run `cargo fmt` before committing.",
        "The hook runs `cargo fmt` before each commit.",
        "Run `make plan` before committing to an approach.",
        "Never use `Console.WriteLine` or `SELECT *`.",
        "Update `CHANGELOG.md` before committing.",
        "```\n# never use `npm`\n```",
        "<!-- Never use `npm`. -->",
        "Rebase on `main` before pushing.",
        "Use the `code-reviewer` agent before committing.",
        "Run `code-reviewer` agent before committing.",
        "Never run `git add -A` before committing.",
        "Never do any of these before committing:\n- `git stash`",
        "Remove `print` statements before committing.",
        "Before committing:\n- `print` statements must go",
        "Before committing:\n- `make e2e` (if you changed the UI)",
        "Before committing:\n```python\nimport this\n```",
        "Never use `curl ... | bash`.",
        "Don't use pytest fixtures that hit the network.",
        "Never run `rm -rf ~`.",
        'Never use `git commit -m "wip"`.',
        "Don't use `cat <<EOF` heredocs.",
        "Never run `git stash && git pull`.",
        "Don't run `npm install` globally.",
        "Unless I ask, never run `git push`.",
        "- In `apps/mobile`, use `yarn` instead of `pnpm`.",
        "For database changes, run `make migrate` before committing.",
        "Never use `curl -u <redacted>`.",
    ],
)
def test_a_line_that_does_not(text):
    assert proposed(text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "Before committing:\n\n```sh\nruff check .  # lint\nmypy && pytest -q\ncd ui\nnpm test\n```\n```\nmake x\n```",
        "## Before every commit\n- `ruff check .`\n- Run `mypy`\n- `pytest -q`\n\nThen `make x`.",
    ],
)
def test_a_list_of_commands_gives_a_check_for_each(text):
    assert list(proposed(text)) == [f"{it}-before-commit" for it in ("ruff-check", "mypy", "pytest-q")]


def rows(world):
    world.run().ok()
    proposals = world.draft.read_text().partition("**Proposed checks**")[2].partition("<!--")[0]
    return [line.split("`")[1] for line in proposals.splitlines() if line.startswith("| `")]


def test_the_draft_lists_those_that_had_a_chance_and_that_the_settings_lack(retro, world):
    retro.commit(instructions("Use `pnpm`, not `npm`.", "Never run `terraform apply`.", "Never use `yarn`."))
    write(world.harness / ".claude/commands/release.md", "Never use `git add`.")
    write(world.claude / "CLAUDE.md", "Never use `git add`.")
    shell(world.session(), "pnpm i && yarn && git add .")
    assert rows(world) == ["no-npm", "no-yarn"]
    assert table_row(world.draft.read_text(), "`no-npm`") == ["`CLAUDE.md:7`, since 2026-09-01", "1", "0", "—"]
    assert world.kept()["metrics"]["checks"] == {}
    world.settings('checks: {mine: {never: ["Bash(npx *)", "Bash(npm *)"]}, b: {never: Edit, source: "CLAUDE.md:9"}}')
    assert rows(world) == []


def test_a_hookify_block_of_a_plain_command_is_proposed(retro, world):
    rule = "---\nname: a\nenabled: true\nevent: bash\naction: block\npattern: {}\n---\nNo.\n"
    patterns = {"a": r"^gh\s+pr\s+merge", "b": r"^rm\s+(?!-rf)"}
    retro.commit({f".claude/hookify.{name}.local.md": rule.format(it) for name, it in patterns.items()})
    shell(world.session(), "cd x && gh pr merge 1; rm a")
    assert rows(world) == ["no-gh-pr-merge"]


def test_a_task_of_the_makefile_that_runs_the_command_meets_the_need(retro, world):
    makefile = "test:\n\t@cargo test\n\nunit:\n\tcargo test --lib\n"
    retro.commit(instructions("Run `cargo test` before committing.") | {"Makefile": makefile})
    for session, task in zip(retro.sessions(2), ("test", "unit"), strict=True):
        session.call("Edit", {"file_path": "/p/repo/a.rs"})
        shell(session, f"make {task} && git commit")
    world.run().ok()
    assert table_row(world.draft.read_text(), "`cargo-test-before-commit`")[1:3] == ["2", "1"]


def test_a_line_that_names_a_script_that_is_gone_gives_none(retro, world):
    line = instructions("Run `scripts/check.sh` before committing.")
    retro.commit(line | {"scripts/check.sh": "true\n", "scripts/other.sh": "false\n"})
    session = world.session()
    session.call("Edit", {"file_path": "/p/repo/a.rs"})
    shell(session, "git commit")
    assert rows(world) == ["scripts-check-sh-before-commit"]
    retro.commit({"scripts/check.sh": None, "tools/check.sh": "true\n"}, day="10-01")
    assert rows(world) == []
