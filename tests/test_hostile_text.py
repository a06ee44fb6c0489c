"""No text in a draft or a workspace's table gives a traceback, a hang or more than linear work."""

import pytest

from tests.support.capped import capped
from tests.support.world import CHECKOUT


@pytest.mark.parametrize("reader", ["draft", "table"])
def test_mutated_files_are_read_or_refused(reader):
    accepted = int(capped(CHECKOUT / "tests" / "support" / "fuzz_markdown.py", reader, 0, 1000).ok().out)
    assert 300 < accepted < 1000


@pytest.mark.parametrize("target", ["draft_lines", "draft_parts", "rendering", "table"])
def test_long_runs_take_linear_time(target):
    assert capped(CHECKOUT / "tests" / "support" / "hostile_text.py", target, seconds=40).ok().out == "done\n"
