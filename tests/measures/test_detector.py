import re

import pytest

# The signals alone pass the first over and list the second. The answers are part of what the model reads.
UNMARKED = ("the button is on the left now, it was on the right", "I see the problem. The last change moved it.")
HARMLESS = ("fix the remaining issues and open a PR", "Now let me create the PR.")
OF_PROCESS = ("don't commit without asking me, we never push to main", "Understood. I won't commit without asking.")
OF_RESULT = ("the page still doesn't work, same error", "The issue is that the file is missing.")


def talk(world, *exchanges):
    """Gives the prompts' ids."""
    session, ids = world.session(), []
    session.reply("Here it is.")
    for prompt, answer in exchanges:
        ids.append(session.prompt(prompt))
        session.reply(answer)
    return ids


def listed(world):
    return [candidate["id"] for candidate in world.candidates()]


def test_the_model_adds_what_the_signals_miss_and_drops_what_they_mistake(world):
    unmarked, harmless = talk(world, UNMARKED, HARMLESS)
    assert [(it["id"], it["signals"][-1]) for it in world.candidates()] == [(unmarked, "learned")]
    assert world.metrics()["corrections"]["candidates"] == 1
    world.settings("detector: {learned_percent: 0}")
    assert listed(world) == [harmless]


@pytest.mark.parametrize(
    ("setting", "kept"),
    [
        ("threshold: 30", []),
        ("threshold: 0", [0, 1]),
        ("weights: {finds-fault: 20}", [0, 1]),
        ("weights: {finds-fault: 100000}", [0, 1]),
        ("words: {own: [remaining]}", [0, 1]),
        ("phrases: {proposes: [the button]}, against: {proposes: 20}", []),
    ],
)
def test_the_released_settings_move_the_models_decision(world, setting, kept):
    ids = talk(world, UNMARKED, HARMLESS)
    world.settings(f"corrections: {{{setting}}}")
    assert listed(world) == [ids[number] for number in kept]


def test_one_strong_phrase_is_enough_whatever_the_agent_answers(world):
    world.settings("corrections: {phrases: {undoes: [unmake]}}")
    assert talk(world, ("unmake the commit", HARMLESS[1])) == listed(world)


def test_russian_is_scored_by_the_signals_alone(world):
    talk(
        world,
        ("ты забыл commit and push", HARMLESS[1]),
        (f"кнопка: {UNMARKED[0]}", UNMARKED[1]),
        ("сначала кофе", "Да"),
    )
    with_model = world.candidates()
    assert [(it["text"], it["score"]) for it in with_model] == [("ты забыл commit and push", 5), ("сначала кофе", 2)]
    assert with_model[0]["process"] > with_model[1]["process"] > 0
    world.settings("detector: {learned_percent: 0}")
    assert world.candidates() == with_model


def test_a_correction_of_process_is_shown_before_a_surer_one_of_the_result(world):
    result, process = talk(world, OF_RESULT, OF_PROCESS)
    first, second = world.candidates()
    assert (first["id"], second["id"]) == (result, process)
    assert first["score"] > second["score"]
    assert 0 < first["process"] < second["process"] < 1
    world.run().ok()
    printed = world.cli("metrics", world.project, "--since", "2026-11-01", "--corrections", "--markdown").ok().out
    for text in (world.draft.read_text(), printed):
        assert re.findall(r"<!-- id: (\S+)", text) == [process, result]
    page = (world.work / "report.html").read_text()
    assert page.index(process) < page.index(result)


STOPS = {
    "interruption": lambda session: session.interruption(),
    "denial": lambda session: session.denied("Bash", {"command": "git push"}),
}


@pytest.mark.parametrize("kind", STOPS)
@pytest.mark.parametrize("words", ["no, you broke it", "нет, верни", "continue"])
def test_a_stop_and_the_prompt_after_it_are_one_candidate(world, kind, words):
    session = world.session()
    session.reply("Pushing.")
    STOPS[kind](session)
    prompt = session.prompt(words)
    [candidate] = world.candidates()
    assert (candidate["kind"], candidate["next_prompt"], candidate["prompt_id"]) == (kind, words, prompt)
    assert kind in candidate["signals"]
    assert candidate["signals"][0].startswith("word:") == ("нет" in words)
    assert world.metrics()["corrections"]["candidates"] == 1


def test_a_stop_is_ranked_by_the_words_that_follow_it(world):
    session = world.session()
    for prompt, answer in (("continue", "Going on."), OF_PROCESS):
        session.call("Bash", {"command": "git push"})
        session.interruption()
        session.prompt(prompt)
        session.reply(answer)
    idle, telling = world.candidates()
    assert telling["process"] > 3 * idle["process"]


@pytest.mark.parametrize("kind", STOPS)
@pytest.mark.parametrize("go_on", [lambda it: it.reply("Done."), lambda it: it.call("Bash", {"command": "ls"})])
def test_they_are_two_if_the_agent_went_on_in_between(world, kind, go_on):
    session = world.session()
    STOPS[kind](session)
    go_on(session)
    session.prompt("no, you broke it")
    assert [(it["kind"], it["prompt_id"]) for it in world.candidates()] == [(kind, None), ("prompt", None)]


def test_a_prompt_of_another_session_joins_no_stop(world):
    world.session("a").interruption()
    world.session("b", start="2026-11-02T11:00").prompt("нет")
    assert [(it["kind"], it["prompt_id"]) for it in world.candidates()] == [("interruption", None), ("prompt", None)]


def test_clear_context_and_implement_is_no_correction(world):
    world.session("planning").denied("ExitPlanMode", {"plan": "Add a cart."})
    working = world.session("working", start="2026-11-02T10:01")
    working.prompt("Implement the following plan:\n\nAdd a cart.")
    working.reply("Adding it.")
    assert (world.candidates(), world.metrics()["corrections"]["candidates"]) == ([], 0)


@pytest.mark.parametrize(
    ("feedback", "then"),
    [
        ("too long", lambda it: None),
        ("", lambda it: it.prompt("leave the database alone")),
        ("", lambda it: it.reply("What should I change?")),
    ],
)
def test_a_plan_that_was_really_rejected_is_a_candidate(world, feedback, then):
    session = world.session()
    session.denied("ExitPlanMode", {"plan": "Add a cart."}, feedback)
    then(session)
    assert [candidate["kind"] for candidate in world.candidates()] == ["denial"]
