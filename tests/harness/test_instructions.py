from pathlib import Path

import pytest

from harness_retro.harness.contents import Unread
from tests.support.world import git

OWN_TEXT = "".join(f"Rule number {number}.\n" for number in range(8))


def test_each_kind_of_instructions_loads_at_its_time(rig):
    rig.of_user({"CLAUDE.md": "Mine.", "rules/tone.md": "Be brief."})
    rig.commit(
        {
            ".gitignore": "CLAUDE.local.md\nvendor/\n",
            "CLAUDE.md": "Ours.",
            ".claude/CLAUDE.md": "Also ours.",
            "CLAUDE.local.md": "Here only.",
            ".claude/rules/style/all.md": "Always.",
            ".claude/rules/api.md": "---\npaths: api/**/*.{ts,py}, web/**\n---\nAt times.",
            "api/CLAUDE.md": "Nested.",
            "api/v1/main.py": "",
            "vendor/lib/CLAUDE.md": "Not ours.",
        }
    )
    assert {it.place.file: (it.scope, it.loading, it.paths) for it in rig.read().documents} == {
        "~/.claude/CLAUDE.md": ("user", "at-start", []),
        "~/.claude/rules/tone.md": ("user", "at-start", []),
        "CLAUDE.md": ("project", "at-start", []),
        ".claude/CLAUDE.md": ("project", "at-start", []),
        "CLAUDE.local.md": ("local", "at-start", []),
        ".claude/rules/style/all.md": ("project", "at-start", []),
        ".claude/rules/api.md": ("project", "on-path", ["api/**/*.{ts,py}", "web/**"]),
        "api/CLAUDE.md": ("project", "on-path", ["api/**"]),
    }


def test_imports_start_from_their_own_file_and_end_after_four_hops(rig):
    rig.commit(
        {"CLAUDE.md": "Intro\nSee @docs/1.md.", **{f"docs/{n}.md": f"@{n + 1}.md @../CLAUDE.md" for n in range(1, 7)}}
    )
    documents = rig.read().documents
    assert [it.place.file for it in documents] == ["CLAUDE.md", "docs/1.md", "docs/2.md", "docs/3.md", "docs/4.md"]
    assert str(documents[1].imported_at) == "CLAUDE.md:2"


@pytest.mark.parametrize(
    "text", ["`@a.md`", "```\n@a.md\n```", "<!--\n@a.md\n-->", "ann@a.md", "````\n```\n@a.md\n````"]
)
def test_code_and_comments_import_nothing(rig, text):
    assert list(rig.commit({"CLAUDE.md": text, "a.md": "A"}).loadings()) == ["CLAUDE.md"]


def test_a_missing_import_is_named_and_a_person_or_a_package_is_not(rig):
    rig.commit({"CLAUDE.md": "Ask @anna about @types/node.\n@docs/gone.md"})
    assert rig.read().unread == [Unread("docs/gone.md", "missing", "CLAUDE.md:2")]


def test_what_loads_at_the_start_counts_as_that_even_if_a_path_loads_it_too(rig):
    rig.commit({"CLAUDE.md": "@api/CLAUDE.md", "api/CLAUDE.md": "A", "web/CLAUDE.md": "@more.md", "web/more.md": "B"})
    loadings = rig.loadings()
    assert (loadings["api/CLAUDE.md"], loadings["web/more.md"]) == ("at-start", "on-path")


def test_excluded_files_are_left_out(rig):
    settings = {"claudeMdExcludes": ["**/{api,web}/CLAUDE.md", "[", "\\"]}
    rig.commit({"CLAUDE.md": "A", "api/CLAUDE.md": "B", ".claude/settings.json": settings})
    assert list(rig.loadings()) == ["CLAUDE.md"]


def test_agents_md_alone_is_loaded_by_newer_clients(rig):
    contents = rig.commit({"AGENTS.md": OWN_TEXT}).read()
    assert [(it.loading, it.least_client) for it in contents.documents] == [("at-start", "2.1.277")]
    assert not contents.unloaded
    assert rig.commit({".gitignore": "CLAUDE.md"}).read().documents[0].least_client == ""


@pytest.mark.parametrize("claude_md", ["@AGENTS.md", Path("AGENTS.md")])
def test_agents_md_is_loaded_once_by_an_import_or_a_link(rig, claude_md):
    contents = rig.commit({"AGENTS.md": OWN_TEXT, "CLAUDE.md": claude_md}).read()
    found = [(it.loading, it.least_client) for it in contents.documents if it.place.file == "AGENTS.md"]
    assert (found, contents.unloaded) == ([("at-start", "")], [])


def test_the_user_may_ask_for_both_files(rig):
    options = {"options": {"instructionFiles": "claude-md-and-agents-md"}}
    rig.commit({"AGENTS.md": OWN_TEXT, "CLAUDE.md": "Ours."})
    assert rig.loadings()["AGENTS.md"] == "never"
    rig.of_user({"settings.json": {"pluginConfigs": {"agents-md@builtin": options}}})
    assert rig.loadings()["AGENTS.md"] == "at-start"


def test_a_project_below_the_harness_also_gets_the_instructions_above_it(rig):
    rig.commit({"CLAUDE.md": "A", "apps/CLAUDE.md": "B", "apps/web/CLAUDE.md": "C", "apps/api/CLAUDE.md": "D"})
    assert rig.loadings(project=rig.path / "apps" / "web") == {
        "CLAUDE.md": "at-start",
        "apps/CLAUDE.md": "at-start",
        "apps/web/CLAUDE.md": "at-start",
        "apps/api/CLAUDE.md": "on-path",
    }


def test_a_harness_beside_the_project_is_named_where_they_could_be_confused(rig):
    rig.commit({"CLAUDE.md": "Project"}).write({"CLAUDE.md": "Harness", ".claude/rules/a.md": "A"}, rig.root / "kit")
    found = rig.loadings(project=rig.path, harness=rig.root / "kit")
    assert list(found) == ["CLAUDE.md", "kit/CLAUDE.md", ".claude/rules/a.md"]


def test_of_two_checkouts_of_one_repository_the_projects_is_read(rig):
    rig.commit({"CLAUDE.md": "Committed"}).write({"CLAUDE.md": "Edited"})
    git(rig.root, "clone", str(rig.path), "copy")
    assert [it.lines for it in rig.read(project=rig.path, harness=rig.root / "copy").documents] == [["Edited"]]


def test_a_workspace_without_git_has_the_instructions_of_its_repositories(rig):
    rig.commit({"CLAUDE.md": "Inner"}).write({"CLAUDE.md": "Outer", "node_modules/x/CLAUDE.md": "No"}, rig.root)
    found = {it.place.file: (it.loading, bool(it.place.since)) for it in rig.read(harness=rig.root).documents}
    assert found == {"CLAUDE.md": ("at-start", False), "shop/CLAUDE.md": ("on-path", True)}
