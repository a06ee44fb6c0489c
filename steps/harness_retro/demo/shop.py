"""The invented project: its code, its instructions and their history."""

from harness_retro.core.files import read_text
from harness_retro.demo.checkout import Checkout

_CLAUDE_MD = """# The shop

A small web shop in Python. Our conventions are in AGENTS.md.

- Always use uv, never pip.
- Always use the logger, never print.
- The prices are worked out in `shop/prices.py`.
- Start the database with `docker compose up -d db`.
"""
_AGENTS_MD = """# Conventions

- Money is a whole number of cents.
- A view holds no logic: it calls a function that has a test.
- A change to a model comes with its migration.
- Every text that a customer sees is translated.
"""
_FILES = {
    "CLAUDE.md": _CLAUDE_MD,
    "AGENTS.md": _AGENTS_MD,
    ".claude/code-paths": "shop/\n",
    "shop/cart.py": "def total(prices):\n    return sum(prices)\n",
    "shop/prices.py": "def with_tax(cents, rate):\n    return round(cents * (1 + rate))\n",
}


def start_shop(shop: Checkout, day: str) -> None:
    for file, text in _FILES.items():
        shop.write(file, text)
    origin = shop.folder.with_suffix(".git")
    shop.git("init", "--bare", "--initial-branch=main", str(origin))
    shop.git("init", "--initial-branch=main")
    shop.git("remote", "add", "origin", str(origin))
    shop.commit("Start the shop", day)
    shop.git("push", "--set-upstream", "origin", "main")


def name_the_test_command(shop: Checkout, finding: str, day: str) -> None:
    _add_instruction(shop, "- Run the tests with `uv run pytest -q -n auto`.")
    shop.commit(f"Say how to run the tests ({finding})", day)


def import_the_conventions(shop: Checkout, finding: str, day: str) -> None:
    _add_instruction(shop, "@AGENTS.md")
    shop.commit(f"Import the conventions ({finding})", day)


def work_through_the_second_week(shop: Checkout) -> None:
    """A large table is imported, and a file moves while CLAUDE.md goes on naming its old place.

    One task is squash-merged and never cleared away. Another is still going on.
    """
    rates = "".join(f"| {10_000 + row * 7} | {5 + row % 9 / 2}% |\n" for row in range(2_500))
    shop.write("docs/tax-rates.md", f"| Postcode | Tax |\n| --- | --- |\n{rates}")
    _add_instruction(shop, "@docs/tax-rates.md")
    shop.commit("Give the agent the tax rates", "2026-10-11", time="18:00")
    (shop.folder / "shop" / "billing").mkdir()
    shop.git("mv", "shop/prices.py", "shop/billing/prices.py")
    shop.commit("Move the prices into billing", "2026-10-12")
    _work_on(shop, "feat/7-discounts", "shop/discounts.py", "2026-10-13")
    _work_on(shop, "feat/9-gift-cards", "shop/gift_cards.py", "2026-10-14")
    shop.git("merge", "--squash", "feat/7-discounts")
    shop.commit("Add discount codes", "2026-10-15")
    shop.git("push", "origin", "main")
    shop.git("worktree", "add", ".claude/worktrees/discounts", "feat/7-discounts")


def _add_instruction(shop: Checkout, line: str) -> None:
    shop.write("CLAUDE.md", f"{read_text(shop.folder / 'CLAUDE.md')}{line}\n")


def _work_on(shop: Checkout, branch: str, file: str, day: str) -> None:
    shop.git("switch", "--create", branch, "main")
    shop.write(file, f'"""{branch}"""\n')
    shop.commit(f"Add {file}", day)
    shop.git("push", "--set-upstream", "origin", branch)
    shop.git("switch", "main")
