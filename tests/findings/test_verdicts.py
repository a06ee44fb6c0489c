"""What worked: two whole retros at a time, and the simulation."""

import json
import shutil

import pytest

from benchmarks.verdicts import POPULATIONS, shares
from tests.support.world import ALLOW, BLOCK, git, process, rows, section, table_row, write

FIRST = "2026-10-10"


def interrupted(world, month, sessions, prompts, interruptions, context=20_000):
    """`interruptions` is for every session, or a list with a number for each."""
    counts = interruptions if isinstance(interruptions, list) else [interruptions] * sessions
    for number, count in enumerate(counts):
        session = world.session(f"s{month}-{number}", start=f"2026-{month}-02T10:00")
        for _ in range(prompts):
            session.prompt("go on")
        session.reply("Going on.", context=context + number * 10)
        for _ in range(count):
            session.interruption()


def first_retro(world, watch=None):
    world.run("--until", "2026-10-09", since="2026-10-01", name=FIRST).ok()
    if watch:
        write(world.retros / f"{FIRST}.md", f"### RT-1 Mine\nWatch: {watch}\n\n- [x] RT-1 Mend it\n")


def judged(world):
    world.run().ok()
    return table_row(section(world.draft.read_text(), "What worked"), "RT-1 Mine")[2:]


@pytest.mark.parametrize(
    ("now", "direction", "expected"),
    [
        ((6, 10, 1), "down", ["10.0 (6 in 60)", "**improved**"]),
        ((6, 10, 1), "", ["10.0 (6 in 60)", "**improved**"]),
        ((6, 10, 1), "UP", ["10.0 (6 in 60)", "**worse**"]),
        ((6, 10, 1), "— вверх", ["10.0 (6 in 60)", "**worse**"]),
        # A third as many interruptions, but the period is a third as long.
        ((5, 4, 2), "down", ["50.0 (10 in 20)", "no clear change"]),
        # As many as before, in a far longer one.
        ((6, 50, 5), "down", ["10.0 (30 in 300)", "**improved**"]),
        ((6, 2, 5), "down", ["250 (30 in 12)", "**worse**"]),
        ((4, 50, 0), "down", ["0 (0 in 200)", "too little data: too few sessions"]),
    ],
)
def test_rates_are_compared_and_never_raw_counts(world, now, direction, expected):
    interrupted(world, "10", 6, 10, 5)
    first_retro(world, f"`metrics.interruptions` {direction}")
    interrupted(world, "11", *now)
    assert judged(world) == ["50.0 (30 in 60)", *expected]


def test_one_bad_session_is_no_proof_that_anything_improved(world):
    interrupted(world, "10", 6, 10, [30, 0, 0, 0, 0, 0])
    first_retro(world, "`metrics.interruptions` down")
    interrupted(world, "11", 6, 10, 0)
    assert judged(world)[-1] == "too little data: too few cases"


def test_a_verdict_needs_neither_the_old_transcripts_nor_the_store(world):
    interrupted(world, "10", 6, 10, 5)
    first_retro(world, "`metrics.interruptions` down")
    for folder in (world.claude, world.store.parent, world.harness / ".retro"):
        shutil.rmtree(folder)
    interrupted(world, "11", 6, 10, 0)
    world.run().ok()
    assert world.kept()["verdicts"] == [
        {"id": "RT-1", "verdict": "improved", "reason": None, "watch": "metrics.interruptions", "direction": "down"}
        | {"baseline": FIRST, "per": "prompt", "before": 0.5, "now": 0, "counts": [30, 0], "sizes": [60, 60]}
    ]


def test_a_finding_is_judged_against_the_retro_that_raised_it(world):
    interrupted(world, "09", 6, 10, 5)
    world.run("--until", "2026-09-09", since="2026-09-01", name="2026-09-10").ok()
    write(world.retros / "2026-09-10.md", "### RT-1 Mine\nWatch: `metrics.interruptions` down\n\n- [ ] RT-1 Mend it\n")
    interrupted(world, "10", 6, 10, 1)
    first_retro(world)
    interrupted(world, "11", 6, 10, 1)
    assert judged(world) == ["50.0 (30 in 60)", "10.0 (6 in 60)", "**improved**"]


@pytest.mark.parametrize(
    ("watch", "context", "expected"),
    [
        ("metrics.start_context.median", 15_000, ["20,025", "15,025", "**improved**"]),
        ("metrics.start_context.median", 19_900, ["20,025", "19,925", "no clear change"]),
        ("metrics.start_context.max", 15_000, ["20,050", "15,050", "too little data: this metric is no rate"]),
        ("metrics.memory.index_bytes", 1, ["2.0 kB", "1.0 kB", "**improved**"]),
        ("metrics.leftovers.total", 1, ["—", "—", "too little data: not measured in both retros"]),
        ("metrics.repeats.by_key.rereads/x", 1, ["—", "(0)", "too little data: not measured in both retros"]),
    ],
)
def test_metrics_that_are_no_rates(world, watch, context, expected):
    interrupted(world, "10", 6, 1, 0)
    memory = write(world.claude / "projects" / "-p-repo" / "memory" / "MEMORY.md", "x" * 2000)
    first_retro(world, f"`{watch}` down")
    interrupted(world, "11", 6, 1, 0, context=max(context, 100))
    write(memory, "x" * 1000)
    assert judged(world) == expected


