"""The invented transcripts behind v1/harness/. Both the release and today's code run this, each with its own writer."""

PROJECT = "/p/shop"
FIRST, SECOND = "2026-10-10", "2026-11-08"


def write_month(writer, claude_dir, month):
    """October has most kinds of finding, and in November some of them are mended. Returns the corrections' ids."""
    is_mended, corrections = month == "11", []
    for number in range(6):
        name = f"s{month}-{number}"
        it = writer(
            claude_dir / "projects" / "-p-shop" / f"{name}.jsonl", name, PROJECT, f"2026-{month}-02T1{number}:00"
        )
        it.prompt("Add gift cards")
        it.reply("Done.", context=30_000 if is_mended else 20_000)
        corrections.append(it.prompt("нет, ты не запустил тесты"))
        it.prompt("reread CLAUDE.md")
        for _ in range(8):
            it.call("Read", {"file_path": "src/cart.py"})
        for _ in range(2):
            it.call("Agent", {"description": "look"} | ({"model": "haiku"} if is_mended else {}))
            if not is_mended:
                it.call("Bash", {"command": "pytets"}, "Exit code 127\nbash: pytets: command not found", is_error=True)
        if number < 3:
            it.denied("Bash", {"command": "npm install left-pad"}, "we use pnpm")
            it.blocked(
                "Bash", {"command": ["git log", "git push", "git status"][number]}, "guard.sh", "BLOCKED: no git"
            )
    return corrections
