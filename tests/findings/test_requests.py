"""What the owner keeps typing: requests, and corrections that nobody has labelled."""

import pytest

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.language.terms import Vocabulary, clauses
from tests.support.advice import instructions, say, shell

TIDY, TIDY_KEY = "fast-forward main and delete old branches", "repeated-request/delete-branch"
PNPM, PNPM_KEY = "use pnpm, not npm", "repeated-correction/pnpm-npm"


def in_each(sessions, *prompts):
    """Each prompt follows some work of the agent's. Returns the ids of the last one."""
    for prompt in prompts:
        ids = []
        for session in sessions:
            shell(session, "ls")
            ids.append(say(session, prompt))
    return ids


def test_a_request_in_several_wordings_is_one_finding_that_proposes_a_command(retro):
    wordings = [
        *[TIDY] * 3,
        "ff main, then clean up the old branches",
        "Please fast forward main and prune the branches.",
    ]
    said = [say(session, text) for session, text in zip(retro.sessions(5), wordings, strict=True)]
    finding = retro.only(TIDY_KEY).says(
        *("You keep asking", f"> {TIDY}", "5 times in 5 sessions", "**Cost:** 5 prompts."),
        *(
            "No line of the instructions asks for it",
            "**Change:** Save your fullest wording of it as `.claude/commands/delete-",
        ),
    )
    assert len(set(finding.ids) & set(said)) == 3


def test_it_takes_three_sessions_and_a_prompt_that_is_sent_again_counts_once(retro):
    sessions = retro.sessions(3)
    in_each(sessions[:2], TIDY, TIDY, PNPM, PNPM)
    assert retro.findings() == {}
    in_each(sessions[2:], TIDY, PNPM)
    found = retro.findings()
    assert list(found) == [PNPM_KEY, "repeated-request/ff"]
    found["repeated-request/ff"].says("3 times in 3 sessions")


def test_going_on_agreeing_and_one_sessions_steering_are_no_finding(retro):
    sessions = retro.sessions(8)
    in_each(sessions, "continue", "yes", "commit and push", "go ahead", "Looks good, thanks!", "ok, merge it")
    in_each(sessions, "create a PR", "implement the plan", "no", "that's wrong", "it still fails", "Add gift cards")
    in_each(sessions, "never mind", "don't worry about it")
    for number in range(9):
        in_each(sessions[-1:], f"no, don't use mocks in test {number}", f"rebase branch {number} on main")
    assert retro.findings() == {}


@pytest.mark.parametrize("name", ["sync", "delete-branches"])
def test_a_command_that_exists_and_is_not_used_is_named(retro, name):
    retro.commit({f".claude/commands/{name}.md": f"---\ndescription: {TIDY}\n---\ngit pull --ff-only\n"})
    retro.commit({".claude/commands/tour.md": "---\ndescription: Explain the branches of the shop\n---\nExplain.\n"})
    sessions = retro.sessions(5)
    in_each(sessions, TIDY)
    sessions[0].typed_skill(name)
    retro.only(TIDY_KEY).says(
        f"There is `/{name}` for this. It ran in 1 of these 5 sessions.",
        f"- `.claude/commands/{name}.md`, since 2026-09-01",
        f"says when the agent must run `/{name}`",
    )


def test_a_plugins_skill_that_the_sessions_were_offered_is_named(retro, world):
    for number in range(3):
        session = world.session(f"s{number}")
        session.record("attachment", attachment={"type": "skill_listing", "content": "- tools:rebase: Rebases"})
        say(session, "rebase")
    retro.only("repeated-request/rebase").says("There is `/tools:rebase` for this. It ran in 0 of these 3 sessions.")


def test_each_kind_of_request_gets_its_own_change(retro):
    sessions = retro.sessions(4)
    pasted = "Translate every label of the checkout page into German, French and Polish for ticket {}"
    for number, session in enumerate(sessions):
        say(session, pasted.format(number))
        say(session, f"have {'opus' if number else 'haiku'} do it")
    in_each(sessions, "use the staging database", "the CI is failing")
    found = {key.partition("/")[2]: it for key, it in retro.findings().items()}
    found.pop("model_name").says("which model", "`opus` 3 times, `haiku` once", "`.claude/agents/`")
    found.pop("use-database").says("Make it the default", "which tasks are to be done this way")
    found.pop("ci-fail").says("a failure that the agent could have seen", "You reported it 4 times, in 4 sessions.")
    [last] = found.values()
    last.says("You keep pasting one prompt: “Translate every label", "4 times, in 4 sessions", "`$ARGUMENTS`")


