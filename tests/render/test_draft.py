import re

import pytest

from tests.support.world import ALLOW, BLOCK, NAME, append, section, table_row, write

TEMPLATE = ".claude/skills/harness-retro/template.md"


def draft(world, *flags, **names):
    world.run(*flags, **names).ok()
    return (world.retros / f"{names.get('name', NAME)}.md").read_text()


@pytest.mark.parametrize(
    ("lang", "titles", "note"),
    [
        (
            "ru",
            "Цифры|Находки|Поправки владельца|Что сработало|Бэклог|Решения владельца|Что не измерялось",
            "_Раздел заполняется на ревью PR._",
        ),
        (
            "en",
            "Numbers|Findings|Owner's corrections|What worked|Backlog|Owner's decisions|What was not measured",
            "_Filled in at the PR review._",
        ),
    ],
)
def test_the_draft_has_every_section_and_the_owners_decisions_are_empty(world, lang, titles, note):
    world.session().prompt("one")
    text, titles = draft(world, "--lang", lang), titles.split("|")
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == titles
    assert section(text, titles[5]).strip() == note
    assert "Gitea" in section(text, titles[6])
    assert all(fact in text.split("\n## ")[0] for fact in ("/p/repo", "2026-11-01", "-p-repo"))
    assert text.count("| --- |") == 1


def test_the_first_finding_follows_the_highest_number_of_earlier_retros(world):
    write(world.retros / "2026-09-01.md", "### RT-3 Old\n")
    write(world.retros / "2026-10-11.md", "| **RT-20** | in a table |\nPORT-8080\n### RT-19 Last\n")
    world.blocks(1)
    world.label(ALLOW)
    text = draft(world)
    heading = "### RT-21 False blocks by guard.sh <!-- key: false-blocks/guard.sh -->"
    assert f"\n{heading}\nWatch: `metrics.false_blocks.share` down\n" in text
    assert "\n- [ ] RT-21 " in section(text, "Backlog")
    assert world.kept()["findings"] == [{"id": "RT-21", "key": "false-blocks/guard.sh"}]


def test_a_number_quoted_from_a_transcript_does_not_move_the_numbering(world):
    world.session("old", start="2026-10-20T10:00").prompt("no, see RT-900")
    assert "RT-900" in draft(world, since="2026-10-01", name="2026-11-01")
    world.blocks(1)
    world.label(ALLOW)
    assert "### RT-1 " in draft(world)


def test_a_finding_for_each_hook_with_false_blocks_and_each_repeated_kind_of_correction(world):
    session = world.blocks(2, "guard.sh")
    world.blocks(1, "right.sh", session)
    world.blocks(1, "plan.sh", session)
    world.label(ALLOW, ALLOW, BLOCK, ALLOW)
    said = [session.prompt(f"no, case {number}") for number in range(6)]
    kinds = [
        {"kind": "skips-tests"},
        {"kind": "Skips tests"},
        {"kind": "skips_tests"},
        {"kind": "guesses"},
        {"skip": "x"},
    ]
    world.label_corrections(dict(zip(said, kinds, strict=False)))
    text = draft(world)

    keys = ["corrections/skips-tests", "false-blocks/guard.sh", "false-blocks/plan.sh"]
    assert re.findall(r"^### RT-(\d) .*key: (\S+)", text, re.MULTILINE) == list(zip("123", keys, strict=True))
    assert world.kept()["metrics"]["corrections"] == {
        "candidates": 6,
        "confirmed": 4,
        "by_kind": {"skips-tests": 3, "guesses": 1},
    }
    assert "`Bash: git log -2`: only reads" in section(text, "Findings")
    assert re.findall(r"case (\d)", section(text, "Findings")) == ["0", "1", "2"]
    assert re.findall(r"case (\d)", section(text, "Owner's corrections")) == ["3", "5"]


def test_correction_labels_that_fit_nothing_are_named_and_never_stop_a_run(world):
    said = world.session().prompt("no")
    world.label_corrections({"unknown-id": {"kind": "x"}, said: {"knd": "x"}})
    result = world.run().ok()
    assert f"unknown-id, {said}" in result.err
    assert world.kept()["metrics"]["corrections"]["confirmed"] is None
    assert "2 labels of corrections" in world.draft.read_text()


