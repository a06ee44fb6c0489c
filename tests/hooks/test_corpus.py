from tests.support.world import ALLOW, BLOCK, SINCE, rows, write


def corpus(world):
    return rows(world.fixtures / "hook-corpus.jsonl")


def test_a_labelled_export_becomes_a_new_segment_without_its_skipped_row(world):
    world.blocks(1, session=world.session("old", start="2026-10-12T10:00"))
    world.cli("hooks", "export", world.project, "--since", "2026-10-12").ok()
    world.label(BLOCK, since="2026-10-12")
    world.blocks(4)
    world.cli("hooks", "export", world.project, "--since", SINCE).ok()
    world.label(ALLOW, {"skip": "depends on the network"}, BLOCK, ALLOW)
    world.cli("hooks", "build").ok()
    assert [(case["segment"], case["id"][-3:], case["expected"]) for case in corpus(world)] == [
        ("2026-10-12", "001", "block"),
        (SINCE, "001", "allow"),
        (SINCE, "003", "block"),
        (SINCE, "004", "allow"),
    ]


def test_a_case_is_its_row_its_label_and_its_sandbox(world):
    world.blocks(2)
    shared, own = {"branch": "feat/1-x", "files": {"docs/plan.md": "# plan"}}, {"branch": "main"}
    world.label(ALLOW | {"known": "RT-21"}, BLOCK | {"sandbox": own, "input": {"command": "stand-in"}}, sandbox=shared)
    world.run().ok()
    first, second = rows(world.fixtures / f"hook-blocks-{SINCE}.jsonl")
    assert corpus(world) == [
        first | ALLOW | {"known": "RT-21", "sandbox": shared, "segment": SINCE},
        second | BLOCK | {"input": {"command": "stand-in"}, "sandbox": own, "segment": SINCE},
    ]


def test_a_call_in_two_overlapping_exports_inherits_its_label_and_enters_the_corpus_once(world):
    world.blocks(1)
    world.label(ALLOW)
    world.run(name="2026-11-02").ok()
    world.run(since="2026-11-02").ok()
    assert len(rows(world.fixtures / "hook-blocks-2026-11-02.jsonl")) == 1
    assert [case["id"] for case in corpus(world)] == [f"{SINCE}-001"]
    assert world.kept()["metrics"]["false_blocks"]["false"] == 1


def test_three_false_blocks_of_four_are_75_percent_and_skipped_ones_count_as_blocks(world):
    world.blocks(4)
    world.label(ALLOW, ALLOW, ALLOW, {"skip": "depends on the network"})
    world.run().ok()
    unknown = dict.fromkeys(["fixed", "still_false", "unacknowledged"])
    figures = {"blocks": 4, "false": 3, "share": 0.75, **unknown}
    assert world.kept()["metrics"]["false_blocks"] == {**figures, "by_hook": {"guard.sh": figures}}


def test_labels_without_an_export_are_pointed_out(world):
    world.label(ALLOW, since="2026-01-01")
    assert "hook-labels-2026-01-01.json is not used" in world.cli("hooks", "build").ok().err


def test_the_corpus_repeats_rows_and_sandboxes_as_written_with_their_unknown_keys(world):
    export = '{"later": [1.0], "tool": "Bash", "id": "a-1", "input": {"b": 1, "a": 2}, "at": 5}\n{"id": "a-2"}\n'
    write(world.fixtures / f"hook-blocks-{SINCE}.jsonl", export)
    labels = {
        "a-1": {"input": {"c": 3}, "mine": "dropped", "known": "RT-1", "Why": "w", "expected": " Allow"},
        "a-2": {"sandbox": {}, "known": "", "input": {}, **BLOCK},
    }
    sandbox = {"note": "mine", "Branch": " feat/x "}
    write(world.fixtures / f"hook-labels-{SINCE}.json", {"labels": labels, "sandbox": sandbox})
    world.cli("hooks", "build").ok()
    assert (world.fixtures / "hook-corpus.jsonl").read_text().splitlines() == [
        '{"later": [1.0], "tool": "Bash", "id": "a-1", "input": {"c": 3}, "at": 5, '
        '"sandbox": {"note": "mine", "branch": " feat/x "}, "expected": "allow", "why": "w", "known": "RT-1", '
        f'"segment": "{SINCE}", "schema": 1}}',
        f'{{"id": "a-2", "sandbox": {{}}, "expected": "block", "why": "{BLOCK["why"]}", '
        f'"segment": "{SINCE}", "schema": 1}}',
    ]
