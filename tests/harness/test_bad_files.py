import json
import os
from pathlib import Path

import msgspec
import pytest

from tests.support.harness_rig import described, hooks, moment, plugin
from tests.support.world import fake_secret

SETTINGS, SKILL = ".claude/settings.json", ".claude/skills/a/SKILL.md"
PRIVATE = "words that no pattern knows"


def everything_kept(rig, **options):
    return (msgspec.json.encode(rig.read(**options)) + rig.memo.read_bytes()).decode(errors="replace")


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(rig):
    files = {
        "CLAUDE.md": "A\n@b.md\n",
        "b.md": "B\n",
        SKILL: described("a"),
        SETTINGS: json.dumps(hooks("x"), indent=1),
    }
    clean = rig.write(files).read()
    assert (len(clean.documents), len(clean.hooks)) == (3, 1)
    saved = {name: text.replace("\n", " \r\n").encode("utf-8-sig") for name, text in files.items()}
    assert rig.write(saved).read() == clean


@pytest.mark.parametrize(
    ("file", "content", "why", "line"),
    [
        (SETTINGS, '{\n"a": 1,\n}', "broken", 2),
        (SETTINGS, "[]", "broken", 0),
        (SETTINGS, '{"a":' * 5000 + "1" + "}" * 5000, "broken", 0),
        (SETTINGS, '{"a":' + "9" * 5000 + "}", "broken", 0),
        (SETTINGS, '{"hooks":\n["x"]}', "broken", 2),
        (SETTINGS, '{"hooks": {"Stop": [\n{"command": "x"}]}}', "broken", 2),
        (SETTINGS, '{"hooks": {"Stop": [{"hooks": [\n\n7]}]}}', "broken", 3),
        (".mcp.json", "{}".encode("utf-16"), "not-utf8", 1),
        (".claude/rules/a.md", "A\nправило".encode("cp1251"), "not-utf8", 2),
        (".claude/rules/a.md", "x" * 1_000_001, "too-large", 0),
        (".claude/rules/a.md", Path("a.md"), "missing", 0),
        (".claude/rules/a.md", "---\npaths: [a\n---\n", "broken", 2),
        (SKILL, "---\nhooks: " + "[" * 5000 + "\n---\n", "broken", 2),
        (SKILL, described().replace("\n", "\r"), "broken", 1),
        (".claude/agents/a.md", "\n" + described(), "broken", 2),
        (".claude/agents/a.md", "---\nname: a\nText", "broken", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_and_the_rest_is_read(rig, file, content, why, line):
    contents = rig.commit({"CLAUDE.md": "Rule", file: content}).read()
    assert [(it.file, it.why, it.line) for it in contents.unread] == [(file, why, line)]
    assert "CLAUDE.md" in [it.place.file for it in contents.documents]


def test_odd_values_and_names_are_survived(rig):
    odd = hooks("./a\ud800\0.sh", "", "sh -c", "'", matcher="(" * 3000, timeout="soon") | {"permissions": {"deny": 3}}
    bomb = "".join(f"  k{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
    rig.write(
        {SETTINGS: odd, SKILL: f"---\nhooks:\n  k0: &a0 [x]\n{bomb}---\n", "CLAUDE.md": "@a\0b.md @" + "x" * 9000}
    )
    contents = rig.commit({os.fsdecode(b".claude/rules/\xff.md"): "Rule", ".mcp.json": ""}).read()
    assert len(contents.hooks) == 3
    assert {it.place.file: it.place.since for it in contents.documents}[".claude/rules/?.md"] == moment(1)
    assert rig.read() == contents


def test_a_loop_of_links_ends_and_a_pipe_is_not_opened(rig):
    rig.commit({".claude/rules/a.md": "A", ".claude/rules/again": Path("."), "CLAUDE.md": "@pipe"})
    os.mkfifo(rig.path / "pipe")
    assert list(rig.loadings()) == ["CLAUDE.md", ".claude/rules/a.md"]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "@../away/a.md"},
        {"CLAUDE.md": "@~/.claude/projects/p/memory/a.md"},
        {"CLAUDE.md": "@~/.claude/history.jsonl"},
        {"CLAUDE.md": Path("../away/a.md")},
        {".claude/rules": Path("../../away")},
        {".claude/skills/a": Path("../../../away")},
        {SETTINGS: hooks("./run.sh"), "run.sh": Path("../away/a.md")},
    ],
)
def test_a_repository_cannot_have_files_from_elsewhere_copied(rig, files):
    rig.write({"a.md": PRIVATE, "SKILL.md": PRIVATE}, rig.root / "away")
    rig.of_user({"projects/p/memory/a.md": PRIVATE, "history.jsonl": PRIVATE}).commit(files)
    assert PRIVATE not in everything_kept(rig)
    assert list(rig.unread().values()) == ["outside"]


def test_nor_by_naming_other_folders_as_the_users(rig):
    rig.write({"a.md": PRIVATE}, rig.root / "away")
    rig.commit({"own/rules/a.md": Path("../../../away/a.md"), "CLAUDE.md": "@../away/a.md"})
    assert PRIVATE not in everything_kept(rig, users=(rig.path / "own", rig.root / "away"))


def test_a_plugin_stays_in_the_plugins_folder(rig):
    files = plugin("kit", {".claude-plugin/plugin.json": {"commands": "~/.claude/projects"}})
    rig.of_user(files | {"projects/a.md": PRIVATE})
    assert PRIVATE not in everything_kept(rig)


def test_the_users_own_links_and_shared_instructions_are_followed(rig):
    rig.write({"mine.md": "From my dotfiles"}, rig.root / "away")
    rig.of_user({"CLAUDE.md": rig.root / "away" / "mine.md", "shop.md": "Shared"})
    assert list(rig.commit({"CLAUDE.md": "@~/.claude/shop.md"}).loadings()) == [
        "~/.claude/CLAUDE.md",
        "CLAUDE.md",
        "~/.claude/shop.md",
    ]


def test_files_and_fields_that_hold_credentials_are_never_kept(rig):
    server = {"args": [PRIVATE], "env": {"A": PRIVATE}, "headers": {"B": PRIVATE}}
    rig.commit(
        {
            ".env": PRIVATE,
            SETTINGS: {"env": {"A": PRIVATE}} | hooks("source .env"),
            ".mcp.json": {"mcpServers": {"db": server}},
            "CLAUDE.md": f"@.env @{SETTINGS} @.mcp.json @.git/config",
        }
    )
    assert PRIVATE not in everything_kept(rig)
    assert rig.unread() == dict.fromkeys([".env", SETTINGS, ".mcp.json", ".git/config"], "private")


def test_every_text_is_redacted_and_lines_keep_their_numbers(rig):
    token, body = "ghp_" + fake_secret(36), fake_secret(64, seed=2)
    key = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", body, body[::-1], "-----END " + "PRIVATE KEY-----"])
    rig.commit(
        {
            "CLAUDE.md": f"Before\n{key}\nAfter\n@{token}.md",
            SKILL: f"---\ndescription: Uses {token}\n---\n",
            SETTINGS: hooks(f"./a.sh {token}") | {"permissions": {"allow": [f"Bash(gh {token})"]}},
            "a.sh": f"echo {token}",
            ".claude/hookify.a.local.md": f"---\npattern: {token}\n---\n{token}",
        }
    )
    kept = everything_kept(rig)
    assert not [secret for secret in (token, body, body[::-1]) if secret in kept]
    lines = rig.read().documents[1].lines
    assert (lines[0], lines[5], len(lines)) == ("Before", "After", 7)
    assert rig.read(patterns=["[a-z]+"]).documents[1].loading == "at-start"


def test_a_field_that_yaml_takes_for_a_sentence_is_still_read(rig):
    rig.write({SKILL: "---\ndescription:\N{NO-BREAK SPACE}Ships it\n---\n"})
    assert rig.read().documents[0].description == "Ships it"
