"""The catalogue of metrics, and what is checked against it."""

import math
import re

import pytest

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.measures.catalogue import CATALOGUE, path_fault
from harness_retro.measures.changes import critical_t
from tests.support.world import CHECKOUT, NAME, lookup, table_row, write

METRICS = CATALOGUE.by_path.values()


def test_every_metric_has_a_definition_and_a_place_in_the_manual():
    manual = (CHECKOUT / "docs" / "metrics.md").read_text()
    named, group = set(), ""
    # The manual writes `tokens.input`, `.output`.
    for name in re.findall(r"`([\w.]+)`", manual):
        group = group if name.startswith(".") else name.partition(".")[0]
        named.add(group + name if name.startswith(".") else name)
    assert [it.path for it in METRICS if not it.definition or it.path.partition(".")[2] not in named] == []


def test_a_kept_file_has_every_metric_and_the_plain_count_leaves_those_of_the_review_null(world):
    world.session().prompt("one")
    world.run().ok()
    kept, counted = world.kept(), world.document()
    for metric in METRICS:
        assert lookup(counted, metric.path) == (None if metric.source == "review" else lookup(kept, metric.path))


def test_the_default_settings_name_only_metrics():
    assert list(filter(path_fault, Settings(load_graph().pipeline.rules).get("report.headline", list[str]))) == []


@pytest.mark.parametrize("setting", ["table: {rows: [%s]}", "report: {headline: [metrics.turns, %s]}"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("metrics.promts", "metrics.prompts"),
        ("prompts", "metrics.prompts"),
        ("metrics.tokens", "metrics.tokens.input"),
        ("metrics.tokens.outptu", "metrics.tokens.output"),
        ("Metrics.Turns", "metrics.turns"),
    ],
)
def test_a_setting_that_names_no_metric_is_refused_with_the_nearest(world, setting, written, meant):
    world.session().prompt("one")
    path = world.settings(f"lang: en\n{setting % written}")
    world.run().refused(f"{path}:2", f"'{written}'", f"did you mean '{meant}'")
    assert not world.retros.exists()


def test_a_setting_may_name_one_part_of_a_breakdown(world):
    world.session().call("Bash", {"command": "ls"})
    world.settings("table: {rows: [metrics.tool_calls.by_tool.Bash, metrics.memory.index_lines]}")
    table = world.cli("metrics", world.project, "--markdown").ok().out
    assert (table_row(table, "Tool calls: `Bash`")[0], len(table.splitlines())) == ("1", 4)


def test_a_metrics_file_with_odd_values_is_compared_as_far_as_it_can_be(world):
    session = world.session()
    session.prompt("one")
    session.call("Skill", {"skill": "review"})
    odd = '{"metrics": {"prompts": 3, "turns": NaN, "skills": [1], "tokens": 5, "roles": {"a": "x", "none": 2}},'
    write(world.retros / "2026-10-01.metrics.json", odd + '"sources": {"sessions": 4, "dirs": 1}, "verdicts": 7}')
    world.run().ok()
    table = (world.retros / f"{NAME}.md").read_text()
    previous = {it: table_row(table, it)[1] for it in ("Sessions", "Owner's prompts", "Model turns", "Skill calls")}
    assert previous == {"Sessions": "4", "Owner's prompts": "3", "Model turns": "—", "Skill calls": "—"}


def test_students_t_for_two_sessions():
    assert round(critical_t(2), 2) == 12.71


@pytest.mark.parametrize("sessions", [*range(2, 13), 30, 200])
def test_students_t_leaves_five_percent_outside(sessions):
    freedom, steps = sessions - 1, 4000
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(freedom * math.pi)
    width = critical_t(sessions) / steps
    heights = (scale * (1 + ((n + 0.5) * width) ** 2 / freedom) ** (-(freedom + 1) / 2) for n in range(steps))
    assert 2 * width * sum(heights) == pytest.approx(0.95, abs=0.0001)
