import pytest

from tests.support.world import table_row, write


@pytest.fixture
def now(world):
    session = world.session()
    session.prompt("no")
    session.reply("done", context=1_234_567)
    session.call("Bash", {"command": "cat src/a"})
    return world.document()


def table(world, now, previous, *flags):
    files = [write(world.root / name, content) for name, content in (("now.json", now), ("prev.json", previous))]
    return world.cli("metrics", "--from", files[0], "--markdown", "--prev", files[1], *flags).ok().out


def test_a_new_metric_shows_its_value_and_two_dashes(world, now):
    previous = world.document()
    del previous["metrics"]["corrections"]
    previous["metrics"]["prompts"] = None
    text = world.cli("metrics", world.project, "--markdown", "--prev", write(world.root / "p.json", previous)).ok().out
    assert text.startswith("| Metric | Now | Previous | Change |\n")
    assert table_row(text, "Owner's corrections, candidates") == ["1", "—", "—"]
    assert table_row(text, "Owner's prompts") == ["1", "—", "—"]
    assert table_row(text, "False blocks") == ["—", "—", "—"]
    assert table_row(text, "Model turns") == ["2", "2", "0"]


def test_from_prints_a_saved_slice_without_counting_again(world, now):
    now["metrics"]["prompts"] = 77
    text = world.cli("metrics", "--from", write(world.root / "now.json", now), "--markdown").ok().out
    assert table_row(text, "Owner's prompts") == ["77", "—", "—"]


def test_numbers_are_readable_in_both_languages(world, now):
    now["metrics"]["memory"]["bytes"] = 25_600
    now["metrics"]["codegraph"]["explore_share"] = 0.75
    previous = {
        "metrics": {
            "start_context": {"max": 2_000_000},
            "memory": {"bytes": 900},
            "codegraph": {"explore_share": 0.055},
        }
    }
    english, russian = table(world, now, previous), table(world, now, previous, "--lang", "ru")
    assert table_row(english, "Start context, largest") == ["1,234,567", "2,000,000", "-765,433 (-38%)"]
    assert table_row(english, "Memory, total size") == ["25.6 kB", "900 B", "+24.7 kB (+2,744%)"]
    assert table_row(english, "codegraph explore, share of reading") == ["75%", "5.5%", "+69.5 pp"]
    assert table_row(russian, "Стартовый контекст, максимум") == ["1 234 567", "2 000 000", "-765 433 (-38 %)"]
    assert table_row(russian, "Память, общий объём")[0] == "25,6 КБ"
    assert table_row(russian, "↳ роль не выбрана") == ["1", "—", "—"]


def test_a_breakdown_shows_its_largest_parts_and_adds_up_the_rest(world, now):
    now["metrics"]["tool_calls"]["by_tool"] = {f"T{count}": count for count in range(1, 9)}
    text = table(world, now, {"metrics": {"tool_calls": {"by_tool": {"T8": 3, "Gone": 4}}}})
    assert [table_row(text, f"↳ {name}") for name in ("`T8`", "`T4`", "4 others")] == [
        ["8", "3", "+5"],
        ["4", "0", "+4"],
        ["6", "4", "+2"],
    ]


@pytest.mark.parametrize(
    ("change", "marked"),
    [
        (lambda world: world.settings("corrections: {words: {own: [oops]}}"), ["Owner's corrections, candidates"]),
        (lambda world: world.settings("block_marker: ''"), ["Hook blocks", "Hook refusals without the marker"]),
        (
            lambda world: write(world.root / "repo/.claude/code-paths", "src/"),
            ["Code reads", "codegraph explore, share of reading"],
        ),
        (lambda world: world.settings("subagents: {tools: [Agent, Task]}\ntable: {top: 3}"), []),
    ],
)
def test_only_a_metric_whose_rules_changed_is_marked_as_counted_differently(world, change, marked):
    world.local_project()
    world.session().call("Grep", {})
    previous = world.document()
    change(world)
    lines = table(world, world.document(), previous).splitlines()
    assert [line.split(" | ")[0][2:] for line in lines if "counted differently" in line] == marked


def test_a_metric_that_is_no_longer_measured_is_marked(world, now):
    text = table(world, now, {"metrics": {"plans": {"written": 4}, "prompts": "many", "roles": 3, "x": None}})
    assert table_row(text, "`plans.written`") == ["—", "4", "— ‡ no longer measured"]
    assert text.count("no longer measured") == 1
    del now["metrics"]["compactions"]
    assert table_row(table(world, now, {"metrics": {"compactions": 2}}), "Compactions")[2] == "— ‡ no longer measured"