def test_a_short_prompt_that_comes_back_word_for_word_is_a_request_whatever_it_is_about(retro):
    in_each(retro.sessions(4), "Summarize yesterday for the standup.", "fix the wobbly basket icon")
    retro.only("repeated-request/summarize-yesterday-standup").says("4 times in 4 sessions", "`.claude/commands/")


def test_an_errand_that_speaks_of_errors_is_a_request_and_no_report_of_trouble(retro):
    in_each(retro.sessions(4), "can you check the logs in production for errors?")
    [(key, finding)] = retro.findings().items()
    assert key.startswith("repeated-request/")
    finding.says("You keep asking: “check the logs in production", "4 times in 4 sessions")


def test_a_line_that_asks_for_it_already_is_shown_and_judged_from_its_day(retro):
    retro.commit(instructions("Delete the old branches after a merge."), "11-04")
    in_each(retro.sessions(5), TIDY)
    retro.only(TIDY_KEY).says(
        "- `CLAUDE.md:7`, since 2026-11-04: `Delete the old branches after a merge.`",
        "you have asked 3 times since that was written",
        "**Change:** Rewrite that line so that it says when the agent must do this",
    )


def test_a_line_in_a_file_that_is_never_loaded_is_told_from_one_that_is_ignored(retro):
    retro.commit(instructions("See AGENTS.md.") | {"AGENTS.md": "Delete the old branches after a merge.\n"})
    in_each(retro.sessions(4), TIDY)
    retro.findings()[TIDY_KEY].says("the client never loads that file", "`AGENTS.md:1`", "Import that file")


def test_what_the_owner_has_written_down_since_is_not_blamed_on_the_line_and_soon_is_silent(retro):
    in_each(retro.sessions(4), TIDY, PNPM)
    retro.commit(instructions("Delete the old branches after a merge.", "Use pnpm, never npm."), "11-06")
    found = retro.findings()
    found[TIDY_KEY].says("came in after you last asked")
    found[PNPM_KEY].says("came in after you last said it", "`CLAUDE.md:8`, since 2026-11-06")
    assert "have not held" not in found[PNPM_KEY].evidence
    retro.forget()
    retro.sessions(2, "11-07")
    assert retro.findings() == {}


def test_a_correction_that_no_line_covers(retro):
    retro.commit(instructions("Run the tests with `make test`."))
    said = in_each(retro.sessions(3), PNPM)
    finding = retro.only(PNPM_KEY).says(
        *(f"You keep correcting the agent: “{PNPM}”", "3 prompts in 3 sessions", "**Cost:** 3 prompts."),
        *("No line of the instructions has these words.", "**Change:** Add it to `CLAUDE.md` as one line"),
    )
    assert finding.ids == said[::-1]


@pytest.mark.parametrize(
    ("wordings", "line"),
    [
        ([PNPM] * 4, "Always use pnpm."),
        (
            ["no, " + PNPM, "I told you to use pnpm", "don't use npm, we use pnpm", "use pnpm instead of npm"],
            "We use pnpm.",
        ),
        (["you forgot the changelog"] * 4, "Every change gets an entry in the changelog."),
        (["no, don't commit without asking me"] * 4, "Never commit without asking."),
        (["stop using mocks in tests"] * 4, "Tests have no mocks."),
    ],
)
def test_a_correction_is_shown_with_the_line_that_already_says_so(retro, wordings, line):
    retro.commit(instructions())
    retro.commit(instructions(line), "11-03")
    for session, text in zip(retro.sessions(4), wordings, strict=True):
        in_each([session], text)
    [(key, finding)] = retro.findings().items()
    assert key.startswith("repeated-correction/")
    finding.says(
        *("4 prompts in 4 sessions", f"- `CLAUDE.md:7`, since 2026-11-03: `{line}`"),
        *("you had to say it 3 times after that came in", "Enforce it with a hook or a permission rule"),
    )


