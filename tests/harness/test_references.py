import pytest

from tests.support.harness_rig import described, moment, plugin

SKILL = ".claude/skills/ship/SKILL.md"


def dead(rig, **options):
    return [(it.kind, it.name, it.gone, it.instead) for it in rig.read(**options).dead_references]


@pytest.mark.parametrize(
    "line",
    [
        "Read `src/db.py:12`.",
        "[It](src/db.py#top)",
        "See src/db.py.",
        "```sh\npython ./src/db.py\n```",
        "Never edit `src/db.py`.",
    ],
)
def test_a_moved_file_has_its_date_and_its_successor(rig, line):
    rig.commit({"CLAUDE.md": line, "src/db.py": "x"}).commit({"src/db.py": None, "lib/db.py": "x"}, day=7)
    (found,) = rig.read().dead_references
    assert (found.name.removeprefix("./"), found.gone, found.instead) == ("src/db.py", moment(7), "lib/db.py")
    assert (found.place.file, found.place.since) == ("CLAUDE.md", moment(1))


def test_a_removed_folder_an_import_and_a_path_from_a_skills_own_folder(rig):
    notes = ".claude/skills/ship/notes/api.md"
    rig.commit(
        {"CLAUDE.md": "`web/`\n@TIPS.md", SKILL: "Read `notes/api.md`", "web/a.js": "", "TIPS.md": "", notes: ""}
    )
    rig.commit({"web/a.js": None, "TIPS.md": None, notes: None}, day=2)
    (rig.path / "web").rmdir()
    assert [name for _, name, _, _ in dead(rig)] == ["notes/api.md", "web/", "TIPS.md"]


def test_a_path_that_never_existed_counts_only_in_the_main_instructions(rig):
    line = "Follow `docs/style.md`."
    rig.commit({"CLAUDE.md": line, SKILL: line, "docs/api.md": "", ".gitignore": b"dist/\r\n\r\n"})
    assert dead(rig) == [("path", "docs/style.md", None, "")]


@pytest.mark.parametrize(
    "line",
    [
        "`src/gone.py` was removed.",
        "For example, `src/gone.py`.",
        "## Examples\n`src/gone.py`",
        "<!-- `src/gone.py` -->",
        "```python\nopen('src/gone.py')\n```",
        "Create `src/models.py`.",
        "`src/my_feature.py` `src/<name>.py` `src/*.py` `src/{a,b}.py`",
        "`src/secret.py` `dist/main.js` `link/a.py`",
        "`api/routes.py` `routes.py` `src/api/routes`",
        "`application/json` `console.log` `origin/main` `https://example.com/src/a.py` `../other/src/a.py`",
        "`src/settings.toml`",
        "`touch src/fresh.py`",
    ],
)
def test_paths_that_are_not_dead(rig, line):
    rig.commit({"src/gone.py": "", "src/a.py": "", "src/api/routes.py": "", "link": rig.path / "src" / "api"})
    rig.commit({"src/gone.py": None, ".gitignore": "secret.py\ndist/\n"}, day=2)
    assert dead(rig.commit({"CLAUDE.md": f"`src/wrong.py`\n\n{line}"}, day=3)) == [("path", "src/wrong.py", None, "")]


def test_the_users_documents_are_not_judged_and_a_project_beside_the_harness_has_the_file(rig):
    rig.commit({"CLAUDE.md": "`docs/a.md`", "docs/b.md": ""}).of_user({"CLAUDE.md": "`docs/c.md`"})
    assert [name for _, name, _, _ in dead(rig)] == ["docs/a.md"]
    assert not dead(rig.write({"docs/a.md": ""}, rig.root / "app"), project=rig.root / "app")


@pytest.mark.parametrize(
    ("runner", "file", "template"),
    [
        ("npm run", "package.json", '{"scripts": {"NAME": "x"}}'),
        ("pnpm", "web/package.json", '{"scripts": {"NAME": "x"}}'),
        ("bun run", "package.json", '\ufeff{"scripts": {"NAME": "x"}}'),
        ("make", "Makefile", "A := b\n.PHONY: all\nall NAME: x\n\techo\n"),
        ("just", "justfile", "set quiet := true\n@NAME mode='a':\n  echo\n"),
        ("mise run", "mise.toml", "[tasks.NAME]\nrun = 'x'\n"),
        ("task", "Taskfile.yml", "version: 3\r\ntasks:\r\n  NAME:\r\n    cmds: [x]\r\n"),
    ],
)
def test_a_renamed_task(rig, runner, file, template):
    rig.commit({SKILL: f"```bash\n{runner} checks  # everything\n```", file: template.replace("NAME", "checks")})
    assert not dead(rig)
    rig.commit({file: template.replace("NAME", "check")}, day=4)
    assert dead(rig) == [("task", "checks", moment(4), "check")]
    assert rig.read().dead_references[0].runner == runner


def test_a_task_that_never_existed_needs_complete_lists_and_the_main_instructions(rig):
    rig.commit({"CLAUDE.md": "`make docs`", SKILL: "`make site`", "Makefile": "all:\n"})
    assert dead(rig) == [("task", "docs", None, "")]
    assert not dead(rig.commit({"Makefile": "include ../shared.mk\nall:\n"}))


@pytest.mark.parametrize(
    "line",
    [
        "`make deploy-prod` `npm run dev` `make -C other docs` `cd ~/other && make docs`",
        "`pnpm install` `yarn eslint` `bun run main.ts` `npm run <script>` `npm run test:*`",
        "```\nmake sure that it works\n```",
        "`just docs` `mise run docs`",
        "There is no `npm run docs`.",
    ],
)
def test_tasks_that_are_not_dead(rig, line):
    lists = {
        "Makefile": "deploy-%:\n",
        "package.json": {},
        "web/package.json": {"scripts": {"dev": ""}},
        "mise.toml": "",
    }
    assert dead(rig.commit({"CLAUDE.md": f"`npm run wrong`\n{line}", **lists})) == [("task", "wrong", None, "")]


def test_a_task_that_became_a_file_or_a_dependency_lives(rig):
    rig.commit(
        {
            "CLAUDE.md": "`mise run db:seed` `pnpm vitest`",
            "mise.toml": '[tasks."db:seed"]',
            "package.json": {"scripts": {"vitest": ""}},
        }
    )
    rig.commit({"mise.toml": "", "package.json": {}}, day=2)
    assert len(dead(rig)) == 2
    assert not dead(rig.commit({"mise-tasks/db/seed.sh": "", "package.json": {"devDependencies": {"vitest": "1"}}}))


def test_removed_skills_and_agents_unless_another_place_has_them(rig):
    text = "Run `/ship`.\nAsk the db-critic agent.\nWe ship daily: GET /ship, `/mine`, `/review`."
    old = {SKILL: described(), ".claude/agents/db-critic.md": described("db-critic"), ".claude/commands/review.md": ""}
    rig.commit({"CLAUDE.md": text, **old})
    rig.commit(dict.fromkeys(old) | {".claude/agents/sql-critic.md": described("sql-critic")}, day=3)
    assert dead(rig) == [("skill", "ship", moment(3), ""), ("agent", "db-critic", moment(3), "sql-critic")]
    rig.of_user(plugin("kit", {"commands/ship.md": "Ship."}) | {"agents/a.md": described("db-critic")})
    assert not dead(rig)
