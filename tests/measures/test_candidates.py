import pytest

SPECIFIED = "нет|не так|почему|зачем|опять|снова|я же|стоп|подожди|не надо|сначала|верни|откати|сделай сам"


def test_a_question_after_an_action_of_the_agent_is_a_candidate(world):
    session = world.session()
    session.reply("Перехожу в worktree.")
    session.call("EnterWorktree", {})
    prompt = session.prompt("почему мне нужно это каждый раз подтверждать?")
    assert world.candidates() == [
        {
            "id": prompt,
            "session": "s1",
            "at": "2026-11-02T10:01:00.000Z",
            "kind": "prompt",
            "text": "почему мне нужно это каждый раз подтверждать?",
            "last_action": "EnterWorktree",
            "last_reply": "Перехожу в worktree.",
            "signals": ["word:почему"],
            "next_prompt": None,
        }
    ]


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
    assert [c["signals"] for c in world.candidates()] == [[f"word:{word}"] for word in SPECIFIED.split("|")]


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
