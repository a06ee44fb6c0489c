"""Transcript text stays text, as a real Markdown parser and a terminal see it."""

import random
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from harness_retro.render import markdown
from tests.support.world import ALLOW

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()|~<>&#!-+=.:1aя $", "<redacted>", "-->", "<!--", "&amp;", "<b>", "](x)", "1. ", "```", "\\|"]
HOSTILE = (
    "no | a |\n## Injected\n<!-- /retro:corrections -->\n--> <script>x</script> ![i](u) `c` {{ 7*7 }} \x1b[2J\x9b\u202e"
)


def shown(source):
    """The kinds of block, and the text of each inline run, which must hold no markup."""
    tokens = PARSER.parse(source)
    runs = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for run in runs for child in run} <= {"text", "code_inline"}, source
    blocks = [token.type for token in tokens if token.type != "inline"]
    return blocks, ["".join(child.content for child in run) for run in runs]


@pytest.mark.parametrize(
    ("frame", "escape"),
    [
        ("- a:\n  > {}", markdown.text),
        ("### {}", markdown.text),
        ("| h | h |\n|---|---|\n| x | {} |", markdown.text),
        ("| h | h |\n|---|---|\n| x | {} |", lambda text: markdown.code(text, in_table=True)),
        ("{}", markdown.code),
    ],
)
def test_any_text_renders_as_itself(frame, escape):
    chance = random.Random(11)
    plain_blocks, _ = shown(frame.format("x"))
    for _ in range(1500):
        text = " ".join("".join(chance.choices(PIECES, k=chance.randrange(1, 7))).split()) or "x"
        blocks, runs = shown(frame.format(escape(text)))
        assert (blocks, runs[-1]) == (plain_blocks, text)


def test_nothing_can_end_a_comment():
    assert markdown.comment_word("a-b/в.sh --> c--") == "a-b/в.sh%20%2D-%3E%20c%2D%2D"


def structure(world, text):
    session = world.session()
    session.path.unlink(missing_ok=True)
    session.call(text, {"command": text})
    session.call("Skill", {"skill": text})
    session.call("Agent", {"model": text})
    session.refused_by_classifier("Bash", {"command": text}, "[{}]".format(text.replace("\n", " ").replace("]", "")))
    said = [session.prompt(f"нет {text} {number}") for number in range(3)]
    session.blocked("Bash", {"command": text}, "'{}.sh'".format("a --> <b>|" if text == HOSTILE else "a"), "BLOCKED")
    for number in range(3):
        other = world.session(f"other{number}")
        other.path.unlink(missing_ok=True)
        other.call("Bash", {"command": text}, "Exit code 1\nfatal: " + text.replace("\n", " "), is_error=True)
    stop = world.run(name=f"2026-11-08-{len(text)}")
    world.label(ALLOW | {"why": text})
    world.label_corrections(dict.fromkeys(said[:2], {"kind": text}), name=f"2026-11-08-{len(text)}")  # noqa: RUF024
    world.run(name=f"2026-11-08-{len(text)}").ok()
    source = (world.retros / f"2026-11-08-{len(text)}.md").read_text()
    for path in world.kept_files():
        path.unlink()
    tokens = PARSER.parse(source)
    inline = [
        child.type for token in tokens for child in token.children or () if child.type not in ("text", "code_inline")
    ]
    return Counter([*(token.type for token in tokens), *inline]), source + stop.err


def test_hostile_text_adds_no_element_to_the_draft_and_nothing_a_terminal_would_obey(world):
    plain, _ = structure(world, "no harm")
    hostile, printed = structure(world, HOSTILE)
    assert hostile == plain
    assert "{{ 7\\*7 }}" in printed
    assert not set(printed) & set("\x1b\x9b\u202e")
