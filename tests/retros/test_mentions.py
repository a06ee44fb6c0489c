"""Which `RT-n` in an earlier draft the numbering goes on from."""

import pytest

from harness_retro.retros.document import parse
from harness_retro.retros.mentions import highest_number, mentions_in
from tests.support.world import write


def highest(text):
    mentions = mentions_in(parse(text))
    mentions.sure.add(3)
    return highest_number(mentions)


@pytest.mark.parametrize("number", [40, 88123])
@pytest.mark.parametrize(
    "text",
    [
        "See https://jira.example.com/browse/{}.",
        "See <https://example.com/{}> and www.example.com#{}",
        "[the ticket](https://example.com/a_(b)/x#{} 'title')",
        "[the ticket]({})",
        "[https://example.com/{0}](https://example.com/{0})",
        "[ticket]: {}",
        '<a href="{}">the ticket</a>',
        "example.com/issues?selected={}&x=1",
        "jira/browse/{}",
        "On the branch feature/{}",
        "On the branch {}-fix-login",
        "In {}/notes.md, /{}, ../{} and {}.md",
        "In C:\\work\\{}",
        "Run `git switch {}` or ``echo `x` {}``",
        "```\n### {} Quoted\n```",
        "<!-- retro:numbers -->\n{}\n<!-- /retro:numbers -->",
        "### RT-2 You keep asking: “fix {}” <!-- key: repeated-request/{} -->",
        "- [ ] RT-2 Сделать «почини {}» командой",
    ],
)
def test_an_address_a_name_or_code_is_not_a_finding(text, number):
    assert highest(text.replace("{0}", "{}").replace("{}", f"RT-{number}")) == 3


@pytest.mark.parametrize("text", ["[{}](https://jira.example.com/browse/{})", "Fixed by `{}`."])
def test_what_may_be_a_trackers_ticket_counts_only_near_our_own_numbers(text):
    assert [highest(text.replace("{}", f"RT-{number}")) for number in (40, 88123)] == [40, 3]


@pytest.mark.parametrize(
    "text",
    [
        "As {} says.",
        "| a |{}| b |",
        "(**{}**), “{}”",
        "RT-1/{}, RT-2–{}",
        "{}/RT-1",
        "Из {}-го",
        "[{}](2026-10-10.md#findings)",
        "[as {} says](https://example.com/x)",
        "[a](https://example.com/x),{}",
        "https://example.com/x {}",
        "`a` {} `b`",
        "### [{}](https://example.com/{}) Title",
        "- [ ] `{}` Do",
        "<!-- {} is reserved -->",
        "1 < {} > 2",
    ],
)
def test_a_number_in_the_text_counts_however_high(text):
    assert highest(text.replace("{}", "RT-5000")) == 5000


def test_a_url_in_an_earlier_retro_does_not_move_the_next_number(world):
    write(world.retros / "2026-10-10.md", "### RT-4 Slow\nSee https://jira.example.com/browse/RT-88123 and RT-6.\n")
    for number in range(3):
        world.session(f"s{number}").prompt("reread CLAUDE.md")
    world.run().ok()
    assert world.kept()["findings"] == [{"id": "RT-7", "key": "rereads"}]
