import json
import unicodedata

import pytest

from harness_retro.bridge.database import database_file
from tests.support.bridge.drafts import FINDING, LATER, VERDICT, pushed, retro
from tests.support.bridge.parts import carry_out, commands, home, user_settings
from tests.support.world import NAME, edit, fake_secret

KEY = {"key": "AURORA-1"}
CLOSED = ("ensure_status", {"status": "Done", **KEY})


@pytest.fixture(autouse=True)
def project():
    user_settings("jira: {project: AURORA}")


def test_each_open_number_becomes_one_issue_with_its_findings_text(world):
    retro(
        world.harness,
        "- [ ] RT-1 Let `git log` pass, due 2026-11-20\n- [ ] RT-1 Add a test\n- [x] RT-2 Old\n- [ ] Tidy",
    )
    result = world.cli("bridge", "push").ok()
    [(kind, params)] = carry_out()
    assert (kind, params.pop("label").endswith("-RT-1")) == ("ensure_issue", True)
    assert params == {
        "project": "AURORA",
        "issue_type": "Task",
        "summary": "RT-1 Let git log pass",
        "duedate": "2026-11-20",
        "description": "Let git log pass, due 2026-11-20\n\nAdd a test\n\nRT-1 False blocks by guard.sh\n\n"
        "Watch: metrics.false_blocks.share down\n\nIt was wrong in 2 of its 3 blocks.\n\n"
        "• Bash: git log was stopped:\n> only reads\n\nFrom the retro 2026-11-08.",
    }
    assert "  RT-1  create in AURORA: RT-1 Let git log pass\n\nQueued 1 command" in result.out
    assert f"{world.draft}:20: this item has no number" in result.err


def test_a_second_push_queues_nothing_whether_or_not_the_agent_has_run(world):
    retro(world.harness)
    world.cli("bridge", "push").ok()
    assert (len(pushed(world)), pushed(world)) == (1, [])
    assert "\nIn Jira already: RT-1 AURORA-1\n\nNothing new to queue" in world.cli("bridge", "push").out


def test_a_dry_run_says_the_same_and_changes_nothing(world):
    retro(world.harness)
    said = world.cli("bridge", "push", "--dry-run").ok().out
    assert not database_file(home()).exists()
    assert said.partition("Would queue 1 command.")[0] == world.cli("bridge", "push").out.partition("Queued")[0]
    edit(world.draft, "[ ]", "[x]")
    before = database_file(home()).read_bytes()
    assert "move to Done" in world.cli("bridge", "push", "--dry-run").ok().out
    assert database_file(home()).read_bytes() == before


def test_only_a_changed_title_or_due_date_is_brought_over(world):
    retro(world.harness)
    pushed(world)
    steps = [
        ("It was wrong", "It erred", []),
        ("Let it pass", "Let it pass (due: 2026-12-01)", [{"duedate": "2026-12-01"}]),
        ("Let it pass", "Let it through", [{"summary": "RT-1 Let it through"}]),
        ("through (due: 2026-12-01)", "pass", [{"summary": "RT-1 Let it pass"}, {"duedate": None}]),
    ]
    for old, new, changes in steps:
        edit(world.draft, old, new)
        assert (pushed(world), pushed(world)) == ([("ensure_fields", change | KEY) for change in changes], [])


def test_changes_that_are_pushed_before_the_issue_exists_follow_it_in_order(world):
    retro(world.harness)
    world.cli("bridge", "push").ok()
    retro(world.harness, "- [x] RT-1 Renamed")
    assert pushed(world)[1:] == [("ensure_fields", {"summary": "RT-1 Renamed", **KEY}), CLOSED]


def test_a_ticked_item_is_closed_once_and_only_when_all_its_boxes_are(world):
    retro(world.harness, "- [ ] RT-1 One\n- [ ] RT-1 Two")
    pushed(world)
    for old, new, expected in [("[ ]", "[x]", []), ("[ ]", "[X]", [CLOSED]), ("[x]", "[ ]", []), ("[ ]", "[x]", [])]:
        edit(world.draft, old, new)
        assert pushed(world) == expected


@pytest.mark.parametrize("carried", ["", "- [ ] RT-1 Let it pass"])
def test_a_tick_in_an_earlier_draft_closes_the_issue_before_the_next_push_is_over(world, carried):
    retro(world.harness)
    pushed(world)
    edit(world.draft, "[ ]", "[x]")
    retro(world.harness, carried, name=LATER, findings="", verdicts=[VERDICT])
    assert [kind for kind, _ in pushed(world)] == ["ensure_comment", "ensure_status"]


def test_a_carried_item_has_its_findings_text_and_an_older_retro_does_not_undo_it(world):
    retro(world.harness)
    retro(world.harness, "- [ ] RT-1 Newer words", name=LATER, findings="### RT-1 A remark\n")
    [(_, params)] = pushed(world)
    assert ("It was wrong in 2" in params["description"], "A remark" in params["description"]) == (True, False)
    assert pushed(world, "--name", NAME) == []


