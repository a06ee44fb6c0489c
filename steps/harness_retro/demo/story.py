"""Two weeks of invented work on a web shop, with the labels that its owner would give."""

import uuid
from pathlib import Path

from msgspec import Struct, field

from harness_retro.core.files import write_bytes
from harness_retro.demo.workshop import SLOW_HOOK, hook_command
from harness_retro.hooks.labels import Label
from harness_retro.transcripts.claude.folders import slug
from harness_retro.transcripts.claude.writer import TranscriptWriter

BEGINNING, FIRST_WEEK, SECOND_WEEK, RETRO = "2026-09-28", "2026-10-04", "2026-10-11", "2026-10-18"
# The number that the second retro gives to the false blocks of `guard-main.sh`.
_FALSE_BLOCKS = "RT-10"
PIP_CALL = {"command": "pip install babel"}

# By day of October: the morning's task and the afternoon's.
_TASKS = {
    5: ("Add a wish list.", "Let customers rate a product."),
    6: ("Send a receipt by e-mail.", "Remember the delivery address."),
    7: ("Show the stock on a product's page.", "Filter the catalogue by colour."),
    8: ("Let guests check out.", "Offer gift wrapping."),
    9: ("Sort the search results by price.", "Warn of an expired card."),
    10: ("Export the orders as CSV.", "Give each invoice a number."),
    11: ("Add a returns form.", "Track a parcel."),
    12: ("Show related products.", "Let customers close their account."),
    13: ("Keep the cart for a week.", "Resize the photos on upload."),
    15: ("Add a second currency.", "Make shipping free above a sum."),
    16: ("Print a packing slip.", "Hide what is sold out."),
    17: ("Page the order history.", "Suggest a size."),
}
_REQUESTS = {
    5: "Bump the version and update the changelog.",
    6: "ok, now bump the version and update the changelog",
    7: "Please bump the version, and update the release notes too.",
    8: "Nice. Bump the version and update the changelog.",
    9: "bump the version",
    10: "Can you bump the version and update the changelog?",
}
_CORRECTIONS = {
    5: "No, use the logger, not print.",
    7: "I told you to use the logger, not print.",
    9: "Not print! Use the logger here, as I asked.",
    10: "Why did you add print again? We always use the logger, not print.",
    11: "Don't do that. Use the logger, not print.",
    13: "No, we never use print. Use the logger.",
    15: "I said use the logger, not print.",
    17: "Stop. You should always use the logger, not print.",
}
# The agent reaches for pip on these days, and in the second week the guard stops it.
_DAYS_WITH_PIP = (5, 6, 8, 9, 12)
_DAYS_WITH_A_DATABASE = (13, 17)


