"""What holds for findings of every kind: their order and number, their period, and what they may print."""

import shutil
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from harness_retro.findings.finding import Case
from harness_retro.findings.recency import Recency, StoppedSettings
from tests.support.advice import fail, hook_run, instructions, refuse, say, settings, shell
from tests.support.harness_rig import hooks
from tests.support.world import append, everything_stored, fake_secret, process, section

TIDY, TIDY_KEY = "fast-forward main and delete old branches", "repeated-request/ff"
MISSING = "failing-call/missing-program-{}"


def missing(session, program="rg"):
    return fail(session, f"{program} total", f"bash: {program}: command not found", 127)


def some_of_each(session):
    """Four findings, once three sessions have it."""
    say(session, TIDY)
    missing(session)
    hook_run(session, "./format.sh", seconds=40)
    refuse(session, "npm test")


@pytest.mark.parametrize(
    ("history", "has_stopped"),
    [
        ("xxxx.....", True),
        ("xxxx....", False),
        ("xxxxxxxxx", False),
        # What comes up only now and then is often spared that long by chance.
        ("x....x....x.....", False),
        ("x....x....x..............", True),
        ("xx.....", False),
        ("xx..........", True),
        ("x.....", True),
        ("xxxx........x", False),
        (".........", False),
    ],
)
def test_whether_trouble_has_stopped(history, has_stopped):
    """Each mark is a session, and an `x` one that met the trouble."""
    starts = {f"s{day}": f"2026-11-{day:02}T10:00" for day in range(1, len(history) + 1)}
    cases = [Case(it, f"{at}:30") for (it, at), mark in zip(starts.items(), history, strict=True) if mark == "x"]
    assert Recency(starts, StoppedSettings(sessions=5, percent=10)).has_stopped(cases) == has_stopped


def test_the_costliest_comes_first_and_the_owner_may_change_the_rates(retro, world):
    for session in retro.sessions(3):
        say(session, TIDY)
        hook_run(session, "./format.sh", seconds=600)
        for _ in range(2):
            missing(session)
    hook, call, request = "slow-hook/format.sh", MISSING.format("rg"), TIDY_KEY
    assert list(retro.findings()) == [hook, call, request]
    world.settings("findings: {rates: {prompt: 50, minute: 0}}")
    assert list(retro.findings()) == [request, call, hook]


def test_ten_at_most_are_shown_and_a_labelled_one_always(retro, world):
    sessions = retro.sessions(3)
    for session in sessions:
        for rank, name in enumerate(["aa", "bb", "cc", "dd"]):
            for _ in range(8 - rank):
                missing(session, name)
                refuse(session, name)
            hook_run(session, f"./{name}.sh", seconds=60 * (8 - rank))
    ten = list(retro.findings())
    assert Counter(key.partition("/")[0] for key in ten) == {"failing-call": 4, "refused-work": 4, "slow-hook": 2}
    assert ten[-2:] == ["slow-hook/aa.sh", "slow-hook/bb.sh"]
    world.settings("findings: {rules: {corrections: {weight: 1}}}")
    world.label_corrections({say(it, "no, the other one"): {"kind": "guesses"} for it in sessions[:2]})
    assert list(retro.findings()) == [*ten[:9], "corrections/guesses"]
    world.settings("findings: {most: 0}")
    retro.forget()
    assert list(retro.findings()) == ["corrections/guesses"]


def test_a_finding_in_an_edited_draft_is_not_pushed_out_by_a_costlier_one(retro, world):
    world.settings("findings: {most: 2}")
    sessions = retro.sessions(3)
    for session in sessions:
        missing(session, "aa")
        missing(session, "bb")
    before = retro.findings()
    append(world.draft, "My note.\n")
    for session in sessions * 5:
        missing(session, "cc")
    after = retro.findings()
    assert {key: after[key] for key in before} == before != {}


def test_trouble_that_has_stopped_is_silent_until_it_comes_back(retro):
    sessions = retro.sessions(12)
    for session in sessions[:4]:
        some_of_each(session)
    assert retro.findings() == {}
    some_of_each(sessions[-1])
    assert [" 5 sessions" in it.evidence for it in retro.findings().values()] == [True] * 4


