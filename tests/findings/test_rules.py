"""The rules that the first release had, and what holds for every rule. The others have a file for each topic."""

import re
import sys

import pytest

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.findings.rule import Rules
from harness_retro.measures.catalogue import CATALOGUE
from tests.support.world import ALLOW, BLOCK, CHECKOUT, edit, fake_secret, lookup, section, write

FIRST = "2026-10-10"


def sessions(world, count, month="11"):
    return [world.session(f"s{month}-{n}", start=f"2026-{month}-0{n + 2}T10:00") for n in range(count)]


def keys(world, *flags):
    world.run(*flags).ok()
    return re.findall(r"^### RT-.*<!-- key: (\S+) -->", world.draft.read_text(), re.MULTILINE)


def fail(session, command, output="boom", code=2):
    session.call("Bash", {"command": command}, f"Exit code {code}\n{output}", is_error=True)


def first_retro(world):
    world.run("--until", "2026-10-09", since="2026-10-01", name=FIRST).ok()
    return world.retros / f"{FIRST}.md"


ONCE = {
    "repeated-block/guard.sh": lambda it, n: it.blocked("Edit", {}, "guard.sh", f"not in /p/file{n}.py\nline {n}"),
    "classifier-denials/bash-git-push": lambda it, n: it.refused_by_classifier(
        "Bash", {"command": f"cd /p/x{n} && A=1 git push origin b{n}"}, "[Git]"
    ),
    "owner-denials/bash-npm-install": lambda it, n: it.denied("Bash", {"command": f"npm install left-pad{n}"}),
    "owner-denials/edit-claude-md": lambda it, n: it.denied("Edit", {"file_path": "/p/repo/CLAUDE.md"}),
    "failing-call/missing-task-lint": lambda it, n: fail(
        it, f"cd /p/x{n} && make lint", "make: *** No rule to make target 'lint'.  Stop."
    ),
    "failing-call/python": lambda it, n: fail(
        it, f"python step{'abc'[n]}.py", f"/bin/bash: line {n}: python: command not found", 127
    ),
    "failing-call/wrong-folder": lambda it, n: fail(
        it,
        "cd x && ls",
        ["bash: cd: src: No such file or directory", "(eval):cd:1: no such file or directory: web"][n % 2],
    ),
    "rereads": lambda it, n: it.prompt("перечитай память"),
    "unnamed-subagents": lambda it, n: it.call("Agent", {"description": "look"}),
}


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("key", ONCE)
def test_the_third_time_makes_a_finding_with_evidence_a_change_a_watch_and_an_item(world, key, lang):
    three = sessions(world, 3)
    for n in range(2):
        ONCE[key](three[n], n)
    assert keys(world, "--lang", lang) == []
    ONCE[key](three[2], 2)
    assert keys(world, "--lang", lang) == [key]
    draft = world.draft.read_text()
    evidence = draft.split("<!-- retro:RT-1 -->")[1].split("<!-- /retro:RT-1 -->")[0]
    examples = sorted(re.findall(r"^- (2026-11-0\d) 10:00(?:, \w+ | \()`(\S+)`", evidence, re.MULTILINE))
    assert [(day, world.cli("show", identity).ok().out.split()[1]) for day, identity in examples] == [
        (f"2026-11-0{n + 2}", f"s11-{n}") for n in range(3)
    ]
    assert ("**Change:** " if lang == "en" else "**Что изменить:** ") in evidence
    assert re.search(r"^- \[ \] RT-1 \w", draft, re.MULTILINE)
    watch = re.search(r"^Watch: `(.*)` down$", draft, re.MULTILINE)[1]
    assert lookup(world.kept(), watch) == 3


RETIRED = {
    "failing-command/make-lint": lambda it, n: fail(it, f"cd /p/x{n} && make lint"),
    "failing-command/python-command-not-found": ONCE["failing-call/python"],
    "failing-command/wrong-folder": ONCE["failing-call/wrong-folder"],
}


@pytest.mark.parametrize("key", RETIRED)
def test_a_retired_rule_raises_nothing_new_and_keeps_up_a_finding_that_has_a_number(world, retro, key):
    for n, session in enumerate(sessions(world, 3, "10") + sessions(world, 3)):
        RETIRED[key](session, n % 3)
    world.settings("findings: {rules: {failing-call: {weight: 0}}}")
    assert retro.first() == {}
    finding = retro.number(key, first=True)[key].says("3 times, in 3 sessions", "**Change:** ")
    assert (finding.number, len(finding.ids)) == ("RT-1", 3)
    world.settings("")
    assert retro.findings() == {}, "its successor must not raise the same cause under a new number"
    assert world.kept()["findings"] == [{"id": "RT-1", "key": key, "open_since": FIRST}]
    assert retro.verdicts()[key][1:] == (3, 3)


