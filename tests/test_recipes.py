"""Follows the recipes of docs/architecture.md, with their own code, in a copy of the product."""

import re
import shutil

import pytest

from tests.support.world import CHECKOUT, append, edit, section, table_row, write

MANUAL = (CHECKOUT / "docs" / "architecture.md").read_text()
FIRST = {"name": "2026-10-10", "since": "2026-10-01", "until": "2026-10-09"}


def blocks(title):
    return re.findall(r"^```\w+\n(.*?)^```", section(MANUAL, title), re.MULTILINE | re.DOTALL)


@pytest.fixture
def package(world):
    return world.own_checkout() / "steps" / "harness_retro"


def two_periods(world, act):
    """The second is rid of what `act` does."""
    for number in range(6):
        for month in ("10", "11"):
            session = world.session(f"s{month}-{number}", start=f"2026-{month}-02T10:00")
            for _ in range(10):
                session.call("Bash", {"command": "ls"})
            for _ in range(3 if month == "10" else 0):
                act(session)
    world.doit("retro", **FIRST).ok()
    return world.retros / "2026-10-10.md"


def test_a_metric_is_one_file_and_gets_a_row_a_fingerprint_and_verdicts(world, package):
    catalogue = package / "measures" / "catalogue.py"
    [code] = blocks("Adding a metric")
    edit(catalogue, "# The table of numbers", f"{code}\n\n# The table of numbers")
    edit(catalogue, "    leftovers,\n", "    leftovers,\n    failed_commands,\n")
    world.settings("report: {headline: [metrics.failed_commands]}")
    first = two_periods(world, lambda it: it.call("Bash", {"command": "make"}, "Exit code 2", is_error=True))
    write(first, "### RT-1 Mine\nWatch: `metrics.failed_commands` down\n")
    assert "Failed commands, per 1,000 calls: 231 -> 0 (clearly down)" in world.doit("retro").ok().out
    assert table_row(world.draft.read_text(), "Failed commands") == ["0", "18", "-18"]
    assert (world.kept()["verdicts"][0]["verdict"], world.kept()["counting"]["failed_commands"]) == ("improved", "1")


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_a_rule_is_one_file_and_its_thresholds_and_is_judged_at_the_next_retro(world, package, lang):
    code, thresholds = blocks("Adding a rule")
    write(package / "findings" / "rules" / "long_sessions.py", code)
    edit(world.checkout / "pipeline.yaml", "      stalls: ", f"      {thresholds}      stalls: ")
    world.settings(f"lang: {lang}")
    first = two_periods(world, lambda it: it.compaction()).read_text()
    assert "### RT-1 Sessions outgrow their context <!-- key: long-sessions -->" in first
    assert ("compacted 18 times, in 6 sessions" if lang == "en" else "compacted 18 раз, in 6 сессий") in first
    assert "- [ ] RT-1 Start a new session for each task" in first
    world.doit("retro").ok()
    assert [(it["watch"], it["verdict"]) for it in world.kept()["verdicts"]] == [("metrics.compactions", "improved")]


def test_a_language_is_its_phrases_and_its_words(world, package):
    phrases, words = blocks("Adding a language")
    german = shutil.copy(package / "language" / "phrases" / "en.yaml", package / "language" / "phrases" / "de.yaml")
    edit(german, "findings: Findings", "findings: Befunde")
    append(german, phrases)
    edit(world.checkout / "pipeline.yaml", "choices: [en, ru]", "choices: [en, ru, de]")
    write(package / "language" / "words" / "de.yaml", words)
    for number in range(3):
        session = world.session(f"s{number}")
        session.prompt("Lies CLAUDE.md")
    session.prompt("Nein, die andere Datei")
    world.doit("retro", lang="de").ok()
    draft = world.draft.read_text()
    assert "### RT-1 Der Agent muss ans Nachlesen erinnert werden" in section(draft, "Befunde")
    assert (table_row(draft, "Prompts des Besitzers")[0], world.kept()["metrics"]["corrections"]["candidates"]) == (
        "4",
        1,
    )


def test_a_step_is_a_module_and_a_key(world, package):
    declaration, code = blocks("Adding a step")
    _, file, _, step = declaration.splitlines()
    edit(world.checkout / "pipeline.yaml", "\nfiles:\n", f"\nfiles:\n{file}\n")
    edit(world.checkout / "pipeline.yaml", "\nsteps:\n", f"\nsteps:\n{step}\n")
    write(package / "steps" / "busiest.py", code)
    world.session().call("Grep", {})
    assert "Grep" in world.doit("busiest").ok().line("busiest")
