"""A rerun never loses a word that a person wrote."""

import random
import re
import shutil

import pytest

from harness_retro.retros.document import parse
from tests.support.world import ALLOW, BLOCK, NAME, append, edit, section, table_row, write


@pytest.fixture
def session(world):
    session = world.blocks(1, "guard.sh")
    world.blocks(1, "another.sh", session)
    world.label(ALLOW, BLOCK)
    world.run().ok()
    return session


def rerun(world, *flags):
    world.run(*flags).ok()
    return world.draft.read_text()


def headings(text):
    return re.findall(r"^### (RT-\d+) (.*?)(?: <!--.*)?$", text, re.MULTILINE)


def test_blocks_are_refreshed_and_all_else_stays_to_the_letter(world, session):
    edit(world.draft, "False blocks by guard.sh", "My title")
    edit(world.draft, "- [ ] RT-1", "- [x] RT-1")
    edit(world.draft, "_Filled in at the PR review._", "Оставить как есть.  \n\n```\n<!-- retro:numbers -->\n```")
    edit(world.draft, "| Metric |", "| Scribbled |")
    before = parse(world.draft.read_text()).outside_blocks()
    session.prompt("new")
    text = rerun(world)
    assert parse(text).outside_blocks() == before
    assert "Scribbled" not in text
    assert table_row(text, "Owner's prompts")[0] == "1"
    assert world.run().ok().reran == []


def test_lines_added_anywhere_outside_the_blocks_survive_a_new_finding(world, session):
    original, chance = world.draft.read_text(), random.Random(2)
    kept = (world.retros / f"{NAME}.metrics.json").read_text()
    world.label(ALLOW, ALLOW)
    for _ in range(15):
        document = parse(original)
        lines = document.lines
        for number in sorted(chance.sample(document.prose, 8), reverse=True):
            lines.insert(number, chance.choice(["words", "## Mine", "- [ ] task", "#### Deep", "<!-- note -->", ""]))
        world.draft.write_text("\n".join(lines))
        write(world.retros / f"{NAME}.metrics.json", kept)
        text = rerun(world)
        after = iter(text.split("\n"))
        assert all(line in after for line in parse("\n".join(lines)).outside_blocks())
        assert text.count("### RT-2 ") == text.count("- [ ] RT-2 ") == 1


def test_a_new_finding_goes_after_a_hand_written_one_and_no_number_moves(world, session):
    edit(world.draft, "## Owner's corrections", "### RT-7 My own\nIt matters.\n\n## Owner's corrections")
    edit(world.draft, "## Findings", "## What we found")
    world.label(ALLOW, ALLOW)
    text = rerun(world)
    expected = [("RT-1", "False blocks by guard.sh"), ("RT-7", "My own"), ("RT-8", "False blocks by another.sh")]
    assert headings(section(text, "What we found")) == expected
    assert re.search(r"- \[ \] RT-1 .*\n- \[ \] RT-8 .*\n\n## Owner's decisions", text)


def test_a_deleted_finding_does_not_return_even_in_a_fresh_clone_and_its_number_is_not_reused(world, session):
    text = re.sub(r"### RT-1 .*?<!-- /retro:RT-1 -->\n|- \[ \] RT-1 [^\n]*\n", "", world.draft.read_text(), flags=re.S)
    world.draft.write_text(text)
    assert headings(rerun(world)) == []
    shutil.rmtree(world.harness / ".retro")
    world.label(ALLOW, ALLOW)
    assert headings(rerun(world)) == [("RT-2", "False blocks by another.sh")]


def test_a_finding_numbered_by_summary_alone_still_reaches_the_draft(world, session):
    append(world.draft, "Mine.\n")
    world.label(ALLOW, ALLOW)
    world.run("--step", "summary").ok()
    assert [number for number, _ in headings(rerun(world))] == ["RT-1", "RT-2"]


def test_a_finding_that_the_labels_no_longer_support_keeps_its_text_and_its_number(world, session):
    edit(world.draft, "<!-- /retro:RT-1 -->\n", "<!-- /retro:RT-1 -->\nMy analysis.\n")
    world.label(BLOCK, BLOCK)
    assert "no longer support this finding._\n<!-- /retro:RT-1 -->\nMy analysis." in rerun(world)
    world.label(ALLOW, BLOCK)
    assert "only reads" in section(rerun(world), "Findings")
    assert world.kept()["findings"] == [{"id": "RT-1", "key": "false-blocks/guard.sh"}]


