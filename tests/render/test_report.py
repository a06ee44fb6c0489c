"""report.html in a real browser, and the summary in the terminal."""

import re

import pytest

from tests.support.layout import open_everything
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
    return tab.page.locator("#listed .words").all_inner_texts()


def bars_in(tab, chart):
    """How many each series has."""
    return [it.get_attribute("d").count("M") for it in tab.page.locator(f"#{chart} path").all()]


@pytest.mark.parametrize(("lang", "scheme", "width"), [("en", "light", 1200), ("ru", "dark", 360)])
def test_it_draws_with_no_error_and_no_request_and_fits_the_screen(world, report, browser, lang, scheme, width):
    world.run("--lang", lang).ok()
    tab = browser.open(report, color_scheme=scheme, viewport={"width": width, "height": 800})
    page = tab.page
    bars = {name: bars_in(tab, f"{name}_by_day") for name in ("cost", "tokens", "turns", "prompts")}
    assert bars == {"cost": [6], "tokens": [6, 6, 6], "turns": [6], "prompts": [6, 1]}
    assert all(it.bounding_box()["height"] > 50 for it in page.locator("#cost_by_day path, #turns_by_day path").all())
    assert bars_in(tab, "trend-0") == [1, 2]
    assert page.locator("#findings h3").all_inner_texts() == [
        "RT-2 False blocks by guard.sh" if lang == "en" else "RT-2 Ложные блокировки: guard.sh"
    ]
    assert tab.rows("#worked")[0][-1] == ("improved" if lang == "en" else "стало лучше")
    assert page.locator("#headline .value").first.inner_text() == "3"
    assert page.locator("html").get_attribute("lang") == lang
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert is_dark(page) == (scheme == "dark")
    assert (tab.errors, tab.requests) == ([], [report.as_uri()])


def is_dark(page):
    return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 60


def test_a_report_is_small(report):
    assert report.stat().st_size < 60_000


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
    assert is_dark(tab.page)
    tab_to("#turns_by_day summary")
    keyboard.press("Enter")
    assert tab.rows("#turns_by_day")[-2:] == [["2026-11-05", "2"], ["2026-11-06", "5"]]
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


def test_after_back_the_list_agrees_with_the_filters_and_the_theme_is_kept(world, report, browser):
    tab = browser.open(report, color_scheme="light")
    tab.page.click("#theme")
    tab.page.fill("#filter", "no")
    tab.page.select_option("#kind", "denial")
    tab.page.goto(write(world.root / "elsewhere.html", "<p>Elsewhere").as_uri())
    tab.page.go_back()
    tab.page.wait_for_selector("#shown:text('1 of 1')")
    assert (tab.page.input_value("#filter"), words_shown(tab)) == ("no", ["not yet"])
    assert is_dark(tab.page)
    assert tab.page.get_attribute("#theme", "aria-pressed") == "true"


def test_a_tile_names_its_change_and_the_retro_that_it_is_against(report, browser):
    page = browser.open(report).page
    tiles = {it.locator("dt").inner_text(): it.locator("dd").all_inner_texts() for it in page.locator("dl .card").all()}
    assert tiles["Tool calls"][:3] == ["15", "+3 against 2026-10-10", "2.0 → 1.9 per prompt"]
    assert tiles["Interruptions"][:2] == ["0", "the same as in 2026-10-10"]


def test_pointing_at_a_chart_shows_that_days_figures(report, browser):
    plot = browser.open(report).page.locator("#turns_by_day svg")
    plot.hover(position={"x": plot.bounding_box()["width"] - 3, "y": 10})
    assert plot.locator("..").get_attribute("title") == "Day: 2026-11-06\nTurns: 5"


def test_markup_in_a_prompt_a_name_or_the_draft_stays_text(world, browser):
    for number in range(30):
        session = world.session(f"s{number}")
        session.reply(HOSTILE)
        session.prompt(f"нет {HOSTILE}")
        session.call("<b>bold</b>", {})
        session.call("Bash", {"command": HOSTILE}, f"Exit code 1\nfatal: {HOSTILE}", is_error=True)
        session.waited_for_stop_hook("<u>under</u>", 100)
    world.run().ok()
    append(world.draft, f"\n### RT-9 Mine {HOSTILE}\n\n{HOSTILE}\n")
    world.run().ok()
    tab = browser.open(world.work / "report.html")
    open_everything(tab.page)
    assert words_shown(tab) == [f"нет {HOSTILE}"] * 10
    tab.page.click("#more")
    assert len(words_shown(tab)) == 30
    findings = tab.page.locator("#findings").text_content()
    assert f"fatal: {HOSTILE}" in findings
    assert f"You wrote: нет {HOSTILE}" in findings
    assert tab.page.locator("#rt-9 > p").inner_text() == HOSTILE
    assert ["<b>bold</b>", "30"] in tab.rows("#tools")
    assert tab.page.locator("main :is(img, a, script, u, :not(.remark) > b)").count() == 0
    assert (tab.errors, len(tab.requests)) == ([], 1)


def test_the_report_and_the_summary_follow_the_owners_edits(world, report):
    edit(world.draft, "False blocks by guard.sh <!--", "Too eager a guard <!--")
    result = world.run().ok()
    assert "  RT-2 Too eager a guard\n" in result.out
    assert "Too eager a guard" in report.read_text()
    write(world.draft, re.sub(r"### RT-2.*?<!-- /retro:RT-2 -->", "", world.draft.read_text(), flags=re.DOTALL))
    assert "No findings." in world.run().ok().out


def test_a_run_closes_with_a_summary_even_when_nothing_changed(world, report):
    result = world.doit("retro").ok()
    assert result.reran == []
    period, moved, findings, files, next_steps = result.out.strip().split("\n\n")[-5:]
    assert period == "2026-11-01 to 2026-11-06: 6 sessions, 8 prompts, 15 tool calls.\nEarlier findings: improved (1)."
    assert moved.startswith("Moved most since 2026-10-10:\n  ")
    assert findings.startswith(
        "To mend first:\n  RT-2 False blocks by guard.sh\n       Cost: 1 failed call.\n       Change: "
    )
    assert files.split("\n")[::2] == [f"Draft: {world.draft}", f"Report: {report}"]
    assert next_steps.startswith(
        f"Next, in {world.harness}:\n  `harness-retro corrections label` asks which of 2 candidates"
    )