def test_a_metric_that_was_counted_differently_gets_no_verdict(world):
    interrupted(world, "10", 6, 10, 5)
    first_retro(world, "`metrics.interruptions` down")
    interrupted(world, "11", 6, 10, 5)
    world.settings("prompts: {interruptions: [something else]}")
    assert judged(world)[-1] == "too little data: counted differently"


@pytest.mark.parametrize("variation", [None, [], {"units": {"prompt": {"total": "many"}}}, {"units": 3}])
def test_a_metrics_file_without_a_sound_variation_gets_no_verdict(world, variation):
    interrupted(world, "10", 6, 10, 5)
    first_retro(world, "`metrics.interruptions` down")
    write(world.retros / f"{FIRST}.metrics.json", world.kept(FIRST) | {"variation": variation})
    interrupted(world, "11", 6, 10, 0)
    assert judged(world)[-1].startswith("too little data")


def test_a_hook_that_no_longer_blocks_at_all_is_judged_by_false_blocks_per_call(world):
    for number in range(6):
        world.blocks(3, session=world.session(f"old{number}", start="2026-10-02T10:00"))
        session = world.session(f"new{number}")
        for _ in range(3):
            session.call("Bash", {"command": "git log"})
    world.run("--until", "2026-10-09", since="2026-10-01", name=FIRST)
    world.label(*[ALLOW, ALLOW, BLOCK] * 6, since="2026-10-01")
    first_retro(world)
    world.run().ok()
    verdict = world.kept()["verdicts"][0]
    assert (verdict["watch"], verdict["verdict"], verdict["counts"]) == (
        "metrics.repeats.by_key.false-blocks/guard.sh",
        "improved",
        [12, 0],
    )


def two_periods(world, act):
    for number in range(8):
        for month in ("10", "11"):
            session = world.session(f"s{month}-{number}", start=f"2026-{month}-02T10:00")
            for _ in range(2):
                act(session, month == "10")


def test_a_hook_is_judged_by_its_own_false_blocks(world):
    def act(session, is_before):
        session.blocked("Bash", {}, "b.sh", "BLOCKED")
        session.blocked("Bash", {}, "a.sh", "BLOCKED")

    two_periods(world, act)
    world.run("--until", "2026-10-09", since="2026-10-01", name=FIRST)
    world.label(*[ALLOW] * 32, since="2026-10-01")
    first_retro(world)
    world.run()
    export = rows(world.fixtures / "hook-blocks-2026-11-01.jsonl")
    world.label(*[ALLOW if row["hook"] == "b.sh" else BLOCK for row in export])
    world.run().ok()
    assert [(it["watch"][-4:], it["verdict"]) for it in world.kept()["verdicts"]] == [
        ("a.sh", "improved"),
        ("b.sh", "no-clear-change"),
    ]


def test_a_reworded_block_is_the_same_block(world):
    two_periods(world, lambda it, is_before: it.blocked("Bash", {}, "g.sh", "no" if is_before else "open a PR"))
    first_retro(world)
    world.run().ok()
    assert ([it["id"] for it in world.kept()["findings"]], world.kept()["verdicts"][0]["counts"]) == (
        ["RT-1"],
        [16, 16],
    )


def test_a_setting_that_regroups_the_cases_is_no_cure(world, retro):
    two_periods(world, lambda it, _: it.call("Bash", {"command": "ack x"}, "Exit code 1", is_error=True))
    retro.number("failing-command/ack-x", first=True)
    world.settings("findings: {calls: {searches: [ack]}}")
    world.run().ok()
    assert world.kept()["verdicts"][0]["reason"] == "counted-differently"


def test_a_period_with_nothing_to_label_has_no_corrections(world):
    said = []
    two_periods(world, lambda it, is_before: said.append(it.prompt("нет")) if is_before else it.prompt("go on"))
    world.label_corrections({it: {"kind": "guesses"} for it in said}, name=FIRST)
    first_retro(world)
    world.run().ok()
    assert world.kept()["verdicts"][0]["verdict"] == "improved"


def test_periods_that_hold_the_same_sessions_are_not_compared(world):
    interrupted(world, "10", 6, 10, 5)
    first_retro(world, "`metrics.interruptions` down")
    interrupted(world, "11", 6, 10, 0)
    world.run(since="2026-10-01").ok()
    assert world.kept()["verdicts"][0]["reason"] == "overlap"


