"""What the report says of a finding: in words, with its patch, the steps around its examples and the owner's edits."""

import re
import string

import pytest

from tests.support.layout import open_everything
from tests.support.world import CHECKOUT, append, edit, everything_stored, fake_secret, write

BAD_OPTION = "Exit code 1\nunknown flag: --stat"
UUID = r"[0-9a-f]{8}-[0-9a-f]{4}-"


@pytest.fixture
def sessions(retro):
    retro.commit({"CLAUDE.md": "# Rules\n"})
    sessions = retro.sessions(3)
    for number, session in enumerate(sessions):
        session.prompt(("look at the cart", "what about taxes?", "review pull request 2")[number])
        for file in ("a.py", "b.py", "c.py"):
            session.call("Read", {"file_path": f"/p/repo/{file}"})
        session.call("Bash", {"command": "gh pr diff 7 --stat"}, BAD_OPTION, is_error=True)
        session.call("Bash", {"command": "gh pr diff 7 --name-only"})
        session.denied("Bash", {"command": f"touch{number}"})
    return sessions


def lines_of(part):
    return [line for line in part.inner_text().splitlines() if line.strip()]


def test_an_example_has_the_steps_around_it_and_a_command_that_shows_the_rest(world, sessions, opened):
    page = opened().page
    open_everything(page)
    *steps, command = lines_of(page.locator("#rt-1 .example").first)
    assert steps == [
        "Earlier you asked: review pull request 2",
        "The agent called: Read: b.py",
        "The agent called: Read: c.py",
        "2026-11-04 10:03, Bash: gh pr diff 7 --stat",
        "unknown flag: --stat",
        "The agent called: Bash: gh pr diff 7 --name-only",
        "You denied: Bash: touch2",
    ]
    assert "gh pr diff 7 --stat" in world.cli(*command.split("harness-retro ")[1].split()).ok().out


def test_a_prompt_has_the_end_of_what_it_answers_and_the_start_of_the_answer(retro, opened):
    for session in retro.sessions(3):
        session.reply("Much was done. " * 50 + "Shall I stop here?")
        session.prompt("you forgot the changelog")
        session.reply("Adding it now. " + "And more. " * 50)
    page = opened().page
    open_everything(page)
    said, _, quote, answered, _ = lines_of(page.locator(".example").first)[-5:]
    assert re.fullmatch(r"The agent said: ….*Shall I stop here\?", said)
    assert quote == "you forgot the changelog"
    assert re.fullmatch(r"The agent said: Adding it now\. .*…", answered)


@pytest.mark.parametrize("beside", [False, True])
def test_a_subagents_call_has_the_steps_of_that_subagent(world, retro, opened, beside):
    for number, session in enumerate(retro.sessions(3)):
        helper = session.subagent(f"a{number}")
        if beside:
            helper.path = session.path.with_name(helper.path.name)
        helper.call("Grep", {"pattern": "its-own-step"})
        helper.call("Bash", {"command": "gh pr diff 7 --stat"}, BAD_OPTION, is_error=True)
    page = opened().page
    open_everything(page)
    assert lines_of(page.locator(".example").first)[0] == "The agent called: Grep: its-own-step"


def test_a_slow_hooks_run_has_the_steps_before_it(retro, opened):
    for session in retro.sessions(3):
        session.call("Edit", {"file_path": "/p/repo/a.py"})
        session.waited_for_stop_hook("build.sh", 60_000)
    page = opened().page
    open_everything(page)
    assert "The agent called: Edit: a.py" in lines_of(page.locator(".example").first)


def test_a_secret_pattern_that_the_store_has_not_taken_up_still_hides_the_steps(world, sessions):
    secret = "corp" + fake_secret(5, string.ascii_lowercase)
    for session in sessions:
        session.call("Read", {"file_path": f"/p/repo/{secret}.py"})
        session.call("Bash", {"command": "gh pr diff 8 --stat"}, BAD_OPTION, is_error=True)
    world.run().ok()
    assert secret in (world.work / "report.html").read_text()
    # It matches a tool's name too, so it is held back from the store.
    world.settings("secrets: {patterns: ['corp[a-z]+|Read']}")
    world.run().ok()
    assert secret in everything_stored(world)
    assert secret not in (world.work / "report.html").read_text()


@pytest.mark.parametrize(
    ("lang", "watch"),
    [
        ("en", "The next retro watches: how often this happens. Lower is better."),
        ("ru", "Следующее ретро проверит: как часто это случается. Чем меньше, тем лучше."),
    ],
)
def test_it_is_in_words_of_the_pages_language(sessions, opened, lang, watch):
    sessions[0].prompt("why did you do that?")
    page = opened("--lang", lang).page
    open_everything(page)
    assert lines_of(page.locator("#rt-1"))[-1] == watch
    assert not re.search(rf"Watch:|metrics\.|asks-why|word:|{UUID}", page.locator("main").inner_text())
    assert ("asks why" if lang == "en" else "спрашивает почему") in page.locator("#listed").inner_text()


