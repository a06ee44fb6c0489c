"""What the README and the walk-through quote from the demo is what the demo says."""

import re
from pathlib import Path

from tests.support.world import CHECKOUT


def test_every_quoted_line_is_the_demos(world):
    out = world.cli("demo").ok().out
    drafts = "".join(Path(it).read_text() for it in re.findall(r"(?m)^Draft: (.*)$", out))
    readme, page = ((CHECKOUT / name).read_text() for name in ("README.md", "docs/first-retro.md"))
    quotes = re.findall(r"(?m)^> (.+)$", readme + page)
    assert len(quotes) == 6
    assert [it for it in quotes if it.replace("**", "") not in drafts.replace("**", "")] == []
    assert re.search(r"(?s)```text\n(.*?)```", page)[1] in out