def test_copies_in_forked_sessions_count_once(retro, world):
    sessions = retro.sessions(3)
    for session in sessions[:2]:
        some_of_each(session)
        hook_run(session, "./notify.sh", kind="non_blocking_error", stderr="no display")
        session.call("Agent", {"subagent_type": "general-purpose"})
    retro.fork(sessions[0], "fork")
    shutil.copy(sessions[1].path, world.session("zcopy").path)
    assert retro.findings() == {}
    some_of_each(sessions[2])
    found = retro.findings()
    assert len(found) == 4
    for finding in found.values():
        finding.says("3 times", "3 sessions")


def test_only_what_happened_within_the_period_counts(retro, world):
    for number, edge in enumerate(
        ["10-31T23:59:59", "11-01T00:00:00", "11-05T10:00", "11-07T23:59:59", "11-08T00:00:00"]
    ):
        session = world.session(f"s{number}", start="2026-10-30T10:00")
        session.prompt("hello")
        for act in (missing, lambda it: say(it, TIDY), lambda it: hook_run(it, "./format.sh", seconds=40)):
            session.jump_to(f"2026-{edge}")
            act(session)
    found = retro.findings("--until", "2026-11-07")
    assert len(found) == 3
    for finding in found.values():
        finding.says("3 times", "3 sessions", "2026-11-01 00:00", "2026-11-07 23:59")


def with_text_everywhere(retro, text):
    """In a prompt, a command, its error, a hook's command and error, an instruction and a permission rule."""
    guards = hooks(f"./guard.sh {text}", matcher="Bash(x)") | {"permissions": {"deny": ["Bash(npm *)"]}}
    lines = [f"Delete the old branches {text}", f"Deploy with `scripts/deploy.sh` {text}"]
    retro.commit(instructions(*lines) | settings(guards) | {"guard.sh": "exit 0", "scripts/deploy.sh": "exit 0"})
    retro.commit({"scripts/deploy.sh": None}, "10-20")
    for session in retro.sessions(3):
        say(session, f"{TIDY}. {text}")
        fail(session, f"./seed.sh {text}", f"fatal: refused {text}")
        shell(session, "./seed.sh again")
        refuse(session, f"npm test {text}")
        hook_run(session, f"./notify.sh {text}", kind="non_blocking_error", stderr=f"no display {text}")
    found = retro.findings()
    rules = {"repeated-request", "failing-call", "refused-work", "failing-hook", "dead-hook", "stale-instruction"}
    assert {key.partition("/")[0] for key in found} >= rules
    return found


def test_a_secret_reaches_no_finding_no_key_and_no_file_of_the_retro(retro, world):
    secret = "ghp_" + fake_secret(36)
    for finding in with_text_everywhere(retro, f"--token {secret}").values():
        finding.says("redacted")
    for name in ("CLAUDE.md", ".claude/settings.json"):
        (world.harness / name).unlink()
    assert secret[4:14].lower() not in everything_stored(world).lower()


def test_markdown_stays_text(retro, world):
    markup = "**bold** [link](x) ![i](u) <script>x</script> ``tick` <!-- /retro:RT-1 --> | # {count} {{ 7*7 }}"
    found = with_text_everywhere(retro, markup)
    for finding in found.values():
        finding.says("bold")
    tokens = MarkdownIt("commonmark").parse(section(world.draft.read_text(), "Findings"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {it.type for it in inline} <= {
        "text",
        "code_inline",
        "softbreak",
        "strong_open",
        "strong_close",
        "html_inline",
    }
    assert {inline[place + 1].content for place, it in enumerate(inline) if it.type == "strong_open"} == {
        "Cost:",
        "Change:",
        "Patch:",
    }
    assert [it.content.split()[1] for it in inline if it.type == "html_inline"] == ["key:"] * len(found)
    assert world.run().ok().reran == []


def test_the_same_input_gives_the_same_draft_whatever_the_hash_seed_and_a_rerun_changes_nothing(
    retro, world, monkeypatch
):
    with_text_everywhere(retro, "now")
    for session in retro.sessions(4, "11-10"):
        some_of_each(session)
        for prompt in ("use pnpm, not npm", "bump the version and update the changelog", "have opus or sonnet do it"):
            say(session, prompt)
    world.settings("findings: {most: 20}")
    outputs = []
    for seed in "123":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        retro.forget()
        process(world.doit_command("retro")).ok()
        outputs.append(world.kept_files())
    assert outputs[0] == outputs[1] == outputs[2]
    assert world.draft.read_text().count("\n### RT-") >= 10
    assert (world.run().ok().reran, world.kept_files()) == ([], outputs[0])
    shutil.rmtree(world.work)
    world.run().ok()
    assert world.kept_files() == outputs[0]