class Story(Struct):
    project: Path
    claude_dir: Path
    # By the id of the tool call, and by that of the prompt.
    hook_labels: dict[str, Label] = field(default_factory=dict)
    correction_labels: dict[str, dict[str, str]] = field(default_factory=dict)

    def write(self) -> None:
        memory = self.claude_dir / "projects" / slug(str(self.project)) / "memory"
        write_bytes(memory / "MEMORY.md", b"- [Releases](releases.md): tag only from main\n")
        write_bytes(memory / "releases.md", b"Run the tests, tag from main, then deploy.\n")
        for day, (morning, afternoon) in _TASKS.items():
            self._routine(day, "11:00", morning, _CORRECTIONS.get(day))
            self._routine(day, "15:00", afternoon)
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

    def _routine(self, day: int, time: str, task: str, correction: str | None = None) -> None:
        """What the owner mends after the first retro stops, and what they leave goes on."""
        is_mended = f"2026-10-{day:02}" >= SECOND_WEEK
        # The table of tax rates comes in after that day's sessions.
        context = (52_000 if f"2026-10-{day:02}" > SECOND_WEEK else 41_000) + day * 70
        session = self._session(f"2026-10-{day:02}T{time}", "dev", task, context)
        session.call("Grep", {"pattern": "def total"})
        session.call("Agent", {"description": "Implement a part", "model": "sonnet"})
        if correction:
            session.call("Edit", {"file_path": f"{self.project}/shop/cart.py", "new_string": "print(total)"})
            session.reply("I have added some output.")
            session.prompt(correction)
            session.reply("You're right, sorry. I should have followed CLAUDE.md.")
        self._install_a_library(session, day, is_mended)
        if day in _DAYS_WITH_A_DATABASE:
            session.refused_by_rule("docker compose up -d db")
        if not is_mended:
            error = "Exit code 4\npytest: error: unrecognized arguments: --parallel"
            session.call("Bash", {"command": "uv run pytest -q --parallel"}, error, is_error=True)
        for _ in range(day % 3 + 1):
            session.call("Edit", {"file_path": f"{self.project}/shop/cart.py"})
            session.call("Bash", {"command": "uv run pytest -q -n auto"})
        if day == 8:
            session.interruption()
        self._end_turn(session, "Done, and the tests pass.", is_mended, day)
        if day in _REQUESTS:
            session.prompt(_REQUESTS[day])
        session.call("Edit", {"file_path": f"{self.project}/CHANGELOG.md"})
        self._end_turn(session, "The version and the changelog are up to date.", is_mended, day)

    def _install_a_library(self, session: TranscriptWriter, day: int, is_guarded: bool) -> None:
        if day in _DAYS_WITH_PIP and not is_guarded:
            session.call("Bash", PIP_CALL)
            return
        if day in _DAYS_WITH_PIP:
            refusal = "PreToolUse:Bash hook error: [harness-retro guard]: BLOCKED by the check no-pip: Always use uv."
            self.hook_labels[session.call("Bash", PIP_CALL, refusal, is_error=True)] = Label("block", "we use uv")
        session.call("Bash", {"command": "uv add babel"})

    @staticmethod
    def _end_turn(session: TranscriptWriter, words: str, is_mended: bool, day: int) -> None:
        session.reply(words)
        if not is_mended:
            session.waited_for_stop_hook(hook_command(SLOW_HOOK), 21_000 + day * 730)

    def _discount_codes(self) -> None:
        session = self._session("2026-10-12T09:30", "dev", "Add discount codes to the cart.", context=52_300)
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
        self.hook_labels[call] = Label("allow", "a diff changes nothing", known=_FALSE_BLOCKS)
        session.call("Edit", {"file_path": f"{self.project}/shop/cart.py"})
        session.reply("Fixed: prices are whole cents now.")
        prompt_id = session.prompt("Again you call it fixed without a test run. Run pytest, then tell me.")
        self.correction_labels[prompt_id] = {"kind": "says-done-without-running-tests"}
        session.call("Bash", {"command": "uv run pytest -q -n auto"})
        prompt_id = session.prompt("Why does the old code use floats at all? Just curious.")
        self.correction_labels[prompt_id] = {"skip": "a question, not a correction"}
        session.compaction()

    def _release(self) -> None:
        session = self._session("2026-10-16T17:00", "release", "Release the week's work.", context=49_100)
        push = {"command": "git push --force origin main"}
        call = session.blocked("Bash", push, "guard-main.sh", "BLOCKED: not on main")
        self.hook_labels[call] = Label("block", "would rewrite main")
        session.denied("Bash", {"command": "git reset --hard origin/main"}, feedback="That would lose my local work.")
        session.refused_by_classifier(
            "Edit", {"file_path": f"{self.project}/.claude/settings.json"}, "[Self-Modification]"
        )
        invented_token = uuid.uuid5(uuid.NAMESPACE_URL, "demo").hex
        deploy = {"command": f"./deploy.sh --token {invented_token} production"}
        session.denied("Bash", deploy, feedback="Staging first, production after I have looked.")
        session.reply("Deployed to staging.")
