"""Gives long runs of one thing to code that meets people's text. test_hostile_text.py runs it under a cap."""

import re
import sys
from pathlib import Path

from harness_retro.core import limits
from harness_retro.measures.catalogue import CATALOGUE
from harness_retro.render import markdown
from harness_retro.render.markup import as_html
from harness_retro.repos.members import listed_repositories
from harness_retro.retros import outline
from harness_retro.retros.document import parse
from harness_retro.retros.earlier import read_earlier
from harness_retro.retros.history import ProjectRetros
from harness_retro.retros.mentions import highest_number, mentions_in
from harness_retro.retros.merge import merge


def long(unit, size=10 * limits.MEGABYTE):
    return unit * (size // len(unit))


def draft_lines():
    starts_and_units = [
        *(("", unit) for unit in (" ", "`", "|", "<!--", "_")),
        ("<!--", " "),
        ("<!-- retro-draft schema=1 ", "a"),
        ("### RT-2 ", "<!--key:"),
        ("### RT-2 <!-- key:", " "),
        ("Watch:", "*"),
    ]
    for start, unit in starts_and_units:
        document = parse(f"### RT-1 x\n{start}{long(unit)}x`-->\n- [ ] RT-1 y")
        assert (outline.findings(document)[0].id, outline.backlog(document)[0].text) == ("RT-1", "RT-1 y")
        assert set(document.stamp() or ()) <= {"schema", f"{long('a')}x`"}


def draft_parts():
    numbers = range(1, 15_001)
    findings = "".join(
        f"### RT-{n} x <!-- key: {n} -->\n<!-- retro:RT-{n} -->\n<!-- /retro:RT-{n} -->\n" for n in numbers
    )
    items = "".join(f"## Backlog\n- [ ] RT-{n} y\n" for n in numbers)
    Path("2026-10-11.md").write_text(findings + items)
    carried = read_earlier(ProjectRetros([Path("2026-10-11.md")])).open_items
    existing = parse(merge(None, parse(findings), "en", "").text + "## Backlog\n")
    others = findings.replace("RT-", "RT-9").replace("key: ", "key: other-")
    merged = merge(existing, parse("\n".join([others, "## Backlog", *carried])), "en", "")
    assert len(outline.findings(parse(merged.text))) > len(carried) == len(numbers)

    shifted = re.sub(r"### RT-(\d+)", lambda heading: f"### RT-{int(heading[1]) + 1}", findings)
    assert [item.id for item in outline.backlog(parse(shifted + items))] == [f"RT-{n + 1}" for n in numbers]
    for unit in ("[a](", "`` `", "a/", "<a ", "“", "RT-1/", " "):
        assert highest_number(mentions_in(parse(f"# RT-2 {long(unit)}\n- [{long(unit)}"))) == 2

    stairs = "".join(f"{' ' * depth}- [x] RT-1\n" for depth in range(3000))
    assert len(outline.backlog(parse(stairs + "\n" * 90_000))) == 3000


def rendering():
    for unit in (" ", "#", "<!--", "&aaaaaaaaaaaaaaa|`"):
        text = f"x {long(unit)}x"
        assert markdown.text(text).endswith("x")
        assert markdown.code(text, in_table=True).rstrip("` ").endswith("x")
    for unit in ("<!--", "<!--\n", "<!--\n\n", "<!-- -->"):
        assert as_html(f"{long(unit, limits.MEGABYTE // 4)}\n\nx").endswith("<p>x</p>\n")
    assert markdown.comment_word(long("a")) == long("a")
    assert CATALOGUE.find(f"metrics.by_{long('a')}") is None


def table():
    Path("api/.git").mkdir(parents=True)
    rows, size = "| Repository |\n| - |\n| api |\n", limits.SMALL_FILE - 100
    for text in [*(f"| {long(unit, size)}x |" for unit in " `|[-"), long("<!--", size), long("\n> # a\nb", size // 10)]:
        Path("CLAUDE.md").write_text(f"{rows}{text}\n")
        assert listed_repositories(Path.cwd(), is_a_repository=True)[0] == Path.cwd() / "api"


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    print("done")
