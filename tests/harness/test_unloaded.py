from pathlib import Path

import pytest

from tests.support.harness_rig import described, hooks

RULES = "".join(f"Rule number {number}.\n" for number in range(8))
SHARED_SKILL = ".agents/skills/ship/SKILL.md"
HOOKIFY = ".claude/hookify.rm.local.md"


def unloaded(rig, **options):
    contents = rig.read(**options)
    assert {it.place.file for it in contents.unloaded} == {
        it.place.file for it in contents.documents if it.loading == "never"
    }
    return [(it.place.file, it.why, it.mentioned_at and str(it.mentioned_at)) for it in contents.unloaded]


@pytest.mark.parametrize(
    ("claude_md", "mention"), [("Hello\nRead `AGENTS.md`.", "CLAUDE.md:2"), ("See docs/AGENTS.md", None)]
)
def test_agents_md_that_is_not_imported(rig, claude_md, mention):
    assert unloaded(rig.commit({"CLAUDE.md": claude_md, "AGENTS.md": RULES})) == [
        ("AGENTS.md", "not-imported", mention)
    ]


@pytest.mark.parametrize(
    "agents_md", [RULES + "For another agent.", "Read CLAUDE.md.\n" + RULES.upper(), Path("CLAUDE.md")]
)
def test_a_copy_a_signpost_or_a_link_is_no_loss(rig, agents_md):
    assert not unloaded(rig.commit({"CLAUDE.md": RULES, "AGENTS.md": agents_md}))


def test_a_shared_skill_needs_a_link(rig):
    rig.commit({"CLAUDE.md": "Use the `ship` skill.", SHARED_SKILL: described("ship")})
    assert unloaded(rig) == [(SHARED_SKILL, "outside-skills-folder", "CLAUDE.md:1")]
    assert not rig.read().unloaded[0].is_in_doubt
    assert rig.commit({".gitignore": ".claude\n"}).read().unloaded[0].is_in_doubt
    assert not rig.read(project=rig.path).unloaded[0].is_in_doubt
    assert not unloaded(rig.write({".claude/skills": Path("../.agents/skills")}))
    assert rig.loadings()[SHARED_SKILL] == "on-call"


def test_another_agents_skill_counts_only_if_the_instructions_point_there(rig):
    skill = ".codex/skills/ship/SKILL.md"
    assert not unloaded(rig.commit({"CLAUDE.md": "Hello", skill: described("ship")}))
    assert unloaded(rig.commit({"CLAUDE.md": "See .codex/skills"})) == [(skill, "outside-skills-folder", "CLAUDE.md:1")]
    assert not unloaded(rig.commit({".claude/commands/ship.md": "A copy"}))


@pytest.mark.parametrize(
    ("file", "right"),
    [
        (".claude/skills/ship.md", ".claude/skills/ship/SKILL.md"),
        (".claude/skills/ship/skill.md", ".claude/skills/ship/SKILL.md"),
        (".claude/skills/team/ship/SKILL.md", ".claude/skills/ship/SKILL.md"),
        (".claude/skill/ship/SKILL.md", ".claude/skills/ship/SKILL.md"),
        (".claude/command/ship.md", ".claude/commands/ship.md"),
        ("claude.md", "CLAUDE.md"),
    ],
)
def test_a_misnamed_file(rig, file, right):
    aside = {".claude/skills/README.md": "Notes", ".claude/skills/_old/a/SKILL.md": described()}
    assert unloaded(rig.commit({file: described("ship"), **aside})) == [(file, "misnamed", None)]
    assert rig.read().unloaded[0].instead == right


def test_an_agent_needs_a_description(rig):
    rig.commit({".claude/agents/a.md": "---\nname: a\n---\n", ".claude/settings.json": hooks("x")})
    assert unloaded(rig) == [(".claude/agents/a.md", "no-description", None)]


def test_a_rule_for_files_that_are_neither_there_nor_ignored(rig):
    globs = {"gone": "web/**/*.{ts,js}", "live": "src/*.{ts,py}", "built": "dist/**"}
    rules = {f".claude/rules/{name}.md": f'---\npaths:\n  - "{glob}"\n---\n' for name, glob in globs.items()}
    rig.commit({**rules, "src/a.py": "", ".gitignore": "dist/\n"})
    assert unloaded(rig) == [(".claude/rules/gone.md", "paths-match-nothing", None)]


def test_a_hookify_rule_is_read_line_by_line(rig):
    conditions = '  - field: command\n    pattern: "^rm\\s+[[:a:]]: x"\n'
    conditions += "  - field: command\n    operator: not_contains\n    pattern: tmp\n"
    rig.commit({HOOKIFY: f"---\nname: rm\nevent: bash\nconditions:\n{conditions}action: block\n---\nNo."})
    (rule,) = rig.read().hookify_rules
    assert (rule.name, rule.enabled, rule.event, rule.action, rule.fault) == ("rm", True, "bash", "block", None)
    assert (rule.pattern, rule.conditions[1]) == ("^rm\\s+[[:a:]]: x", ("command", "not_contains", "tmp"))


@pytest.mark.parametrize(
    ("file", "fields", "plugins", "fault"),
    [
        (HOOKIFY, "pattern: rm", {"hookify@market": True}, None),
        (HOOKIFY, "pattern: rm", {"hookify@market": False}, "plugin-disabled"),
        (HOOKIFY, "pattern: rm", {}, "plugin-not-enabled"),
        (HOOKIFY, "pattern: rm\nenabled: false", {}, None),
        (HOOKIFY, "pattern: (rm", {}, "bad-pattern"),
        (HOOKIFY, "tool_matcher: Bash", {}, "no-pattern"),
        (".claude/hookify.rm.md", "pattern: rm", {}, "misnamed"),
        (".claude/hooks/hookify.rm.local.md", "pattern: rm", {}, "misplaced"),
    ],
)
def test_why_a_hookify_rule_has_no_effect(rig, file, fields, plugins, fault):
    rig.commit({file: f"---\nevent: bash\n{fields}\n---\n"}).of_user({"settings.json": {"enabledPlugins": plugins}})
    assert [rule.fault for rule in rig.read().hookify_rules] == [fault]