def test_each_later_retros_verdict_is_one_comment(world):
    retro(world.harness)
    pushed(world)
    retro(world.harness, "", name=LATER, findings="", verdicts=[VERDICT, VERDICT | {"id": "RT-9"}])
    [(kind, first)] = pushed(world)
    assert (kind, first["key"]) == ("ensure_comment", "AURORA-1")
    assert first["text"] == (
        "The retro 2026-11-15 on RT-1: improved.\n\n"
        "metrics.owner_denials should go down. Before: 0.123 per prompt. Now: 0.00004 per prompt."
    )
    retro(world.harness, "", name=LATER, findings="", verdicts=[VERDICT | {"now": 0.1}])
    assert pushed(world) == []
    unmeasured = VERDICT | {"verdict": "too-little-data", "per": None, "before": 52_300, "now": None}
    retro(world.harness, "", name="2026-11-22-итог", findings="", verdicts=[unmeasured])
    [(_, second)] = pushed(world, "--lang", "ru")
    assert (second["marker"] != first["marker"], second["marker"].isascii()) == (True, True)
    assert second["text"].endswith("должен снижаться. Было: 52300. Стало: не измерено.")


@pytest.mark.parametrize(
    ("per", "lang", "ending"),
    [
        ("launch", "en", "Now: 0.25 per launch."),
        ("{edit}", "en", "Now: 0.25 per {edit}."),
        ("block", "ru", "Стало: 0,25 на блокировку."),
        ("commit", "ru", "Стало: 0,25 на commit."),
    ],
)
def test_a_verdict_may_have_any_unit_and_further_keys(world, per, lang, ending):
    retro(world.harness, verdicts=[VERDICT | {"per": per, "now": 0.25, "p": 0.01}])
    assert pushed(world, "--lang", lang)[1][1]["text"].endswith(ending)


@pytest.mark.parametrize("verdicts", ["x", [1], [VERDICT | {"per": []}], [VERDICT | {"now": float("nan")}]])
def test_damaged_verdicts_are_named_and_nothing_is_queued(world, verdicts):
    retro(world.harness, verdicts=verdicts)
    world.cli("bridge", "push").refused(f"{NAME}.metrics.json", "'verdicts'")
    assert commands() == []


def test_what_failed_for_a_wrong_setting_is_replaced_once_that_is_mended(world):
    retro(world.harness)
    world.settings("jira: {issue_type: Chore, done_status: Closed}")
    world.cli("bridge", "push").ok()
    carry_out("failed")
    assert pushed(world) == []
    world.settings("jira: {issue_type: Bug, done_status: Closed}")
    assert [params["issue_type"] for _, params in pushed(world)] == ["Bug"]
    edit(world.draft, "[ ]", "[x]")
    world.cli("bridge", "push").ok()
    carry_out("failed")
    world.settings("jira: {issue_type: Bug}")
    assert pushed(world) == [CLOSED]
    assert "0 failed" in world.cli("bridge", "status").out
    world.settings("jira: {done_status: Other}")
    assert pushed(world) == []


def test_an_uncertain_issue_is_never_queued_again_by_a_push(world):
    retro(world.harness)
    world.cli("bridge", "push").ok()
    carry_out("uncertain")
    retro(world.harness, "- [ ] RT-1 Renamed")
    assert (pushed(world), [row["state"] for row in commands()]) == ([], ["uncertain", "waiting"])


def test_another_finding_under_a_pushed_number_is_left_out(world):
    retro(world.harness)
    pushed(world)
    retro(world.harness, "- [x] RT-1 Quite another", findings=FINDING.replace("false-blocks/guard.sh", "corrections/x"))
    assert ("RT-1 is left out" in world.cli("bridge", "push").ok().err, carry_out()) == (True, [])


def test_secrets_are_redacted_by_the_users_and_the_harnesss_patterns_before_any_cut(world):
    token = f"ghp_{fake_secret(36)}"
    user_settings("jira: {project: AURORA}\nsecrets: {patterns: ['MINE-\\d+']}")
    world.settings("secrets: {patterns: ['OURS-\\d+']}")
    text = f"**password**: {fake_secret(12, seed=3)} and MINE-1 and OURS\\-2 and [a](https://me:{fake_secret(9)}@h/)"
    retro(world.harness, f"- [ ] RT-1 {'x' * 230} {token}", findings=f"### RT-1 {token}\n{text}\n")
    out = world.cli("bridge", "push").ok().out
    stored = database_file(home()).read_bytes().decode(errors="replace") + out
    secrets = (token[:10], fake_secret(12, seed=3), "MINE-1", "OURS", fake_secret(9))
    assert [secret for secret in secrets if secret in stored] == []
    assert carry_out()[0][1]["summary"].endswith("x <redacted>")


