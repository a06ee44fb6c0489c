import json

from tests.support.harness_rig import described, hooks, moment, plugin


def test_hooks_and_rules_have_their_line_and_its_date(rig):
    settings = hooks("lint", timeout=5) | {"permissions": {"deny": ['Bash(echo "[{")']}}
    rig.commit({".claude/settings.json": json.dumps(settings, indent=2)})
    settings["permissions"]["deny"].insert(0, "Read(.env)")
    text = json.dumps(settings, indent=2)
    contents = rig.commit({".claude/settings.json": text}, day=5).read()
    (hook,), (new, old) = contents.hooks, contents.permissions
    assert (hook.event, hook.matcher, hook.command, hook.timeout) == ("PreToolUse", "Bash", "lint", 5)
    assert '"command": "lint"' in text.split("\n")[hook.place.line - 1]
    assert (new.effect, new.rule, new.place.since) == ("deny", "Read(.env)", moment(5))
    assert (old.rule, old.place.line, old.place.since) == ('Bash(echo "[{")', new.place.line + 1, moment(1))


def test_hooks_come_from_every_place_and_an_identical_one_counts_once(rig):
    in_front_matter = "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: check\n"
    files = plugin("guard", {"hooks/hooks.json": hooks("guard")})
    rig.of_user(files | {"settings.json": files["settings.json"] | hooks("mine", "shared")})
    rig.commit(
        {
            ".claude/settings.json": hooks("shared"),
            ".claude/settings.local.json": hooks("node", args=["a b.js"], **{"async": True, "if": "Bash(git *)"}),
            ".claude/skills/ship/SKILL.md": described("ship", in_front_matter),
        }
    )
    found = rig.read().hooks
    assert [(it.command, it.scope, it.only_in) for it in found] == [
        ("mine", "user", ""),
        ("shared", "project", ""),
        ("node 'a b.js'", "local", ""),
        ("check", "project", "ship"),
        ("guard", "plugin", ""),
    ]
    assert (found[2].is_async, found[2].condition, found[3].place.line) == (True, "Bash(git *)", 8)
    assert not rig.write({".claude/settings.local.json": {"disableAllHooks": True}}).read().hooks


def test_skills_commands_and_agents_have_the_names_that_they_are_called_by(rig):
    rig.commit(
        {
            ".claude/skills/ship/SKILL.md": described("ship", "disable-model-invocation: true\nmodel: inherit\n"),
            ".claude/skills/ship/notes.md": "Not a skill.",
            "web/.claude/skills/css/SKILL.md": described("css", "user-invocable: false\n"),
            ".claude/commands/git/sync.md": "Sync.",
            ".claude/agents/team/a.md": '---\nname: critic\ndescription: Use it. Context: <x> "y\nmodel: haiku\n---\n',
            ".claude/agents/README.md": "About the agents.",
        }
    )
    contents = rig.read()
    assert {it.name: (it.kind, it.model, it.is_model_invocable, it.is_user_invocable) for it in contents.documents} == {
        "ship": ("skill", "", False, True),
        "css": ("skill", "", True, False),
        "git:sync": ("command", "", True, True),
        "critic": ("agent", "haiku", True, True),
    }
    assert not contents.unread


def test_a_plugin_counts_until_a_stronger_file_turns_it_off(rig):
    manifest = {"commands": ["./more/go.md"], "mcpServers": {"db": {"command": "db"}}, **hooks("inline")}
    parts = {".claude-plugin/plugin.json": manifest, "skills/plan/SKILL.md": described(), "more/go.md": "Go."}
    contents = rig.of_user(plugin("kit", parts)).read()
    assert [it.name for it in contents.documents] == ["kit:plan", "kit:go"]
    assert ([it.command for it in contents.hooks], [it.name for it in contents.servers]) == (["inline"], ["db"])
    contents = rig.commit({".claude/settings.json": {"enabledPlugins": {"kit@market": False}}}).read()
    assert [(it.place.file, it.enabled) for it in contents.plugins] == [(".claude/settings.json", False)]
    assert not contents.documents


def test_servers_of_the_project_and_of_the_user(rig):
    projects = {"/home/ann/shop": {"mcpServers": {"here": {}}}, "/other": {"mcpServers": {"there": {}}}}
    rig.of_user({"../.claude.json": {"mcpServers": {"mine": {}}, "projects": projects}})
    rig.commit(
        {
            ".mcp.json": {"mcpServers": {"on": {}, "off": {}}},
            ".claude/settings.json": {"disabledMcpjsonServers": ["off"]},
        }
    )
    assert {it.name: it.scope for it in rig.read().servers} == {"mine": "user", "here": "local", "on": "project"}


def test_settings_that_a_clone_would_lack_are_listed_and_are_no_fault(rig):
    usual = ["~/.claude/settings.json", ".claude/settings.local.json"]
    assert rig.commit({"README.md": ""}).read().absent_settings == usual
    contents = rig.commit({".gitignore": ".claude/\n"}).read()
    assert (set(contents.absent_settings), contents.unread) == ({*usual, ".claude/settings.json"}, [])
    assert rig.read(project=rig.path).absent_settings == usual