def test_a_quiet_period_has_no_findings(world):
    for n, session in enumerate(sessions(world, 4)):
        session.prompt("add a feature")
        session.call("Agent", {"description": "look", "model": "haiku"})
        session.denied("ExitPlanMode", {})
        session.denied("Edit", {"file_path": f"/p/repo/{'abcd'[n]}.py"})
        fail(session, "grep needle haystack", "", code=1)
        fail(session, f"make {'abcd'[n]}", "Command timed out after 2m 0s", code=143)
        for _ in range(10):
            session.call("Grep", {"pattern": "x"})
    for _ in range(5):
        fail(session, "pytest")
    assert keys(world) == []
    assert "Nothing in this period repeated enough" in world.draft.read_text()


@pytest.mark.parametrize(
    ("prompts", "subject", "is_kept"),
    [
        (
            ["Why didn't you update the changelog?", "you forgot updating the changelog again"],
            "updating-changelog",
            True,
        ),
        (["почему ты не запустил тесты?", "опять не запустила тестов"], "запустил-тесты", True),
        (["no, that's wrong", "No. That is wrong again"], "wrong", False),
        (
            ["you broke the login page of the admin area", "you broke the export of the page to a spreadsheet"],
            "broke",
            False,
        ),
    ],
)
def test_candidates_that_say_the_same_keep_up_an_unconfirmed_finding_that_has_a_number(
    world, retro, prompts, subject, is_kept
):
    for session, prompt in zip(sessions(world, 2), prompts, strict=True):
        session.reply("Done.")
        session.prompt(prompt)
    assert world.metrics()["corrections"]["candidates"] == 2
    assert keys(world) == []
    key = f"similar-corrections/{subject}"
    assert list(retro.number(key)) == [key] * is_kept
    assert ("(unconfirmed)" in world.draft.read_text()) == is_kept


def test_labels_take_the_place_of_an_unconfirmed_finding(world):
    said = [session.prompt("you forgot the changelog") for session in sessions(world, 3)]
    assert keys(world) == ["repeated-correction/changelog"]
    world.label_corrections({it: {"kind": "skips-the-changelog"} for it in said})
    assert keys(world) == ["corrections/skips-the-changelog"]


def test_false_blocks_are_the_hooks_fault_and_not_the_agents(world):
    world.blocks(4)
    world.run()
    world.label(ALLOW, ALLOW, BLOCK, BLOCK)
    assert keys(world) == ["false-blocks/guard.sh"]


@pytest.mark.parametrize(("before", "now", "found"), [(40_000, 48_000, 1), (40_000, 47_000, 0), (10_000, 14_000, 0)])
def test_a_start_context_that_grew(world, before, now, found):
    for month, context in (("10", before), ("11", now)):
        for session in sessions(world, 3, month):
            session.reply("Hello.", context=context)
    first_retro(world)
    assert keys(world) == ["start-context"] * found


@pytest.mark.parametrize(
    ("index", "found"), [("x\n" * 200, 0), ("x\r\n" * 201, 1), ("x" * 25_000, 0), ("x" * 25_001, 1)]
)
def test_a_memory_index_past_what_the_client_loads(world, index, found):
    write(world.session().path.parent / "memory" / "MEMORY.md", index)
    world.session().prompt("hello")
    assert keys(world) == ["memory-index"] * found


@pytest.mark.parametrize(("explores", "found"), [(0, 1), (2, 1), (3, 0)])
def test_code_reads_beside_an_unused_codegraph(world, explores, found):
    session = world.session()
    session.call("Bash", {"command": "codegraph init"})
    for tool in ["Grep"] * 20 + ["mcp__codegraph__codegraph_explore"] * explores:
        session.call(tool, {})
    assert keys(world) == ["unused-codegraph"] * found
    assert ("Watch: `metrics.codegraph.explore_share` up" in world.draft.read_text()) == bool(found)


def test_findings_are_ranked_and_one_rule_cannot_crowd_out_the_rest(world):
    for n, session in enumerate(sessions(world, 4)):
        session.call("Agent", {"description": "look"})
        for program in ["aa", "bb", "cc", "dd", "ee"][: 5 if n else 1]:
            fail(session, program, f"bash: {program}: command not found", 127)
    failing = [f"failing-call/missing-program-{it}" for it in ("aa", "bb", "cc", "dd")]
    assert keys(world) == [*failing, "unnamed-subagents"]
    world.settings("findings: {rules: {unnamed-subagents: {weight: 30}}}")
    assert keys(world) == ["unnamed-subagents", *failing]
    assert "### RT-5 Subagents" in world.draft.read_text()
    world.settings("findings: {rules: {unnamed-subagents: {weight: 0}, failing-call: {count: 4}}}")
    assert keys(world) == failing[:1]


