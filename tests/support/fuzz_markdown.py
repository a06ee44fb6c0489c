"""A seeded fuzzer over the draft and the workspace table.

A long run: python -m tests.support.fuzz_markdown draft 0 100000
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness_retro.core.errors import BadInputError
from harness_retro.repos.members import listed_repositories
from harness_retro.retros import outline
from harness_retro.retros.document import parse, read_document
from harness_retro.retros.earlier import read_earlier
from harness_retro.retros.history import ProjectRetros
from harness_retro.retros.merge import deleted_findings, merge

NOISE = [*"\n\n\r\t\0\x0b\x85\u2028\ufeff\xa0 #*_`~|\\/[]()<>!:-=.%&²٣İя😀", "<!--", "-->", "```", "    ", "9" * 5000]
DRAFT_LINES = [
    *("", "words", "---", "```", "~~~", "  ```", "````", "# Top", "## Backlog", "## Findings", "#### Deep", "#"),
    *("### RT-1 Again", "### rt-9 Mine <!-- key: a/b -->", "  ### RT-٣", "Watch: `metrics.prompts` down", "Watch:"),
    *("- [ ] RT-2 open", "- [x] RT-1 done", "  - [ ] nested", "1. [X] own", "- [ ] own", "  more", "> quote"),
    *("<!-- retro:numbers -->", "<!-- /retro:numbers -->", "  <!-- retro:RT-2 -->", "  <!-- /retro:RT-2 -->"),
    *("<!-- retro:mine -->\nx\n<!-- /retro:mine -->", "<!-- retro-draft schema=1 delivered=RT-2,, -->"),
    *("```\n<!-- retro-draft schema=1 lang=ru -->\n```", "<!-- retro-draft looks odd -->"),
]
TABLE = "# Workspace\n\n| Repository | What |\n| --- | --- |\n| `api` | server |\n| [web](libs/web) | client |\n"
TABLE_LINES = [
    *("", "|", "||", "|-|", "-|-", "| Repo |", "| :-: | - | - |", "| lost | x |", "| `` | |", "> | a |", "- | a |"),
    *("| ~ |", "| ~nobody/x |", "| ../.. |", "| / |", "| C:\\x |", "| [a](%00) |", "| [a](~%00) |", "| [a]() |"),
    *("| [a](%ff) |", "| [a][b] |", "[b]: api", "| ![a](b) |", "| <br> |", "| &#0; |", "| a\\|b |", "```", "<div>"),
    *("| https://me:pw@host/o/api.git?t=1 |", "| <https://me:pw@host> |"),
]


def mutated(text, extra_lines, chance):
    for _ in range(chance.choice([1, 1, 2, 3, 5, 12])):
        lines = text.split("\n")
        line, other, at = chance.randrange(len(lines)), chance.choice(lines), chance.randint(0, len(text))
        text = chance.choice(
            [
                *["\n".join([*lines[:line], chance.choice(extra_lines), *lines[line:]])] * 4,
                "\n".join([*lines[:line], other, *lines[line:]]),
                "\n".join(lines[:line] + lines[line + chance.choice([1, 1, 4]) :]),
                "\n".join([*lines[:line], chance.choice([str.upper, "  {} ".format])(lines[line]), *lines[line + 1 :]]),
                text[:at] + chance.choice(NOISE) + text[at:],
                text[:at] + text[at + chance.choice([1, 1, 5, 5000]) :],
            ]
        )
    return text


def rendering(findings, carried=()):
    def block(name):
        return f"<!-- retro:{name} -->\n{name} of {findings}\n<!-- /retro:{name} -->\n"

    ids = [f"RT-{number}" for number in range(1, findings + 1)]
    parts = [
        f"# Retro\n\n{block('header')}\n## Numbers\n\n{block('numbers')}\n## Findings\n\n{block('findings')}",
        *(f"### {name} Title <!-- key: k/{name} -->\nWatch: `metrics.turns` down\n\n{block(name)}" for name in ids),
        f"## Backlog\n\n{block('backlog')}",
        *carried,
        *(f"- [ ] {name} Do it" for name in ids),
        "\n## Decisions\n",
    ]
    return parse("\n".join(parts))


def own_lines(document):
    stamps = {document.lines[number] for number in document.stamps}
    return [line.rstrip() for line in document.outside_blocks() if line.strip() and line not in stamps]


def check_draft(chance, folder):
    """Whether the draft was accepted. If so, every line of the owner's is kept and a rerun changes nothing."""
    first, path = merge(None, rendering(1, ["- [ ] Old\n  more"]), "en", "lapsed").text, folder / "2026-10-11.md"
    try:
        path.write_bytes(mutated(first, DRAFT_LINES, chance).encode())
        fresh = rendering(3, read_earlier(ProjectRetros([path])).open_items)
        assert fresh.fault is None
        path.write_bytes(mutated(first, DRAFT_LINES, chance).encode())
        existing = read_document(path)
    except BadInputError as error:
        assert str(path) in str(error)  # noqa: PT017
        return False
    merged = parse(merge(existing, fresh, "en", "lapsed").text)
    assert (merged.fault, len(merged.stamps)) == (None, 1)
    if own_lines(existing) != own_lines(parse(first)):
        after = iter(own_lines(merged))
        assert all(line in after for line in own_lines(existing))
    if existing.stamps:
        due = {"RT-2", "RT-3"} - deleted_findings(existing) - {item.id for item in outline.backlog(existing)}
        assert due <= {finding.id for finding in outline.findings(merged)}
    assert merge(merged, fresh, "en", "lapsed").text == merged.text
    return True


def check_table(chance, folder):
    """Whether any repository was listed. Each must be a path that can be looked at and shown."""
    for name in ("api", "libs/web"):
        (folder / name / ".git").mkdir(parents=True, exist_ok=True)
    (folder / "CLAUDE.md").write_bytes(mutated(TABLE, TABLE_LINES, chance).encode())
    listed = listed_repositories(folder, is_a_repository=chance.random() < 0.5)
    assert len(set(listed)) == len(listed)
    assert all(path.is_absolute() and "\0" not in str(path) for path in listed)
    return bool(listed)


if __name__ == "__main__":
    check, passed = {"draft": check_draft, "table": check_table}[sys.argv[1]], 0
    with TemporaryDirectory() as scratch:
        for seed in range(*map(int, sys.argv[2:])):
            try:
                passed += check(random.Random(seed), Path(scratch))
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
    print(passed)