def test_the_next_retro_compares_follows_up_and_carries_the_open_items_over(world):
    old = world.session("old", start="2026-10-20T10:00")
    world.blocks(2, session=old)
    world.label(ALLOW, BLOCK, since="2026-10-01")
    world.run(since="2026-10-01", name="2026-11-01").ok()
    earlier = world.retros / "2026-11-01.md"
    mine = (
        "- [x] RT-2 Done already\n- [ ] Tidy CLAUDE.md\n  it has grown\n\n## Owner's decisions\n\n- [ ] not backlog\n"
    )
    earlier.write_text(earlier.read_text().replace("## Owner's decisions\n", mine))
    world.blocks(1)
    world.label(BLOCK)
    text = draft(world, since=None)

    assert table_row(text, "Hook blocks") == ["1", "2", "-1"]
    assert table_row(text, "RT-1 False blocks by guard.sh")[:4] == [
        "open",
        "False blocks, share",
        "50% (1 in 2)",
        "0% (0 in 1)",
    ]
    assert section(text, "Backlog").split("-->")[-1].strip().splitlines() == [
        "- [ ] RT-1 Let guard.sh pass the calls that it blocked wrongly",
        "- [ ] Tidy CLAUDE.md",
        "  it has grown",
    ]


def unmeasured(world):
    return re.findall(r"^- \*\*(.*?)\*\*", section(draft(world), "What was not measured"), re.MULTILINE)


def test_what_was_not_measured_says_only_what_is_true_of_this_run(world):
    world.local_project()
    session = world.session(start="2026-11-01T10:00")
    session.reply("done")
    write(session.path.parent / "memory" / "MEMORY.md", "x")
    always = [f"Leftovers in `{world.project}`.", "The forge side of the closing checklist."]
    assert unmeasured(world) == always

    append(session.path, "broken\n")
    session.reply("old client", version="2.1.39")
    session.call("PowerShell", {"command": "Get-Content a"})
    session.call("Bash", {}, "Hook PreToolUse:Bash denied this tool", is_error=True)
    world.blocks(2, session=session)
    world.label(ALLOW, {"skip": "network"})
    world.session("silent").prompt("no")
    assert unmeasured(world) == [
        "Broken lines.",
        "Output tokens of 1 turn.",
        "Code read through PowerShell.",
        "The start context of 1 session.",
        "1 hook refusal without the word `BLOCKED`.",
        "Which candidates are real corrections.",
        "1 block labelled `skip`.",
        "Whether today's hooks still make the false blocks.",
        *always,
    ]
    assert 'block_marker: ""' in world.draft.read_text()
    assert not re.search(r"\{\w+(:\w+)?\}", draft(world, "--lang", "ru"))


def test_an_absent_project_absent_memory_and_days_with_no_transcript_are_said(world):
    world.session().reply("done")
    assert unmeasured(world)[:3] == ["Days before 2026-11-02.", "The project's `.claude/code-paths`.", "Memory."]


def test_the_harness_can_replace_the_template(world):
    world.session().prompt("one")
    block = (
        "<!-- retro:mine -->\n{{ metrics.prompts }} prompt, {{ metrics.start_context.median }}\n<!-- /retro:mine -->\n"
    )
    write(world.harness / TEMPLATE, "\ufeff# {{ project }} since {{ period.since }}\r\n" + block)
    lines = draft(world).splitlines()
    assert (lines[0], lines[3]) == ("# repo since 2026-11-01", "1 prompt, —")


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("ok\n{% for %}", ["template.md:2"]),
        ("ok\n\n{{ nothing }}", ["template.md:3", "'nothing' is undefined"]),
        ("{{ name.__class__.__mro__ }}", ["template.md:1", "unsafe"]),
        ("", ["template.md", "no text"]),
        ("<!-- retro:numbers -->\n", ["template.md", "lost its pair"]),
    ],
)
def test_a_faulty_template_is_named_and_writes_no_draft(world, template, words):
    world.session().prompt("one")
    write(world.harness / TEMPLATE, template)
    world.run().refused(*words)
    assert not world.draft.exists()
