"""Nothing in the report is cut or overlaps, on a phone, a tablet or a desktop, and the findings come first."""

import re

import pytest

from tests.support.layout import layout_faults, open_everything, settle

WIDTHS = (390, 768, 1280)
LONG = "an-uncommonly-long-name-" * 4


def faults_at_each_width(page):
    found = {}
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        settle(page)
        found[width] = layout_faults(page)
    return found


def demo_reports(world, lang):
    return re.findall(r"(?m)^\w+: (.*report\.html)$", world.cli("demo", "--lang", lang).ok().out)


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_the_demos_reports_with_everything_open(world, browser, lang):
    first, second = demo_reports(world, lang)
    for report in (first, second):
        for width in WIDTHS:
            tab = browser.open(f"file://{report}", viewport={"width": width, "height": 800})
            assert tab.page.locator(".finding").nth(2).bounding_box()["y"] + 60 < 800
            open_everything(tab.page)
            assert (layout_faults(tab.page), tab.errors) == ([], [])
    assert tab.page.locator("#trends table").count() == 8
    assert tab.rows("#checks")[0][0] == "no-pip"
    assert len(tab.rows("#leftovers")) == 3


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_long_names_and_large_numbers(world, opened, lang):
    for name, start in ((f"2026-10-10-{LONG}", "2026-10-02"), (None, "2026-11-02")):
        for number in range(6):
            session = world.session(f"s{start}-{number}", start=f"{start}T10:00")
            session.prompt(f"no, {LONG * 5}")
            usage = {"input_tokens": 987_654_321, "output_tokens": 5_086_021_000, "cache_read_input_tokens": 10**12}
            model = f"claude-opus-4-{number}" if number % 2 else f"gateway/{LONG}{number}"
            session.record(
                "assistant", message={"id": f"m{start}{number}", "model": model, "content": [], "usage": usage}
            )
            session.call(f"mcp__server-{number}__{LONG}", {"command": LONG * 3}, f"Exit code 1\n{LONG}", is_error=True)
            session.blocked("Bash", {"command": LONG}, f"{LONG}.sh", LONG)
            session.waited_for_stop_hook(f"{LONG}{number}.sh", 98_765_000)
        if name:
            world.run("--until", "2026-10-09", since="2026-10-01", name=name).ok()
    tab = opened("--lang", lang)
    open_everything(tab.page)
    assert faults_at_each_width(tab.page) == {width: [] for width in WIDTHS}
    assert [row[0] for row in tab.rows("#tools")][1:] == [f"mcp__server-{number}__{LONG}" for number in range(6)]
    assert {f"gateway/{LONG}{number}" for number in (0, 2, 4)} < {row[0] for row in tab.rows("#models")}


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("#findings .card { width: 3rem; white-space: nowrap }", "cut"),
        ("h1 { margin-bottom: -1.5rem }", "overlap"),
        (".value { width: 1ch; white-space: normal }", "broken"),
    ],
)
def test_the_search_for_faults_finds_them(world, opened, style, fault):
    world.session().reply("Done.")
    page = opened().page
    assert layout_faults(page) == []
    page.add_style_tag(content=style)
    assert any(it.startswith(fault) for it in layout_faults(page))