def test_a_long_title_is_cut_as_jira_counts(world):
    retro(world.harness, f"- [ ] RT-1 {'😀' * 300}")
    assert pushed(world)[0][1]["summary"] == f"RT-1 {'😀' * 124}…"


@pytest.mark.parametrize(
    ("item", "title", "due"),
    [
        ("- [ ] **RT-1**: Mend *it* — due 2026-11-20", "Mend it", "2026-11-20"),
        ("* [ ] rt-1 Mend it (Due by 2026-11-20) now", "Mend it now", "2026-11-20"),
        ("1. [ ] RT-1 Mend it\nwell\n   - **Due:** `2026-11-20`", "Mend it well", "2026-11-20"),
        ("- [ ] RT-1 Починить, срок: 2026-11-20.", "Починить", "2026-11-20"),
        ("- [ ] RT-1 Починить (срок — 2026-11-20)", "Починить", "2026-11-20"),
        ("- [x] RT-1 A, due 2026-11-01\n- [ ] RT-1 B due 2026-11-30\n- [ ] RT-1 C due 2026-11-20", "A", "2026-11-20"),
        ("- [ ] RT-1 Fails due to 2026-11-20, overdue 1.2", "Fails due to 2026-11-20, overdue 1.2", None),
        ("- [ ] RT-1 Keep \\[a\\] &lt;b&gt; <redacted> <!-- note -->", "Keep [a] <b> <redacted>", None),
        ("- [ ] RT-1", "False blocks by guard.sh", None),
    ],
)
def test_an_item_as_people_type_it(world, item, title, due):
    retro(world.harness, item)
    [(_, params)] = pushed(world)
    assert (params["summary"], params["duedate"]) == (f"RT-1 {title}", due)


def test_a_draft_as_an_editor_saves_it_is_the_same_draft(world):
    retro(world.harness, "- [ ] RT-1 Let «ёж»\n  pass, due 2026-11-20")
    pushed(world)
    text = unicodedata.normalize("NFD", world.draft.read_text())
    world.draft.write_bytes(("\ufeff" + text.replace("\n", "  \r\n")).encode())
    assert pushed(world) == []


def test_an_emptied_draft_gets_a_warning_and_closes_nothing(world):
    retro(world.harness)
    pushed(world)
    world.draft.write_text("")
    assert ("has no backlog item" in world.cli("bridge", "push").ok().err, carry_out()) == (True, [])


@pytest.mark.parametrize("day", ["2026-02-30", "20.11.2026", "11/20", "2026-1-5"])
def test_a_due_date_in_another_form_is_refused_with_its_line(world, day):
    retro(world.harness, f"- [ ] RT-1 Mend it, due {day}")
    world.cli("bridge", "push").refused(f"{world.draft}:17", day, "due 2026-11-15")


@pytest.mark.parametrize(
    ("words", "is_warned"),
    [
        *((words, True) for words in ("due: Friday", "due 20 Nov", "(due tomorrow)", "срок до пятницы", "срок 5 мая")),
        *((words, False) for words in ("slow due to hooks", "overdue checks", "срок действия токена")),
    ],
)
def test_a_due_date_in_words_is_a_warning(world, words, is_warned):
    retro(world.harness, f"- [ ] RT-1 Mend it, {words}")
    assert ("RT-1 gets no due date" in world.cli("bridge", "push").ok().err) == is_warned


def test_a_harness_chooses_only_among_the_users_projects_and_never_the_pause(world):
    retro(world.harness)
    world.settings("jira: {project: PAYROLL}")
    world.cli("bridge", "push").refused("bridge: {projects: [PAYROLL]}", home() / "settings.yaml")
    for own in ({"projects": ["PAYROLL"]}, {"pause_seconds": 0}):
        world.settings(json.dumps({"bridge": own}))
        world.cli("bridge", "push").refused("'bridge' cannot be set by a harness")
    user_settings("bridge: {projects: [payroll]}")
    world.settings("jira: {project: PAYROLL}")
    assert pushed(world)[0][1]["project"] == "PAYROLL"


@pytest.mark.parametrize(
    ("settings", "flags", "said"),
    [
        ("", [], "no Jira project is set"),
        ("jira: {project: Aurora web}", [], "jira.project cannot be 'Aurora web'"),
        ("jira: {project: A, done_status: ''}", [], "jira.done_status must be"),
        ("jira: {project: A}", ["--name", LATER], f"{LATER}.md is not written yet"),
        ("jira: {project: A}", ["--harness-id", "my harness"], "--harness-id cannot be"),
        ("jira: {project: A}", ["--harness", "absent"], "does not exist"),
    ],
)
def test_bad_input_is_named(world, settings, flags, said):
    retro(world.harness)
    user_settings(settings)
    world.cli("bridge", "push", *flags).refused(said)
