"""Cost at list prices. The expected figures are Anthropic's published prices a million tokens, worked out here."""

import sys

import pytest

from tests.support.world import process, section, table_row, write

MILLION = 10**6


def spend(session, model, **usage):
    session.record(
        "assistant", message={"id": f"msg_{session.session}_{model}_{usage}", "model": model, "usage": usage}
    )


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        ("claude-opus-4-8", {"input_tokens": MILLION}, 5),
        ("claude-opus-4-8", {"output_tokens": MILLION}, 25),
        ("claude-opus-4-8", {"cache_read_input_tokens": MILLION}, 0.5),
        ("claude-opus-4-8", {"cache_creation_input_tokens": MILLION}, 6.25),
        (
            "claude-opus-4-8",
            {"cache_creation_input_tokens": MILLION, "cache_creation": {"ephemeral_1h_input_tokens": 400_000}},
            0.6 * 6.25 + 0.4 * 10,
        ),
        ("claude-opus-4-8[1m]", {"output_tokens": MILLION}, 25),
        ("claude-opus-5", {"output_tokens": MILLION, "speed": "fast"}, 50),
        ("claude-sonnet-4-5-20250929", {"input_tokens": 200_000, "output_tokens": MILLION}, 0.6 + 15),
        ("claude-sonnet-4-5-20250929", {"input_tokens": 250_000, "output_tokens": MILLION}, 1.5 + 22.5),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", {"output_tokens": MILLION}, 16.5),
        ("anthropic/claude-sonnet-4.5", {"output_tokens": MILLION}, 15),
        ("glm-4.7", {"output_tokens": MILLION}, 2.2),
    ],
)
def test_each_kind_of_token_has_its_price(world, model, usage, dollars):
    spend(world.session(), model, **usage)
    name = f"{model}-fast" if "speed" in usage else model
    assert world.metrics()["cost_usd"] == {"total": pytest.approx(dollars), "by_model": {name: pytest.approx(dollars)}}


def test_a_model_with_no_price_is_named_and_never_free(world):
    session = world.session()
    spend(session, "my-local-model", output_tokens=MILLION)
    assert world.metrics()["cost_usd"] == {"total": None, "by_model": {"my-local-model": None}}
    assert "unknown+" in world.cli("projects").ok().out
    spend(session, "claude-opus-5", output_tokens=5_000_400)
    assert "no price is known for my-local-model" in world.cli("metrics", world.project).ok().err
    world.run().ok()
    draft = world.draft.read_text()
    assert "The cost of `my-local-model`" in section(draft, "What was not measured")
    assert (table_row(draft, "Cost at list prices")[0], table_row(draft, "↳ `my-local-model`")[0]) == ("$125.01", "—")
    listed = world.cli("projects").ok().out
    assert ("$125.01+" in listed, listed.splitlines()[-1]) == (True, "+ No price is known for my-local-model.")


def test_the_library_is_loaded_only_for_a_model_not_met_before(world):
    def loads_it():
        command = [sys.executable, "-X", "importtime", "-m", "harness_retro", "metrics", world.project]
        return " genai_prices\n" in process(command).ok().err

    spend(world.session("a"), "claude-opus-5", output_tokens=1)
    assert loads_it()
    spend(world.session("b"), "claude-opus-5", output_tokens=2)
    assert not loads_it()
    spend(world.session("c"), "claude-sonnet-5", output_tokens=3)
    world.cli("archive").ok()
    assert not loads_it()
    expected = world.metrics()["cost_usd"]
    write(world.store.with_name("prices.memo"), "damaged")
    assert world.metrics()["cost_usd"] == expected


def test_cost_and_hook_time_get_verdicts_though_they_are_fractions(world):
    for month, factor in ((10, 3), (11, 1)):
        for number in range(8):
            session = world.session(f"s{month}{number}", start=f"2026-{month}-02T10:00")
            session.prompt("go")
            spend(session, "claude-opus-5", output_tokens=(100 + number) * factor)
            hook = {"command": "./lint.sh", "durationMs": (200 + number) * 4 // factor}
            session.record("system", subtype="stop_hook_summary", hookInfos=[hook])
    world.run("--until", "2026-10-31", since="2026-10-01", name="2026-10-31").ok()
    watched = ["cost_usd.total", "hook_runs.seconds", "hook_runs.by_hook.Stop: lint.sh.seconds", "hook_runs.total"]
    findings = "".join(f"### RT-{n} Mine\n\nWatch: `metrics.{it}` down\n\n" for n, it in enumerate(watched, start=50))
    draft = world.retros / "2026-10-31.md"
    write(draft, draft.read_text().replace("## Findings\n", f"## Findings\n\n{findings}"))
    world.run().ok()
    assert [it["verdict"] for it in world.kept()["verdicts"]] == ["improved", "worse", "worse", "no-clear-change"]
    assert table_row(world.draft.read_text(), "Cost at list prices") == ["$0.02", "$0.06", "-$0.04"]
    assert table_row(world.draft.read_text(), "↳ `Stop: lint.sh`") == ["6.5", "2.2", "+4.3"]
