import pytest

SPECIFIED = "нет|не так|почему|зачем|опять|снова|я же|стоп|подожди|не надо|сначала|верни|откати|сделай сам"


def test_a_question_after_an_action_of_the_agent_is_a_candidate(world):
    session = world.session()
    session.reply("Перехожу в worktree.")
    session.call("EnterWorktree", {})
    prompt = session.prompt("почему мне нужно это каждый раз подтверждать?")
    [candidate] = world.candidates()
    assert 0 < candidate.pop("process") < 1
    assert candidate == {
        "id": prompt,
        "session": "s1",
        "at": "2026-11-02T10:01:00.000Z",
        "kind": "prompt",
        "text": "почему мне нужно это каждый раз подтверждать?",
        "last_action": "EnterWorktree",
        "last_reply": "Перехожу в worktree.",
        "score": 2,
        "signals": ["word:почему"],
        "next_prompt": None,
        "prompt_id": None,
    }


def test_the_last_action_is_the_tool_with_its_command_or_path(world):
    session = world.session(start="2026-10-31T10:00")
    session.call("Bash", {"command": "git branch -m feat/x"})
    session.turn({"type": "tool_use", "id": "t", "name": "Grep", "input": {}}, isSidechain=True)
    session.jump_to("2026-11-01T10:00")
    session.prompt("зачем?")
    session.call("Edit", {"file_path": "/p/repo/a.py", "old_string": "x"})
    session.prompt("верни")
    actions = [candidate["last_action"] for candidate in world.candidates()]
    assert actions == ["Bash: git branch -m feat/x", "Edit: /p/repo/a.py"]


def test_the_text_is_cut_to_300_characters_and_the_reply_to_its_last_200(world):
    session = world.session()
    session.reply("a" * 500 + "b" * 200)
    session.prompt("я" * 1000 + " стоп")
    [candidate] = world.candidates()
    assert (candidate["text"], candidate["last_reply"]) == ("я" * 299 + "…", "b" * 200)


def test_every_word_of_the_specification_makes_a_candidate_in_any_case(world):
    session = world.session()
    for word in SPECIFIED.split("|"):
        session.prompt(f"Ну, {word.upper().replace(' ', '  ')}!")
    assert [c["signals"][0] for c in world.candidates()] == [f"word:{word}" for word in SPECIFIED.split("|")]


@pytest.mark.parametrize(
    ("prompt", "candidates"),
    [("интернет и монеты", 0), ("не такой уж большой", 0), ("note the nodes", 0), ("Don’t push", 1), ("ВСЕ сломал", 1)],
)
def test_words_match_whole_with_yo_equal_to_ye(world, prompt, candidates):
    world.settings("corrections: {words: {own: [всё сломал]}}")
    world.session().prompt(prompt)
    assert world.metrics()["corrections"]["candidates"] == len(world.candidates()) == candidates


def test_a_denial_and_the_interruption_after_it_are_one_candidate_with_the_owners_feedback(world):
    session = world.session()
    note = "\n\nNote: The user's next message may contain a correction or preference."
    session.denied("Bash", {"command": "npm i"}, feedback=f"use pnpm{note}")
    session.denied("Bash", {"command": "git push"})
    session.prompt("just commit")
    session.reply("Committing.")
    session.interruption()
    found = [(c["kind"], c["text"], c["last_action"], c["next_prompt"]) for c in world.candidates()]
    assert found == [
        ("denial", "use pnpm", "Bash: npm i", None),
        ("denial", "", "Bash: git push", "just commit"),
        ("interruption", "[Request interrupted by user]", "Bash: git push", None),
    ]
    assert (world.metrics()["owner_denials"], world.metrics()["interruptions"]) == (2, 2)


def test_a_sibling_call_of_the_same_turn_does_not_part_a_denial_from_its_interruption(world):
    session = world.session()
    for call, result in (("a", "The user doesn't want to proceed with this tool use."), ("b", "Sibling errored")):
        session.turn({"type": "tool_use", "id": call, "name": "Bash", "input": {}}, turn="one")
        session.prompt([{"type": "tool_result", "tool_use_id": call, "is_error": True, "content": result}])
    session.interruption("[Request interrupted by user for tool use]")
    assert [candidate["kind"] for candidate in world.candidates()] == ["denial"]


def signals_of(world):
    world.settings("corrections: {threshold: 0}")
    return world.candidates()[-1]["signals"]


@pytest.mark.parametrize(
    ("signal", "english", "russian"),
    [
        ("rejects", "That's not what I asked for", "это неправильно"),
        ("blames", "you skipped the migration", "ты забыл миграцию"),
        ("still-wrong", "it still fails on CI", "всё ещё падает на CI"),
        ("cites-instruction", "CLAUDE.md says to use pnpm", "по инструкции нужен pnpm"),
        ("undoes", "put it back please", "отмени последнюю правку"),
        ("asks-why", "why did you remove it", "с чего ты это взял"),
    ],
)
def test_the_wording_makes_a_candidate_in_both_languages(world, signal, english, russian):
    session = world.session()
    for prompt in (english, russian):
        session.reply("Here it is.")
        session.prompt(prompt)
    assert [signal in candidate["signals"] for candidate in world.candidates()] == [True, True]


REQUEST = "add the retry logic to the upload client"


@pytest.mark.parametrize(
    ("signal", "before", "after"),
    [
        ("after-a-stop", lambda it: it.interruption(), None),
        ("after-a-claim", lambda it: it.reply("Fixed, and all tests pass."), None),
        ("repeats-a-request", lambda it: (it.prompt(REQUEST), it.reply("Hm.")), None),
        ("agent-concedes", None, lambda it: it.reply("You're right, I will change it.")),
        ("agent-undoes", None, lambda it: it.call("Bash", {"command": "git restore client.py"})),
    ],
)
def test_what_happened_around_a_prompt_is_a_signal(world, signal, before, after):
    for name, happens in (("a", False), ("b", True)):
        session = world.session(name, start=f"2026-11-0{2 + happens}T10:00")
        session.reply("Hello.")
        if happens and before:
            before(session)
        session.prompt(f"{REQUEST} instead")
        if happens and after:
            after(session)
        assert (signal in signals_of(world)) == happens


@pytest.mark.parametrize(
    "paste",
    ["```\nyou broke it, revert\n```", "Error: still not working, wrong\n    at undo (a.js:1)", "`that's wrong`"],
)
def test_pasted_logs_and_code_make_no_candidate(world, paste):
    session = world.session()
    session.reply("Hello.")
    session.prompt(f"here is the output\n{paste}")
    assert world.candidates() == []
