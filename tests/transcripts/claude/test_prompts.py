import pytest

IMAGE = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}


def text(content):
    return {"type": "text", "text": content}


def test_service_messages_are_no_prompts(world):
    session = world.session()
    session.call("Bash", {"command": "ls"})
    session.prompt("Caveat", isMeta=True)
    session.prompt("<command-name>/clear</command-name>")
    session.compaction()
    metrics = world.metrics()
    assert (metrics["prompts"], metrics["compactions"], metrics["skills"]) == (0, 1, {})


@pytest.mark.parametrize(
    ("content", "fields", "prompts"),
    [
        ("fix the build", {}, 1),
        ("fix the build", {"promptSource": "sdk", "origin": {"kind": "human"}}, 1),
        ([IMAGE], {}, 1),
        ([text("<ide_opened_file>a.py</ide_opened_file>"), text("fix it")], {}, 1),
        ("<system-reminder>\na\n</system-reminder>\n<ide_selection>b</ide_selection> fix it", {}, 1),
        ("<system_instruction>a</system_instruction><system-instruction>b</system-instruction>go", {}, 1),
        ("<system-reminder>alone</system-reminder>", {}, 0),
        ("<system-reminder>never closed", {}, 0),
        ("<task-notification>done</task-notification> Read the output.", {}, 0),
        ("  <bash-input>ls</bash-input>", {}, 0),
        ("Implement the following plan:\n1.", {}, 0),
        ("Another Claude session sent a message: hi", {}, 0),
        ("go on", {"origin": {"kind": "auto-continuation"}}, 0),
        ([{"type": "tool_result", "tool_use_id": "x", "content": "ok"}, text("typed beside a result")], {}, 0),
        ("", {}, 0),
    ],
)
def test_what_is_a_prompt(world, content, fields, prompts):
    world.session().prompt(content, **fields)
    assert world.metrics()["prompts"] == prompts


def test_a_prompt_queued_in_the_middle_of_a_turn_counts(world):
    session = world.session()
    for mode, prompt in (("prompt", "also this"), ("prompt", [IMAGE]), ("task-notification", "done")):
        session.record("attachment", attachment={"type": "queued_command", "commandMode": mode, "prompt": prompt})
    session.record("queue-operation", operation="enqueue", content="also this")
    assert world.metrics()["prompts"] == 2


def test_both_interruption_texts_count_as_interruptions_and_not_as_prompts(world):
    session = world.session()
    session.interruption()
    session.interruption("[Request interrupted by user for tool use]")
    metrics = world.metrics()
    assert (metrics["interruptions"], metrics["prompts"]) == (2, 0)


def test_a_prompt_that_opens_with_a_paste_counts_and_the_paste_is_not_the_owners_words(world):
    session, paste = world.session(), '<pasted_content id="7c1a">{}</pasted_content id="7c1a">'
    session.prompt("go")
    session.prompt(paste.format("That is still broken, why did you do it?"))
    session.prompt(f"<ide_selection>x</ide_selection>{paste.format('a log')} that is still broken")
    session.prompt("<task-notification><pasted_content id=1>x</pasted_content></task-notification>")
    assert world.metrics()["prompts"] == 3
    assert [it["text"][-20:] for it in world.candidates()] == ["that is still broken"]