def test_numbers_are_recovered_from_the_draft_when_the_kept_metrics_are_lost(world, session):
    (world.retros / f"{NAME}.metrics.json").unlink()
    world.label(ALLOW, ALLOW)
    assert headings(rerun(world)) == [("RT-2", "False blocks by another.sh"), ("RT-1", "False blocks by guard.sh")]


def test_another_language_rewrites_an_untouched_draft_but_only_the_blocks_of_an_edited_one(world, session):
    assert "## Цифры" in rerun(world, "--lang", "ru")
    append(world.draft, "Моё.\n")
    assert "| Метрика |" in rerun(world)
    assert "only its generated blocks" in world.run("--lang", "en").ok().err
    assert all(words in world.draft.read_text() for words in ("## Цифры", "| Metric |", "Моё."))


@pytest.mark.parametrize(
    "marker", ["<!-- /retro:numbers -->\n", "<!-- retro:numbers -->\n", "<!-- /retro:unmeasured -->\n"]
)
def test_a_marker_that_lost_its_pair_is_named_and_nothing_is_written(world, session, marker):
    edit(world.draft, marker, "My words where the marker was.\n")
    session.prompt("new")
    before = world.kept_files()
    world.run().refused(f"{world.draft}:", "lost its pair")
    assert world.kept_files() == before


def test_a_block_without_its_markers_is_the_persons(world, session):
    world.draft.write_text(re.sub(r"<!-- /?retro:numbers -->\n", "", world.draft.read_text()))
    numbers = section(world.draft.read_text(), "Numbers")
    session.prompt("new")
    assert "no markers for numbers" in world.run().ok().err
    assert section(world.draft.read_text(), "Numbers") == numbers
    assert "**Zero:** Owner's prompts;" in numbers


def test_notes_made_before_the_first_run_stay_above_the_draft(world):
    world.session().prompt("one")
    write(world.draft, "To discuss: hooks.\n")
    text = rerun(world)
    assert text.startswith("To discuss: hooks.\n\n# Retro ")
    assert rerun(world, "--lang", "ru").startswith("To discuss: hooks.\n")


def test_a_draft_saved_on_windows_is_read_as_the_same_draft(world, session):
    text = world.draft.read_text().replace("<!-- retro:numbers -->", "<!--RETRO:Numbers-->  ") + "Mine.\n"
    world.draft.write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    session.prompt("new")
    text = rerun(world)
    assert (table_row(text, "Owner's prompts")[0], text.count("### RT-1")) == ("1", 1)
    assert world.draft.read_bytes().endswith(b"-->\r\nMine.\r\n")


def test_a_draft_of_a_newer_format_is_refused(world, session):
    edit(world.draft, "schema=1", "schema=2")
    world.run().refused(world.draft, "version 2", "version 1")


@pytest.mark.parametrize("renumbered", ["RT-1", "### RT-1"])
def test_a_finding_that_the_owner_renumbered_keeps_its_evidence_and_is_not_raised_again(world, session, renumbered):
    world.draft.write_text(world.draft.read_text().replace(renumbered, renumbered + "0"))
    text = rerun(world)
    assert headings(text) == [("RT-10", "False blocks by guard.sh")]
    assert "only reads" in section(text, "Findings")
    session.prompt("new")
    assert headings(rerun(world)) == headings(text)
    assert world.kept()["findings"] == [{"id": "RT-10", "key": "false-blocks/guard.sh"}]


def test_a_new_finding_arrives_though_the_header_was_made_the_owners(world, session):
    world.draft.write_text(re.sub(r"<!-- /?retro:header -->\n", "", world.draft.read_text()))
    world.label(ALLOW, ALLOW)
    text = rerun(world)
    assert (len(headings(text)), text.count("retro-draft")) == (2, 1)


def test_the_quotes_of_a_deleted_finding_go_back_to_the_corrections(world, session):
    world.label_corrections({session.prompt(f"no, {word}"): {"kind": "guesses"} for word in ("ask", "check")})
    assert "see RT-2" in section(rerun(world), "Owner's corrections")
    world.draft.write_text(re.sub(r"### RT-2 .*?<!-- /retro:RT-2 -->", "", world.draft.read_text(), flags=re.S))
    assert "> no, check" in section(rerun(world), "Owner's corrections")