def test_the_patch_is_on_the_first_screen_and_marked_once_it_is_applied(world, sessions, opened):
    page = opened().page
    assert page.locator("#rt-1 summary .command").inner_text() == "harness-retro apply RT-1"
    assert page.locator("#rt-1 .tag").all_inner_texts() == ["cost: 3 failed calls", "patch"]
    open_everything(page)
    assert page.locator("#rt-1 pre .file").all_inner_texts() == ["--- a/CLAUDE.md\n", "+++ b/CLAUDE.md\n"]
    assert "`gh pr diff --stat` does not work here" in page.locator("#rt-1 pre .added").last.inner_text()
    world.cli("apply", "RT-1").ok()
    page = opened().page
    assert page.locator("#rt-1 .patch").inner_text() == "mended"
    assert page.locator("#rt-1 :is(pre, summary .command)").count() == 0


def test_the_owners_links_boxes_and_comments(world, sessions, opened):
    world.run().ok()
    notes = (
        "See [the issue][7], [our rules](../../CLAUDE.md) and [this](javascript:alert(1)). "
        "<!-- a -> b -->\n\n- [x] asked\n- [~] answered\n\n<!-- one\n\ntwo > three -->\nThe end."
    )
    edit(world.draft, "<!-- /retro:RT-1 -->", f"<!-- /retro:RT-1 -->\n\n{notes}")
    append(world.draft, "\n[7]: https://example.com/7\n")
    edit(world.draft, "` down\n", "` down, since we pay for each\n")
    tab = opened()
    open_everything(tab.page)
    card = tab.page.locator("#rt-1")
    assert card.locator("a").evaluate_all("all => all.map(it => it.href)") == [
        "https://example.com/7",
        (world.harness / "CLAUDE.md").as_uri(),
    ]
    assert [box.is_checked() for box in card.locator("input:disabled").all()] == [True, False]
    assert [line.strip() for line in lines_of(card)[-5:-1]] == [
        "See the issue, our rules and [this](javascript:alert(1)).",
        *("asked", "answered", "The end."),
    ]
    assert "since we pay for each" in lines_of(card)
    assert card.locator(".example").count() == 3
    assert (tab.errors, len(tab.requests)) == ([], 1)


def test_text_that_the_owner_took_over_and_a_finding_of_their_own(world, sessions, opened):
    world.run().ok()
    text = re.sub(r"(?s)<!-- retro:RT-1 -->.*<!-- /retro:RT-1 -->", "It is only gh.", world.draft.read_text())
    world.draft.write_text(text)
    append(world.draft, "\n### RT-9 Too few skills\nWatch: `metrics.subagents.total` up\n")
    page = opened().page
    open_everything(page)
    assert lines_of(page.locator("#rt-1"))[-2] == "It is only gh."
    assert page.locator("#rt-1 .example").count() == 0
    assert lines_of(page.locator("#rt-9"))[-1] == "The next retro watches: Subagent launches. Higher is better."


def test_an_example_that_is_a_whole_session_says_what_that_was_about(retro, opened):
    retro.commit({"CLAUDE.md": "# Rules\n" + "Keep the code plain.\n" * 2500})
    retro.sessions(3)
    page = opened().page
    assert page.locator("#rt-1 .fix").inner_text().endswith("See: CLAUDE.md")
    open_everything(page)
    assert lines_of(page.locator("#rt-1 .example").first)[-2] == "The session began with: hello"


def test_a_denied_call_is_shown_as_denied_with_the_owners_reason(retro, opened):
    for number, session in enumerate(retro.sessions(3)):
        session.denied("Bash", {"command": ("git reset --hard", "ls", "pwd")[number]}, "you forgot the changelog")
    page = opened().page
    open_everything(page)
    examples = [lines_of(it) for it in page.locator(".example").all()]
    [of_the_call] = [it for it in examples if it[-3].endswith("Bash: git reset --hard") and "denied it" in it[-2]]
    assert of_the_call[-2] == "You denied it: you forgot the changelog"
    assert [it[-4] for it in examples if it[-2] == "you forgot the changelog"] == [
        f"You denied: Bash: {command}" for command in ("pwd", "ls", "git reset --hard")
    ]


def test_an_own_template_that_rewords_the_evidence_leaves_the_report_whole(world, sessions, opened):
    built_in = (CHECKOUT / "steps/harness_retro/render/template.md").read_text()
    own = built_in.replace("finding.evidence", "finding.evidence | replace('Change', 'Fix')")
    write(world.harness / ".claude/skills/harness-retro/template.md", own)
    assert opened().page.locator("#rt-1 .example").count() == 3