def test_reports_of_one_broken_part_are_no_rule_for_the_agent_and_take_four(retro):
    sessions = retro.sessions(4)
    in_each(sessions[:3], "the basket icon is still broken")
    assert retro.findings() == {}
    in_each(sessions[3:], "no, the basket icon is wrong again")
    retro.only("repeated-correction/basket-icon").says("One thing keeps going wrong: “basket icon”", "add a test")


def test_a_request_in_new_words_has_not_stopped(retro):
    in_each(retro.sessions(6, "10-01"), TIDY)
    retro.first()
    in_each(retro.sessions(6), "please prune the merged branches")
    assert retro.verdicts() == {TIDY_KEY: ("no-clear-change", 6, 6)}


def test_a_request_and_a_correction_that_stopped_are_judged_at_the_next_retro(retro):
    for session in retro.sessions(8, "10-01"):
        in_each([session], TIDY, f"{TIDY} now", PNPM, f"no, {PNPM}")
    assert list(retro.first()) == [PNPM_KEY, TIDY_KEY]
    for session in retro.sessions(8):
        in_each([session], "continue", "yes", PNPM, f"no, {PNPM}")
    assert retro.verdicts() == {TIDY_KEY: ("improved", 16, 0), PNPM_KEY: ("no-clear-change", 16, 16)}
    assert retro.findings() == {}


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(Settings(load_graph().pipeline.rules))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Fast-forward master", ["ff", "main"]),
        ("please clean up the old branches", ["delete", "old", "branch"]),
        ("open two pull requests", ["create", "pr"]),
        ("running, reruns, launched", ["run", "run", "run"]),
        ("translate, translated, translating", ["translat"] * 3),
        ("bump to v1.2.3 at 3f9a1c2d", ["bump"]),
        ("don't touch start.sh", ["touch", "start.sh"]),
        ("Yes, OK, thanks!", []),
    ],
)
def test_the_terms_of_a_text(vocabulary, text, terms):
    assert vocabulary.terms(text) == terms


@pytest.mark.parametrize(
    ("text", "rest"),
    [("ok, please bump it", "bump it"), ("Can you rebase", "rebase"), ("sort them", "sort them"), ("ok", "ok")],
)
def test_a_polite_opening_is_dropped_unless_it_is_all(vocabulary, text, rest):
    assert vocabulary.without_opening(text) == rest


def test_a_clause_does_not_end_inside_a_name():
    assert clauses("Run start.sh. Then use tools:ship!\nWhy?") == ["Run start.sh", "Then use tools:ship", "Why"]


def test_a_command_that_the_agent_may_not_call_is_for_the_owner_to_type(retro):
    retro.commit({".claude/commands/sync.md": f"---\ndescription: {TIDY}\ndisable-model-invocation: true\n---\nDo.\n"})
    in_each(retro.sessions(4), TIDY)
    retro.only(TIDY_KEY).says("**Change:** Type `/sync` in its place.")


def test_the_chain_up_to_a_pull_request_takes_five_sessions_and_only_a_command_named_for_it(retro):
    described = "---\ndescription: Review an open PR, then commit and push the fixes\n---\nReview.\n"
    retro.commit({".claude/commands/inspect.md": described})
    sessions, request = retro.sessions(5), "commit, push and open a PR"
    in_each(sessions[:4], request)
    sessions[0].typed_skill("tools:help")
    assert retro.findings() == {}
    in_each(sessions[4:], request)
    retro.only("repeated-request/commit-pr").says("No line of the instructions asks for it", "when the work is ready")
    sessions[1].typed_skill("tools:commit-push-pr")
    retro.only("repeated-request/commit-pr").says(
        "There is `/tools:commit-push-pr` for this. It ran in 1 of these 5", "**Change:** Type"
    )


@pytest.mark.parametrize(("minutes", "is_found"), [(1, False), (20, True)])
def test_a_long_prompt_that_opens_a_new_try_at_once_is_one_request(retro, world, minutes, is_found):
    request = "Translate every changed page into German, French and Spanish, and keep product names. " * 2
    for number in range(3):
        say(world.session(f"s{number}", start=f"2026-11-02T10:{number * minutes:02}"), request)
    assert bool(retro.findings()) == is_found


def test_half_a_word_at_the_cut_of_a_long_prompt_is_no_request(retro):
    for number, session in enumerate(retro.sessions(4)):
        say(session, f"{'a ' * 122}{number} folder {'so it goes ' * 200}")
    assert retro.findings() == {}
