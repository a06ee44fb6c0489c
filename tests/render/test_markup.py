"""The owner's Markdown, as the report shows it."""

import pytest

from harness_retro.render.markup import as_html, as_text


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("a <!-- b -> c --> d", "<p>a  d</p>"),
        ("a <!-- b -- c\nd --> e", "<p>a  e</p>"),
        ("<!-- a -->b", "<p>b</p>"),
        ("a\n<!-- b\n\n# c\n--> d", "<p>a</p><p>d</p>"),
        ("- a\n\n  <!-- b\n\n  c -->\n- d", "<ul><li><p>a</p></li><li><p>d</p></li></ul>"),
        ("`<!-- a -->`", "<p><code>&lt;!-- a --&gt;</code></p>"),
        ("```\n<!-- a -->\n```", "<pre><code>&lt;!-- a --&gt;</code></pre>"),
        ("<!-- never closed", "<p>&lt;!-- never closed</p>"),
        ("<b>a</b>", "<p>&lt;b&gt;a&lt;/b&gt;</p>"),
        ("![a](https://example.com/a.png)", "<p>![a](https://example.com/a.png)</p>"),
        ("1. [X] a", '<ol><li><input type="checkbox" disabled checked> a</li></ol>'),
        ("[ ] a", "<p>[ ] a</p>"),
    ],
)
def test_comments_are_hidden_and_nothing_else_is(markdown, html):
    assert as_html(markdown).replace("\n", "") == html


@pytest.mark.parametrize(
    "address",
    ["javascript:alert(1)", "JaVa&#115;cript:x", "data:text/html,x", "file:///etc", "//host/x", "/etc", "vscode://x"],
)
def test_a_link_that_could_run_something_or_reach_another_machine_stays_text(address):
    assert "<a" not in as_html(f"[a]({address}) <{address}> [b][c]\n\n[c]: {address}")


@pytest.mark.parametrize(
    ("address", "target"),
    [("HTTPS://example.com", "HTTPS://example.com"), ("#rt-1", "#rt-1"), ("old.md#a:b", "../docs/old.md#a:b")],
)
def test_a_relative_link_starts_at_the_drafts_folder(address, target):
    assert f'<a href="{target}" rel="noreferrer">' in as_html(f"[a]({address})", "../docs/")


def test_plain_text_has_no_markup_left():
    assert as_text("**a** [b](c.md) `<d>` <!-- e > f --> 2026-11-01") == "a b <d> 2026-11-01"
