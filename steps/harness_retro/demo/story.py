"""Two weeks of invented work on a web shop, with the labels that its owner would give."""

import uuid
from pathlib import Path

from msgspec import Struct, field

from harness_retro.core.files import write_bytes
from harness_retro.hooks.labels import Label
from harness_retro.transcripts.claude.folders import slug
from harness_retro.transcripts.claude.writer import TranscriptWriter

FIRST_WEEK, SECOND_WEEK, RETRO = "2026-10-04", "2026-10-11", "2026-10-18"

# By day of October: a task, its subagents, and whether the owner told the agent to reread its memory.
_ROUTINE = [
    (5, "Add a wish list.", 2, True),
    (6, "Send a receipt by e-mail.", 3, False),
    (7, "Show the stock on a product's page.", 1, True),
    (8, "Let guests check out.", 2, True),
    (9, "Sort the search results by price.", 2, False),
    (10, "Export the orders as CSV.", 3, True),
    (11, "Add a returns form.", 2, True),
    (12, "Show related products.", 3, False),
    (13, "Keep the cart for a week.", 2, True),
    (15, "Add a second currency.", 1, False),
    (16, "Print a packing slip.", 2, True),
    (17, "Page the order history.", 2, False),
]


class Story(Struct):
    project: Path
    claude_dir: Path
    # By the id of the tool call, and by that of the prompt.
    hook_labels: dict[str, Label] = field(default_factory=dict)
    correction_labels: dict[str, dict[str, str]] = field(default_factory=dict)

    def write(self) -> None:
        write_bytes(self.project / ".claude" / "code-paths", b"shop/\n")
        write_bytes(self.project / "shop" / "cart.py", b"def total(prices):\n    return sum(prices)\n")
        memory = self.claude_dir / "projects" / slug(str(self.project)) / "memory"
        write_bytes(memory / "MEMORY.md", b"- [Releases](releases.md): tag only from main\n")
        write_bytes(memory / "releases.md", b"Run the tests, tag from main, then deploy.\n")
        for routine in _ROUTINE:
            self._routine(*routine)
        self._discount_codes()
        self._rounding_bug()
        self._release()

    def _session(self, start: str, role: str, task: str, context: int) -> TranscriptWriter:
        session_id = str(uuid.uuid5(uuid.NAMESPACE_URL, start))
        path = self.claude_dir / "projects" / slug(str(self.project)) / f"{session_id}.jsonl"
        session = TranscriptWriter(path, session_id, str(self.project), start)
        session.typed_skill("role", role)
        session.prompt(task)
        session.reply("I will look at the code first.", context=context)
        session.call("Read", {"file_path": f"{self.project}/shop/cart.py"})
        return session

    def _routine(self, day: int, task: str, subagents: int, rereads: bool) -> None:
        """After the first retro, subagents get a model, and the start context is larger."""
        is_later = f"2026-10-{day:02}" >= SECOND_WEEK
        context = (52_000 if is_later else 41_000) + day * 70
        session = self._session(f"2026-10-{day:02}T11:00", "dev", task, context)
        session.call("Grep", {"pattern": "def total"})
        for _ in range(subagents):
            session.call("Agent", {"description": "Implement a part"} | ({"model": "sonnet"} if is_later else {}))
        for _ in range(day % 3 + 1):
            session.call("Edit", {"file_path": f"{self.project}/shop/cart.py"})
            session.call("Bash", {"command": "pytest -q"})
        if day == 8:
            session.interruption()
        if rereads:
            session.prompt("Reread your memory before you tag anything.")
        session.reply("Done, and the tests pass.")

    def _discount_codes(self) -> None:
        session = self._session("2026-10-12T09:30", "dev", "Add discount codes to the cart.", context=52_300)
        session.call("mcp__codegraph__codegraph_explore", {"query": "cart total"})
        call = session.blocked("Bash", {"command": "git log --oneline main"}, "guard-main.sh", "BLOCKED: not on main")
        self.hook_labels[call] = Label("allow", "only reads the log")
        session.call("Agent", {"description": "Implement discount codes", "model": "sonnet"})
        helper = session.subagent("a1")
        helper.prompt("Implement discount codes in shop/discounts.py.")
        code = {"file_path": f"{self.project}/shop/discounts.py", "content": "CODES = {}\n"}
        call = helper.blocked("Write", code, "require-plan.sh", "BLOCKED: write docs/plan.md first")
        self.hook_labels[call] = Label("block", "writes code with no plan")
        session.call("Edit", {"file_path": f"{self.project}/shop/cart.py"})
        session.reply("Discount codes are in. All done!")
        prompt_id = session.prompt("No, it is not done: you didn't run the tests, and two of them fail.")
        self.correction_labels[prompt_id] = {"kind": "says-done-without-running-tests"}

    def _rounding_bug(self) -> None:
        session = self._session("2026-10-14T14:10", "dev", "Totals are a cent off. Find the cause.", context=55_800)
        session.call("Bash", {"command": "grep -rn 'round(' shop/ | head -20"})
        call = session.blocked("Bash", {"command": "git diff main -- shop/"}, "guard-main.sh", "BLOCKED: not on main")
        self.hook_labels[call] = Label("allow", "a diff changes nothing", known="RT-4")
        session.call("Edit", {"file_path": f"{self.project}/shop/cart.py"})
        session.reply("Fixed: prices are whole cents now.")
        prompt_id = session.prompt("Again you call it fixed without a test run. Run pytest, then tell me.")
        self.correction_labels[prompt_id] = {"kind": "says-done-without-running-tests"}
        session.call("Bash", {"command": "pytest -q"})
        prompt_id = session.prompt("Why does the old code use floats at all? Just curious.")
        self.correction_labels[prompt_id] = {"skip": "a question, not a correction"}
        session.compaction()

    def _release(self) -> None:
        session = self._session("2026-10-16T17:00", "release", "Release the week's work.", context=49_100)
        push = {"command": "git push --force origin main"}
        call = session.blocked("Bash", push, "guard-main.sh", "BLOCKED: not on main")
        self.hook_labels[call] = Label("block", "would rewrite main")
        session.refused_by_classifier(
            "Edit", {"file_path": f"{self.project}/.claude/settings.json"}, "[Self-Modification]"
        )
        invented_token = uuid.uuid5(uuid.NAMESPACE_URL, "demo").hex
        deploy = {"command": f"./deploy.sh --token {invented_token} production"}
        session.denied("Bash", deploy, feedback="Staging first, production after I have looked.")
        session.reply("Deployed to staging.")
