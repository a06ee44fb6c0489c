import os
import shutil

import pytest

from tests.support.harness_rig import moment
from tests.support.world import git


def dates(rig, **options):
    return rig.read(**options).documents[0].dates


@pytest.fixture
def git_calls(rig, monkeypatch):
    """Gives the commands that the real git has run since it was last asked."""
    trace = rig.root / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))

    def calls():
        lines = trace.read_text().splitlines()
        trace.unlink()
        return [line.partition("built-in: git ")[2] for line in lines if "built-in: git " in line]

    return calls


def test_each_line_has_the_date_of_its_commit(rig):
    rig.commit({"CLAUDE.md": "First rule\n"}).commit({"CLAUDE.md": "Newer rule\n  First rule\n"}, day=9)
    (document,) = rig.write({"CLAUDE.md": "Newer rule\r\n  First rule\r\nUncommitted"}).read().documents
    assert document.dates == [moment(9), moment(1), None]
    assert (document.place.since, document.place_of(1).since) == (moment(1), moment(9))
    assert rig.commit({}, day=12).read().documents[0].dates[2] == moment(12)


def test_a_shallow_clone_does_not_date_its_oldest_lines(rig):
    for day in (1, 2, 3):
        rig.commit({"CLAUDE.md": "".join(f"Rule {number}\n" for number in range(day))}, day)
    clone = rig.root / "clone"
    git(rig.root, "clone", "--depth=2", rig.path.as_uri(), str(clone))
    assert dates(rig, harness=clone) == [None, None, moment(3)]
    git(clone, "fetch", "--unshallow")
    assert dates(rig, harness=clone) == [moment(1), moment(2), moment(3)]


def test_without_a_commit_a_repository_or_git_nothing_is_dated(rig, monkeypatch):
    assert dates(rig.write({"CLAUDE.md": "Rule"})) == [None]
    rig.commit({})
    monkeypatch.setenv("PATH", os.devnull)
    assert dates(rig) == [None]
    shutil.rmtree(rig.path / ".git")
    assert dates(rig) == [None]


def test_a_rule_that_left_and_came_back_has_the_later_date(rig):
    assert dates(rig.commit({"CLAUDE.md": "Rule\n"})) == [moment(1)]
    assert dates(rig.commit({"CLAUDE.md": "Other\n"}, 2).commit({"CLAUDE.md": "Rule\n"}, 3)) == [moment(3)]


def test_only_files_that_changed_are_dated_again(rig, git_calls):
    first = rig.commit({"CLAUDE.md": "Rule", ".claude/rules/a.md": "A", "docs/guide.md": ""}).read()
    git_calls()
    assert rig.write({"docs/retro/2026-03-02.md": "A draft"}).read() == first
    assert not [call for call in git_calls() if call.startswith(("blame", "log"))]
    rig.commit({".claude/rules/a.md": "B"}, day=4).read()
    assert [call.split()[-1] for call in git_calls() if call.startswith("blame")] == [".claude/rules/a.md"]


def test_a_commit_is_searched_for_removals_once(rig, git_calls):
    rig.commit({"CLAUDE.md": "`a/b.py` `make c`", "a/b.py": "", "Makefile": "c:\nd:\n"})
    assert len(rig.commit({"a/b.py": None, "Makefile": "d:\n"}, day=2).read().dead_references) == 2
    git_calls()
    assert [it.gone for it in rig.write({"new.txt": ""}).read().dead_references] == [moment(2)] * 2
    assert not [call for call in git_calls() if "--raw" in call or "cat-file" in call]
    rig.commit({"Makefile": "c:\n"}, day=3).commit({"Makefile": "d:\n"}, day=4)
    assert [it.gone for it in rig.read().dead_references] == [moment(2), moment(4)]


def test_what_is_remembered_never_outlives_a_change(rig):
    rig.commit({".gitignore": "*.local.md\nlater.md\n", "CLAUDE.md": "@later.md"})
    assert rig.unread() == {"later.md": "missing"}
    assert "later.md" in rig.write({"later.md": "Now here"}).loadings()
    assert ".claude/rules/a.local.md" in rig.write({".claude/rules/a.local.md": "Ignored by git"}).loadings()
    assert "~/.claude/CLAUDE.md" in rig.of_user({"CLAUDE.md": "Mine"}).loadings()
    assert rig.read(patterns=["Mine"]).documents[0].lines == ["<redacted>"]
    expected = rig.read()
    rig.memo.write_bytes(rig.memo.read_bytes()[:-9])
    assert rig.read() == expected
