"""The report's list of candidates, and its filter."""

import re

import pytest

from harness_retro.engine.graph import load_graph
from harness_retro.language.translation import Language
from harness_retro.measures.detector import LEARNED
from tests.support.world import CHECKOUT, fake_secret


def test_a_denial_reads_as_one_and_each_has_the_agents_last_reply(world, opened):
    session = world.session()
    session.reply("I will push now.")
    session.denied("Bash", {"command": "git push"}, feedback="not yet")
    session.reply("Then I will list the files.")
    session.call("Bash", {"command": "ls"})
    session.interruption()
    session.prompt("stop that")
    page = opened().page
    assert sorted(tuple(it.inner_text().split("\n\n")[:3]) for it in page.locator("#listed li").all()) == [
        ("The agent last said: I will push now.", "2026-11-02 10:00, you denied Bash: git push:", "not yet"),
        (
            "The agent last said: Then I will list the files.",
            "2026-11-02 10:02, you interrupted after Bash: ls, then wrote:",
            "stop that",
        ),
    ]


@pytest.mark.parametrize("repeats", [100, 20_000])
@pytest.mark.parametrize("follows_a_stop", [False, True])
def test_the_filter_finds_and_shows_a_word_however_late_it_comes(world, opened, repeats, follows_a_stop):
    secret, session = "ghp_" + fake_secret(36), world.session()
    session.reply("Done.")
    session.prompt("нет, другое")
    session.reply("Done again.")
    if follows_a_stop:
        session.interruption()
    session.prompt(f"нет, {'the same words ' * repeats} {secret} zeppelin")
    page = opened().page
    assert "zeppelin" not in page.locator("#listed").inner_text()
    page.fill("#filter", "ZEPPEL")
    assert page.locator("#shown").inner_text() == "1 of 1 shown"
    assert "zeppelin" in page.locator("#listed").inner_text()
    report = (world.work / "report.html").read_text()
    assert len(report) < 60_000
    assert secret[4:14] not in report


def test_the_filter_takes_any_spelling_of_quotes_dashes_and_accents(world, opened):
    session = world.session()
    for text in ("нет, don't touch the re-run", "нет, it’s the “café” page"):
        session.reply("Done.")
        session.prompt(text)
    page = opened().page
    for typed, found in (("don’t re–run", "don't"), ('it\'s\xa0"cafe"', "it’s"), ("CAFE\u0301", "café")):
        page.fill("#filter", typed)
        [words] = page.locator("#listed .words").all_inner_texts()
        assert found in words


def test_every_signal_has_its_words():
    rules = load_graph().pipeline.rules["corrections"]
    phrases = Language(CHECKOUT / "steps/harness_retro/language/phrases/en.yaml").groups["signals"]
    assert set(phrases) == {*rules["weights"], *rules["against"], LEARNED}


def test_a_later_prompt_does_not_read_as_if_the_stopped_call_before_it_had_run(world, opened):
    session = world.session()
    session.denied("Bash", {"command": "git push"}, feedback="not yet")
    session.reply("I will wait.")
    session.prompt("нет, apple")
    session.refused_by_rule("git push")
    session.prompt("нет, banana")
    session.call("Bash", {"command": "git push"})
    session.prompt("нет, cherry")
    page, draft = opened().page, world.draft.read_text()
    for words, fate in (("apple", " (which you denied)"), ("banana", " (which was stopped)"), ("cherry", "")):
        page.fill("#filter", words)
        assert page.locator("#listed .did").inner_text().endswith(f"after Bash: git push{fate} you wrote:")
        assert re.search(rf"after `Bash: git push`{re.escape(fate)} you wrote: .*\n  > нет, {words}", draft)


def test_a_prompt_that_came_after_the_agent_went_on_is_not_given_as_the_answer_to_a_denial(world, opened):
    session = world.session()
    session.denied("Bash", {"command": "git push"})
    session.call("Bash", {"command": "ls"})
    session.prompt("now add a page")
    page = opened().page
    page.fill("#filter", 'denial "add a page"')
    assert page.locator("#listed .did").inner_text().endswith("git push; the agent went on, and later you wrote:")
