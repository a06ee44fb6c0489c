"""The report's figures: by day, by model and by hook."""

import random

import pytest

from harness_retro.render.report import drawing
from tests.support.layout import open_everything


def total_of(tab, figure):
    return tab.page.locator(f"#{figure} tfoot td").all_text_contents()


def turn(session, model, output):
    usage = {"input_tokens": 1_000_000, "output_tokens": output}
    session.record("assistant", message={"id": f"m{output}", "model": model, "content": [], "usage": usage})


def test_a_day_with_work_and_no_prompt_is_drawn_and_the_header_has_the_records_range(world, opened):
    session = world.session(start="2026-11-02T10:00")
    session.prompt("go on alone")
    session.jump_to("2026-11-05T10:00")
    session.reply("Done.")
    tab = opened()
    open_everything(tab.page)
    assert tab.page.locator("header p").inner_text().startswith("2026-11-02 to 2026-11-05 (UTC) · 1 session")
    assert tab.rows("#turns_by_day") == [["2026-11-02", "0"], ["2026-11-05", "1"]]
    assert tab.rows("#prompts_by_day") == [["2026-11-02", "1", "0"], ["2026-11-05", "0", "0"]]
    bar, plot = (tab.page.locator(f"#turns_by_day {part}").bounding_box() for part in ("path", "svg"))
    assert 3 / 4 < (bar["x"] - plot["x"]) / plot["width"] < 1


@pytest.mark.parametrize(
    ("timezone", "days"),
    [("UTC", {"2026-11-02": "10", "2026-11-03": "500"}), ("Asia/Kolkata", {"2026-11-03": "110", "2026-11-04": "400"})],
)
@pytest.mark.parametrize("is_forked", [False, True])
def test_each_turn_counts_once_on_its_own_day_in_the_retros_zone(world, retro, opened, timezone, days, is_forked):
    world.settings(f"timezone: {timezone}")
    session = world.session()
    for at, output in (("11-02T18:31", 10), ("11-03T18:29", 100), ("11-03T18:31", 400)):
        session.jump_to(f"2026-{at}")
        # A response's early record falls short of its tokens.
        session.reply("", turn=f"m{output}", output=1)
        session.reply("", turn=f"m{output}", output=output)
    if is_forked:
        retro.fork(session, "copy")
    tab = opened()
    open_everything(tab.page)
    assert {row[0]: row[1] for row in tab.rows("#tokens_by_day") if row[1] != "0"} == days
    assert total_of(tab, "tokens_by_day")[0] == str(world.kept()["metrics"]["tokens"]["output"]) == "510"


def test_cost_by_day_and_by_model_add_up_to_the_metric_and_a_model_with_no_price_is_named(world, opened):
    session = world.session()
    turn(session, "claude-haiku-4-5", 1_000_000)
    turn(session, "home-made", 7)
    session.jump_to("2026-11-03T10:00")
    turn(session, "claude-haiku-4-5", 2_000_000)
    turn(session, "claude-opus-4-5", 3_000_000)
    session.jump_to("2026-11-04T10:00")
    turn(session, "home-made", 0)
    tab = opened()
    open_everything(tab.page)
    assert tab.rows("#cost_by_day") == [
        ["2026-11-02", "$0.00", "$6.00", "$6.00"],
        ["2026-11-03", "$80.00", "$11.00", "$91.00"],
        ["2026-11-04", "—", "—", "—"],
    ]
    assert [row[:4] for row in tab.rows("#models")] == [
        ["claude-opus-4-5", "$80.00", "1", "3,000,000"],
        ["claude-haiku-4-5", "$17.00", "2", "3,000,000"],
        ["home-made", "—", "2", "7"],
    ]
    assert total_of(tab, "models")[:3] == ["$97.00", "5", "6,000,007"]
    assert world.kept()["metrics"]["cost_usd"]["total"] == 97
    assert "No price is known for home-made" in tab.page.locator("#cost_by_day").inner_text()


def test_time_in_hooks_with_the_rest_added_up(world, opened):
    world.settings("report: {bars: 1}")
    session = world.session()
    for command, milliseconds in (("slow.sh", 4000), ("slow.sh", 500), ("b.sh", 200), ("c.sh", 100)):
        session.waited_for_stop_hook(command, milliseconds)
    tab = opened()
    assert tab.rows("#hook_time") == [["Stop: slow.sh", "4.5", "2", "0", "0"], ["2 others", "0.3", "2", "0", "0"]]
    assert total_of(tab, "hook_time")[:2] == ["4.8", "4"]


def test_refusals_without_the_marker_are_shown_as_such(world, opened):
    session = world.session()
    for _ in range(3):
        session.blocked("Bash", {"command": "rm a"}, "no-rm.sh", "Use git rm.")
    tab = opened()
    assert tab.rows("#refusals") == [["no-rm.sh", "3", "0", "3"]]
    assert tab.page.locator("#blocks").inner_text().startswith("Hooks refused 3 calls with a message that lacks the")
    assert "0\nand 3 hook refusals without the marker" in tab.page.locator("#headline").inner_text()
    assert "no hook blocks" not in world.draft.read_text()


def test_the_scale_of_a_chart_is_round_and_holds_the_tallest_bar():
    chance = random.Random(3)
    for _ in range(500):
        tallest = chance.randrange(1, 10 ** chance.randrange(1, 13))
        top = drawing.bars([0], [[tallest]], is_stacked=True, least_top=2).top
        assert tallest <= top <= 2 * tallest
        assert top % 2 == 0
        assert len(str(int(top)).rstrip("0")) <= 2


def test_a_trend_breaks_where_a_retro_has_no_value():
    assert drawing.line([1, None, 2, 4]).paths[0] == "M0.5 750M2.5 500L3.5 0"


def test_leftovers_that_were_not_looked_for_are_not_given_as_found(world, opened):
    world.session().prompt("one")
    assert opened().page.locator("#leftovers .card").inner_text().startswith("Not measured:")
