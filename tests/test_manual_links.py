"""Every relative link in the README and the manual leads to a file, and to a heading if it names one."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.world import CHECKOUT, write

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


@cache
def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and a dash for each space."""
    parts = tokens(page)
    headings = [parts[place + 1] for place, it in enumerate(parts) if it.type == "heading_open"]
    titles = ["".join(part.content for part in it.children) for it in headings]
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in titles}


def leads_somewhere(page, link):
    address = urlsplit(unquote(link))
    if address.scheme:
        return True
    target = page.parent / address.path if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target))


def broken_links(page):
    inline = [part for it in tokens(page) for part in it.children or []]
    links = [it.attrGet("href") or it.attrGet("src") for it in inline if it.type in ("link_open", "image")]
    return [link for link in links if not leads_somewhere(page, link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed_also_in_a_table(tmp_path):
    write(tmp_path / "b.md", "# The `try` command, again\n\n```sh\n# A comment\n```\n")
    write(
        tmp_path / "a.md",
        "# Top\n\n[a](#top) [b](b.md#the-try-command-again) [c](https://example.com/x) `[d](code.md)`\n"
        "[e](#bottom) ![f](gone.png)\n\n| x |\n| - |\n| [g](b.md#a-comment) |\n",
    )
    assert broken_links(tmp_path / "a.md") == ["#bottom", "gone.png", "b.md#a-comment"]
