from tests.checks.conftest import retro  # noqa: F401
