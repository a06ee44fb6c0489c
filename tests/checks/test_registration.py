import pytest

from harness_retro.checks.registration import is_guard


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("harness-retro guard", True),
        ('"$HOME/.local/bin/harness-retro" guard --harness "$CLAUDE_PROJECT_DIR"', True),
        ("command -v harness-retro >/dev/null || exit 0; harness-retro guard --harness=/", True),
        ("/usr/bin/python3 -m harness_retro guard", True),
        ("uv run harness-retro guard", True),
        ("harness-retro guard || true", False),
        ("harness-retro guard | cat", False),
        ("echo harness-retro guard", False),
        ("/nowhere/harness-retro guard", False),
        ("harness-retro guard --harness /nowhere", False),
        ("harness-retro guard --hraness x", False),
    ],
)
def test_an_entry_that_could_never_refuse_is_not_taken_for_the_guard(command, expected):
    assert is_guard(command) == expected
