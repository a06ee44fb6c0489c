import os
from pathlib import Path

import pytest

from tests.support.world import write


def own_settings(text):
    return write(Path(os.environ["HARNESS_RETRO_HOME"], "settings.yaml"), text)


def test_the_command_line_wins_over_the_harness_and_the_harness_over_the_user(world):
    world.session().prompt("мимо")
    own_settings("lang: ru\ntimezone: Asia/Tokyo\ncorrections: {words: {own: [мимо]}}")
    world.settings("timezone: Europe/Berlin\ncorrections: {words: {en: []}}")
    world.run().ok()
    assert (world.kept()["period"]["timezone"], world.kept()["metrics"]["corrections"]["candidates"]) == (
        "Europe/Berlin",
        1,
    )
    assert "## Цифры" in world.draft.read_text()
    world.run("--lang", "EN").ok()
    assert "## Numbers" in world.draft.read_text()


def test_parameter_defaults_can_be_settings(world):
    world.claude = world.harness / "copied"
    world.session().prompt("one")
    world.settings("project: /p/repo\nsince: 2026-10-01\nclaude_dir: [copied, missing]\n")
    assert "since 2026-10-01" in world.doit("retro", project=None, since=None).ok().out


def test_a_bare_no_in_a_word_list_is_a_word(world):
    world.settings("\ufeff# mine\r\ncorrections:\r\n  words:\r\n    en: [no, off, 404]  \r\n")
    session = world.session()
    for prompt in ("no", "way off", "a 404", "false"):
        session.prompt(prompt)
    assert [candidate["text"] for candidate in world.candidates()] == ["no", "way off", "a 404"]


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "schema: 1\nfindings:\nuntil:\n"])
def test_a_file_that_sets_nothing(world, text):
    world.settings(text)
    world.session().prompt("one")
    assert world.metrics()["prompts"] == 1


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("lang: en\nblock_markr: X", 2, ["'block_markr'", "did you mean 'block_marker'"]),
        ("corrections:\n  word: {}", 2, ["'corrections.word'", "did you mean 'words'"]),
        ("lang: en\nlang: ru", 2, ["'lang' stands twice"]),
        ("lang: en\nparams:\n  lang: ru", 3, ["'lang' is set twice"]),
        ("secrets:\n  patterns:\n    - ok\n    - '(open'", 4, ["'secrets.patterns'", "no regular expression"]),
        ("secrets: {patterns: ['(?a)(?u)x']}", 1, ["no regular expression"]),
        ('claude_dir: "a\\0"', 1, ["NUL character"]),
        ("secrets: {patterns: ['a*']}", 1, ["matches empty text"]),
        ("subagents: {tools: Agent}", 1, ["'subagents.tools' must be a list"]),
        ("findings: {examples: many}", 1, ["'findings.examples' must be a whole number"]),
        ("block_marker: [BLOCKED]", 1, ["single quotes"]),
        ("\ntimezone: Moscow", 2, ["timezone", "Europe/Berlin"]),
        ("lang:ru", 1, ["space after the colon"]),
        ("table:\n\ttop: 3", 2, ["not valid YAML"]),
        ("harness: /elsewhere", 1, ["cannot be set by the harness"]),
        ("new_key: 1\nschema: 2", 2, ["version 2", "version 1"]),
    ],
)
def test_a_faulty_setting_is_refused_with_its_file_key_and_line(world, text, line, words):
    world.session().prompt("one")
    path = world.settings(text)
    world.run().refused(f"{path}:{line}:", *words)
    assert not world.retros.exists()


def test_the_users_own_file_is_checked_too(world):
    path = own_settings("langauge: ru")
    world.doit("retro").refused(f"{path}:1:", "langauge")


def test_a_list_from_the_word_files_is_replaced_under_its_key_in_all_languages(world):
    session = world.session()
    session.reply("Here.")
    for prompt in ("revert it", "откатите", "unmake it", "перечитай память", "peruse the wiki"):
        session.prompt(prompt)
    session.typed_skill("clear")
    assert [it["text"] for it in world.candidates()] == ["revert it", "откатите"]
    assert (world.metrics()["reread_prompts"], world.metrics()["skills"]) == (1, {})
    world.settings(
        "corrections: {phrases: {undoes: [unmake]}}\nskills: {built_in: []}\n"
        "reread: {verbs: {en: [peruse]}, objects: {en: [wiki]}}"
    )
    assert [it["text"] for it in world.candidates()] == ["unmake it"]
    assert (world.metrics()["reread_prompts"], world.metrics()["skills"]) == (2, {"clear": 1})