def test_a_finding_that_is_still_open_keeps_its_number_and_a_closed_one_comes_back_as_new(world):
    for session in sessions(world, 3, "10") + sessions(world, 3):
        fail(session, "make lint", "make: *** No rule to make target 'lint'.  Stop.")
    earlier = first_retro(world)
    assert keys(world) == []
    draft = world.draft.read_text()
    assert (
        f"**RT-1** The agent keeps running `lint`, a task that does not exist ({FIRST}). It happened 3 times" in draft
    )
    assert section(draft, "Backlog").count("- [ ]") == 1
    assert world.kept()["findings"] == [{"id": "RT-1", "key": "failing-call/missing-task-lint", "open_since": FIRST}]
    edit(earlier, "- [ ] RT-1", "- [x] RT-1")
    assert keys(world) == ["failing-call/missing-task-lint"]
    assert "### RT-2 " in world.draft.read_text()
    assert "It was closed before, as RT-1." in world.draft.read_text()


def test_an_open_group_of_similar_corrections_is_known_again_in_other_words(world, retro):
    wordings = ["you forgot the changelog"] * 2 + ["changelog, you forgot it again today"] * 2
    for session, prompt in zip(sessions(world, 2, "10") + sessions(world, 2), wordings, strict=True):
        session.prompt(prompt)
    retro.number("similar-corrections/forgot-changelog", first=True)
    assert keys(world) == []
    assert world.kept()["metrics"]["repeats"]["by_key"] == {"similar-corrections/forgot-changelog": 2}


def test_no_secret_reaches_a_finding_its_key_or_the_report(world):
    secret = "ghp_" + fake_secret(36)
    for session in sessions(world, 3):
        fail(session, f"deploy --token {secret}", f"fatal: bad token {secret}")
        session.denied("Bash", {"command": f"curl -H 'Authorization: Bearer {secret}'"})
    assert len(keys(world)) == 2
    stored = b"".join(path.read_bytes() for path in world.harness.rglob("*") if path.is_file())
    assert secret[4:14].lower().encode() not in stored.lower()


def test_a_finding_that_the_labels_refute_is_not_put_first_to_mend(world):
    said = [session.prompt("you forgot the changelog") for session in sessions(world, 3)]
    assert keys(world) == ["repeated-correction/changelog"]
    edit(world.draft, "## Backlog", "My note.\n\n## Backlog")
    world.label_corrections({it: {"skip": "a joke"} for it in said})
    assert "No findings." in world.run().ok().out


@pytest.mark.parametrize("rule", ["owner-denials", "classifier-denials"])
def test_a_launcher_a_subshell_or_a_continuation_does_not_change_the_kind_of_a_denied_call(world, rule):
    commands = ("timeout 60 git push", "(cd a && git push)", "\\\n  git push origin x")
    for session, command in zip(sessions(world, 3), commands, strict=True):
        if rule == "owner-denials":
            session.denied("Bash", {"command": command})
        else:
            session.refused_by_classifier("Bash", {"command": command}, "[Git]")
    assert keys(world) == [f"{rule}/bash-git-push"]
    assert world.kept()["metrics"]["repeats"]["by_key"] == {f"{rule}/bash-git-push": 3}


def test_a_search_that_finds_nothing_is_no_failure_behind_a_launcher_either(world, retro):
    for session in sessions(world, 3):
        fail(session, "timeout 5 grep needle haystack", "", code=1)
    assert keys(world) == []
    assert retro.number("failing-command/timeout-grep-needle-haystack") == {}
    world.settings("findings: {calls: {searches: [ack]}}")
    assert keys(world) == ["failing-command/timeout-grep-needle-haystack"]


def test_every_rule_file_is_listed_described_and_complete():
    rules = Rules(Settings(load_graph().pipeline.rules)).by_name
    files = (CHECKOUT / "steps" / "harness_retro" / "findings" / "rules").glob("[a-z]*.py")
    assert sorted(rules) == sorted(path.stem.replace("_", "-") for path in files)
    manual = (CHECKOUT / "docs" / "findings.md").read_text()
    for name, rule in rules.items():
        assert sys.modules[rule.find.__module__].__doc__
        assert {"title", "counts", "change", "action"} <= rule.phrases.keys()
        assert CATALOGUE.find(rule.watches)
        assert f"`{name}" in manual
