import pytest

from tests.support.world import write


def test_a_sessions_role_is_the_argument_of_its_first_role_call(world):
    called = world.session("called")
    called.call("Skill", {"skill": "role", "args": "dev"})
    called.call("Skill", {"skill": "role", "args": "qa"})
    world.session("typed").typed_skill("role", "dev then fix the build")
    world.session("plugin").prompt(
        "<command-message>kit:role</command-message><command-name>/kit:role</command-name><command-args>qa</command-args>"
    )
    world.session("without").typed_skill("clear")
    metrics = world.metrics()
    assert metrics["roles"] == {"dev": 2, "none": 1, "qa": 1}
    assert metrics["skills"] == {"role": 3, "kit:role": 1}


def test_built_in_commands_are_no_skills_but_the_skills_that_come_with_the_client_are(world):
    current = ["background", "advisor", "auto-mode-setup", "focus", "list-agents", "usage-credits", "skill-doctor"]
    aliases, dropped = ["bg", "rc", "undo", "peers"], ["ultraplan", "tag", "vim"]
    bundled = ["simplify", "loop", "batch", "code-review", "deep-research", "update-config", "verify"]
    session = world.session()
    for name in (*current, *aliases, *dropped, *bundled, "kit:advisor"):
        session.typed_skill(name)
    assert world.metrics()["skills"] == dict.fromkeys([*bundled, "kit:advisor"], 1)


def test_tool_calls_and_subagent_launches(world):
    session = world.session()
    session.call("Task", {"model": "opus"})
    session.call("Agent", {"model": "opus"})
    session.call("Agent", {})
    session.call("TaskCreate", {})
    session.call("mcp__llm__ask", {"model": "other"})
    metrics = world.metrics()
    assert metrics["subagents"] == {"total": 3, "by_model": {"opus": 2, "none": 1}}
    assert metrics["tool_calls"] == {
        "total": 5,
        "by_tool": {"Agent": 2, "Task": 1, "TaskCreate": 1, "mcp__llm__ask": 1},
    }


def test_the_start_context_of_three_sessions(world):
    for context in (61_000, 50_000, 56_000):
        session = world.session(f"s{context}")
        session.reply("first", context=context)
        session.reply("second", context=150_000)
    assert world.metrics()["start_context"] == {"median": 56_000, "min": 50_000, "max": 61_000}


def test_no_memory_folder_gives_zeros(world):
    world.session().prompt("one")
    assert world.metrics()["memory"] == {"index_bytes": 0, "files": 0, "bytes": 0, "index_lines": 0}


def test_memory_is_that_of_the_projects_own_folder(world):
    world.session().prompt("one")
    projects = world.claude / "projects"
    write(projects / "-p-repo" / "memory" / "MEMORY.md", "память")
    write(projects / "-p-repo" / "memory" / "topics" / "git.md", "123")
    write(projects / "-p-repo-tools" / "memory" / "MEMORY.md", "another project's")
    assert world.metrics()["memory"] == {"index_bytes": 12, "files": 2, "bytes": 15, "index_lines": 1}


def test_a_mention_of_context_and_a_compaction_summary_are_no_prompts_to_reread(world):
    session = world.session()
    session.prompt("я сейчас смотрю на размер контекста")
    session.prompt("перечитай память", isCompactSummary=True)
    assert world.metrics()["reread_prompts"] == 0


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Перечитай память", 1),
        ("сверься, пожалуйста, с памятью проекта", 1),
        ("контекст освежи", 1),
        ("прочитай docs/superpowers/plans/2026-10-01-a-rather-long-name-of-a-plan.md", 1),
        ("Re-read CLAUDE.md and refresh your memory", 1),
        ("прочитай лог", 0),
        ("I already changed the context", 0),
        ("read a.mdx", 0),
        ("прочитай лог сборки, найди ошибку, исправь её и запиши вывод в notes.md", 0),
    ],
)
def test_prompts_to_reread(world, prompt, expected):
    world.session().prompt(prompt)
    assert world.metrics()["reread_prompts"] == expected
