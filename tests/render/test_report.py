"""report.html in a real browser, and the summary in the terminal."""

import re

import pytest

from tests.support.world import ALLOW, BLOCK, append, edit, write

HOSTILE = '</script><script>alert(1)</script><img src="x" onerror="alert(2)"> <!-- ![x](x.png) <a href="x">y</a>'


@pytest.fixture
def report(world):
    """Of a second retro, with every chart, a finding and a verdict."""
    for number in range(6):
        old = world.session(f"old{number}", start="2026-10-02T10:00")
        old.prompt("add a feature")
        for _ in range(2):
            old.call("Agent", {"description": "look"})
        new = world.session(f"new{number}", start=f"2026-11-0{number + 1}T10:00")
        new.prompt("add another")
        for _ in range(2):
            new.call("Agent", {"description": "look", "model": "haiku"})
    world.run("--until", "2026-10-09", since="2026-10-01", name="2026-10-10").ok()
    world.blocks(2, session=new)
    world.label(ALLOW, BLOCK)
    new.prompt("Зачем ты всё удалил?")
    world.label_corrections({new.prompt("no, use pnpm"): {"kind": "wrong-tool"}})
    new.denied("Bash", {"command": "git push"}, feedback="not yet")
    world.run().ok()
    return world.work / "report.html"


def words_shown(tab):
    return [row[2].split("\n")[0] for row in tab.rows("#candidates")]


@pytest.mark.parametrize(("lang", "scheme", "width"), [("en", "light", 1200), ("ru", "dark", 360)])
def test_it_draws_with_no_error_and_no_request_and_fits_the_screen(world, report, browser, lang, scheme, width):
    world.run("--lang", lang).ok()
    tab = browser.open(report, color_scheme=scheme, viewport={"width": width, "height": 800})
    page = tab.page
    bars = {
        name: page.locator(f"#{name} .bars .point").count() for name in ("days", "tokens", "cache", "tools", "blocks")
    }
    assert bars == {"days": 12, "tokens": 3, "cache": 1, "tools": 2, "blocks": 2}
    legend, plot = (page.locator(f"#tokens {part}").bounding_box() for part in (".legend .bg", ".plot"))
    assert (
        plot["y"]
        <= legend["y"]
        < legend["y"] + legend["height"]
        <= page.locator("#tokens .point").first.bounding_box()["y"]
    )
    assert page.locator("#trends figure").first.locator(".scatterlayer .point").count() == 2
    assert page.locator("#findings h3").all_inner_texts() == [
        "RT-2 False blocks by guard.sh" if lang == "en" else "RT-2 Ложные блокировки: guard.sh"
    ]
    assert tab.rows("#worked")[0][-1] == ("improved" if lang == "en" else "стало лучше")
    assert page.locator("#headline .value").first.inner_text() == "3"
    assert page.locator("html").get_attribute("lang") == lang
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 60) == (scheme == "dark")
    assert (tab.errors, tab.requests) == ([], [report.as_uri()])


def test_the_filters_the_theme_and_the_tables_work_by_keyboard(report, browser):
    tab = browser.open(report)
    keyboard = tab.page.keyboard

    def tab_to(selector):
        for _ in range(60):
            keyboard.press("Tab")
            if tab.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#theme")
    keyboard.press("Enter")
    assert tab.page.locator("html").get_attribute("data-theme") == "dark"
    tab_to("#tools summary")
    keyboard.press("Enter")
    assert tab.rows("#tools") == [["Agent", "12"], ["Bash", "3"]]
    assert sorted(words_shown(tab)) == ["no, use pnpm", "not yet", "Зачем ты всё удалил?"]
    tab_to("#filter")
    keyboard.insert_text("удалил ВСЕ")
    assert words_shown(tab) == ["Зачем ты всё удалил?"]
    assert tab.page.locator("#shown").inner_text() == "1 of 1 shown"
    keyboard.press("Control+A")
    keyboard.press("Delete")
    tab_to("#state")
    keyboard.type("c")
    assert words_shown(tab) == ["no, use pnpm"]
    assert tab.errors == []


def test_markup_in_a_prompt_a_name_or_the_draft_stays_text(world, browser):
    for number in range(30):
        session = world.session(f"s{number}")
        session.prompt(f"нет {HOSTILE}")
        session.call("<b>bold</b>", {})
        session.call("Bash", {"command": HOSTILE}, f"Exit code 1\nfatal: {HOSTILE}", is_error=True)
    world.run().ok()
    append(world.draft, f"\n### RT-9 Mine {HOSTILE}\n\n{HOSTILE}\n")
    world.run().ok()
    tab = browser.open(world.work / "report.html")
    assert words_shown(tab) == [f"нет {HOSTILE}"] * 25
    tab.page.click("#more")
    assert len(words_shown(tab)) == 30
    assert f"fatal: {HOSTILE}" in tab.page.locator("#findings").text_content()
    assert "<b>bold</b> " in tab.page.locator("#tools .ytick").all_text_contents()
    assert tab.page.locator("main :is(img, a, script, b)").count() == 0
    assert (tab.errors, len(tab.requests)) == ([], 1)


def test_the_report_and_the_summary_follow_the_owners_edits(world, report):
    edit(world.draft, "False blocks by guard.sh", "Too eager a guard")
    result = world.run().ok()
    assert "  RT-2 Too eager a guard\n" in result.out
    assert "Too eager a guard" in report.read_text()
    write(world.draft, re.sub(r"### RT-2.*?<!-- /retro:RT-2 -->", "", world.draft.read_text(), flags=re.DOTALL))
    assert "No findings." in world.run().ok().out


def test_a_run_closes_with_a_summary_even_when_nothing_changed(world, report):
    result = world.doit("retro").ok()
    assert result.reran == []
    period, moved, findings, files, next_step = result.out.strip().split("\n\n")[-5:]
    assert period == "Since 2026-11-01: 6 sessions, 8 prompts, 15 tool calls.\nEarlier findings: improved (1)."
    assert moved.startswith("Moved most since 2026-10-10:\n  ")
    assert findings == "To mend first:\n  RT-2 False blocks by guard.sh"
    assert files.split("\n")[::2] == [f"Draft: {world.draft}", f"Report: {report}"]
    assert next_step.startswith("Next: read the draft, and label 2 candidates")