def test_a_memory_index_with_too_many_lines_is_judged_by_its_lines(world):
    two_periods(world, lambda it, _: it.prompt("go on"))
    memory = write(world.claude / "projects" / "-p-repo" / "memory" / "MEMORY.md", "x\n" * 205)
    first_retro(world)
    write(memory, "a longer line\n" * 150)
    world.run().ok()
    assert world.kept()["verdicts"][0]["verdict"] == "improved"


@pytest.mark.parametrize(
    ("key", "output"),
    [("failing-command/make-lint", "boom"), ("failing-call/missing-task-lint", "No rule to make target 'lint'")],
)
def test_a_command_that_stopped_failing_is_counted_as_none(world, retro, key, output):
    for number in range(6):
        for name, start, fails in (("old", "2026-10-02T10:00", True), ("new", "2026-11-02T10:00", False)):
            session = world.session(f"{name}{number}", start=start)
            for _ in range(2):
                session.call("Bash", {"command": "make lint"}, f"Exit code 2\n{output}" if fails else "ok", fails)
    assert list(retro.first() or retro.number(key, first=True)) == [key]
    world.run().ok()
    assert world.kept()["metrics"]["repeats"]["by_key"] == {key: 0}
    assert world.kept()["verdicts"][0]["verdict"] == "improved"


def test_corrections_do_not_improve_merely_because_nobody_labelled_them(world):
    said = {"10": [], "11": []}
    for month, ids in said.items():
        for number in range(6):
            session = world.session(f"s{month}-{number}", start=f"2026-{month}-02T10:00")
            ids += [session.prompt("нет"), session.prompt("стоп")]
    world.label_corrections({it: {"kind": "guesses"} for it in said["10"]}, name=FIRST)
    first_retro(world, "`metrics.corrections.by_kind.guesses` down")
    found = []
    for labelled in (said["11"][:1], said["11"]):
        world.label_corrections({it: {"skip": "a new task"} for it in labelled})
        found.append(judged(world)[-1])
    assert found == ["too little data: candidates lack labels", "**improved**"]


def test_the_commits_in_between_that_name_a_finding_are_listed(world, monkeypatch):
    interrupted(world, "10", 1, 1, 0)
    first_retro(world, "`metrics.interruptions` down")
    interrupted(world, "11", 1, 1, 0)
    git(world.harness, "init")
    world.settings("secrets: {patterns: ['ACME-[0-9]+']}")
    commits = [
        ("10-11", "docs/retro/note.txt", "Retro with RT-1"),
        ("10-12", "a", "Mend the <hook> | ACME-123\n\nCloses rt-1."),
        ("10-13", "b", "Work on RT-12 and PORT-1"),
        ("11-20", "c", "RT-1 after the period"),
    ]
    for day, file, message in commits:
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-{day}T12:00:00Z")
        git(world.harness, "add", str(write(world.harness / file, message)))
        git(world.harness, "commit", "-m", message)
    world.run("--until", "2026-11-07").ok()
    short = git(world.harness, "rev-parse", "--short", "HEAD~2").strip()
    listed = [line for line in section(world.draft.read_text(), "What worked").splitlines() if line.startswith("- ")]
    assert listed == [f"- RT-1: `{short}` 2026-10-12 Mend the &lt;hook&gt; \\| `<redacted>`"]
    assert "ACME" not in (world.work / "earlier.json").read_text()


def test_counting_a_kept_file_again_keeps_its_verdicts(world):
    interrupted(world, "10", 6, 10, 5)
    first_retro(world, "`metrics.interruptions` down")
    interrupted(world, "11", 6, 10, 0)
    world.run().ok()
    before = world.kept()
    world.cli("metrics", world.project, "--out", world.retros / "2026-11-08.metrics.json").ok()
    assert (world.kept()["verdicts"], world.kept()["variation"]) == (before["verdicts"], before["variation"])


def test_the_same_input_gives_the_same_files_whatever_the_hash_seed(world, monkeypatch):
    interrupted(world, "10", 6, 10, 5)
    first_retro(world, "`metrics.interruptions` down")
    for number in range(4):
        world.session(f"n{number}").prompt("you forgot the changelog entry and the version bump")
    outputs = []
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        process(world.doit_command("retro")).ok()
        outputs.append([world.draft.read_text(), json.dumps(world.kept()), (world.work / "report.html").read_bytes()])
        shutil.rmtree(world.work)
        for path in world.retros.glob("2026-11-08*"):
            path.unlink()
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("name", POPULATIONS)
def test_two_samples_of_one_population_seldom_get_a_verdict(name):
    found = shares(POPULATIONS[name], factor=1, trials=400)
    assert found["improved"] + found["worse"] <= 0.1


@pytest.mark.parametrize("name", ["frequent, clustered", "frequent, in bursts"])
def test_a_frequent_event_whose_rate_halves_is_found(name):
    assert shares(POPULATIONS[name], factor=0.5, trials=400)["improved"] >= 0.8
