"""Makes v1/store/: an event store that release 0.1.0 wrote from invented transcripts, and the figures that it gave.

Run it with the Python of an installation of that release (commit 103e2b3), never with today's code:

    RELEASE/.venv/bin/python tests/released/make_store.py
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

# Only the release has the writer under this name.
from harness_retro.transcripts.writer import TranscriptWriter

FIXTURE = Path(__file__).resolve().parent / "v1" / "store"
# The store records where each transcript lay, so the place is a fixed one that tells nothing of the machine.
SCRATCH = Path("/tmp/harness-retro-v1-store")
CLAUDE_DIR = SCRATCH / "claude"
PROJECT = "/p/shop"


def session(name, start, cwd=PROJECT):
    folder = cwd.replace("/", "-").replace(".", "-")
    return TranscriptWriter(CLAUDE_DIR / "projects" / folder / f"{name}.jsonl", name, cwd, start)


def every_kind_of_note():
    it = session("full", "2026-11-02T10:00")
    it.common = {"gitBranch": "feat/cart", "permissionMode": "default"}
    it.typed_skill("role", "dev")
    it.prompt("<ide_opened_file>src/cart.py</ide_opened_file> Add a discount to the cart")
    it.reply("I will read the cart first.", context=31_000)
    it.call("Read", {"file_path": "src/cart.py"})
    it.call("Bash", {"command": "cd src && grep -n 'total: ' cart.py"})
    it.call("Bash", {"command": "git commit -m 'cart: add a discount'"})
    it.prompt("no, I told you not to commit, the password is hunter2hunter2")
    it.reply("You are right, sorry.")
    it.call("Bash", {"command": "git reset --soft HEAD~1"})
    it.call("TodoWrite", {"todos": []})
    it.interruption()
    it.call("Bash", {"command": "pytets -q"}, "Exit code 127\nbash: pytets: command not found", is_error=True)
    it.blocked("Bash", {"command": "git push origin main"}, "guard.sh", "BLOCKED: not to main")
    it.blocked("Edit", {"file_path": "src/a.py"}, "style.sh", "Tabs are not allowed")
    it.refused_by_classifier("Bash", {"command": "rm -rf ~/old"}, "[Irreversible]")
    it.denied("Bash", {"command": f"git push --force origin {'a-long-branch/' * 20}"}, "нет, не надо force")
    it.call("Skill", {"skill": "review", "args": "cart"})
    it.call("Agent", {"description": "Find: the tests", "model": "haiku"})
    it.record("attachment", attachment={"type": "queued_command", "prompt": "stop, that is the wrong file"})
    it.call("Bash", {"command": "codegraph explore cart"})
    it.compaction()
    it.turn({"type": "tool_use", "id": "toolu_unanswered", "name": "Write", "input": {"file_path": "notes.md"}})
    with it.path.open("a") as stream:
        stream.write("a broken line\n")
    helper = it.subagent("finder")
    helper.call("Grep", {"pattern": "def test_"})
    helper.denied("Bash", {"command": "make clean"})
    return it


def write_transcripts():
    """Returns the one that is never deleted."""
    original = every_kind_of_note()
    fork = session("fork", "2026-11-03T09:00")
    fork.path.write_text("".join(original.path.read_text().splitlines(keepends=True)[:9]))
    fork.prompt("wrong again, reread CLAUDE.md")
    worktree = session("worktree", "2026-11-04T09:00", f"{PROJECT}/.claude/worktrees/x")
    worktree.prompt("Fix the totals")
    worktree.reply("Done.", version="2.1.20")
    session("neighbour", "2026-11-04T11:00", "/p/shop-tools").prompt("Another project")
    session("private", "2026-11-04T12:00", "/p/private").prompt("A project to forget")
    surviving = session("surviving", "2026-11-05T09:00")
    surviving.prompt("Show me the cart")
    # The release missed this code read.
    surviving.call("Bash", {"command": "sudo -u bob cat src/cart.py"})
    return surviving.path


def harness_retro(*arguments):
    scratch = {"HOME": SCRATCH, "CLAUDE_CONFIG_DIR": CLAUDE_DIR, "HARNESS_RETRO_HOME": SCRATCH / "home"}
    command = [sys.executable, "-m", "harness_retro", *arguments]
    environment = scratch | {"PATH": os.defpath}
    return subprocess.run(command, cwd=SCRATCH, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def main():
    SCRATCH.mkdir()
    try:
        FIXTURE.mkdir(parents=True, exist_ok=True)
        shutil.copy(write_transcripts(), FIXTURE)
        harness_retro("archive")
        harness_retro("archive", "--forget", "/p/private")
        shutil.rmtree(CLAUDE_DIR)
        shutil.copyfile(SCRATCH / "home" / "events.sqlite3", FIXTURE / "events.sqlite3")
        ask = ("metrics", PROJECT, "--since", "2026-11-01")
        document = json.loads(harness_retro(*ask))
        expected = {
            "claude_dir": str(CLAUDE_DIR),
            "sources": document["sources"],
            "metrics": document["metrics"],
            "candidates": json.loads(harness_retro(*ask, "--corrections")),
            "status": harness_retro("archive", "--status").splitlines()[:-1],
        }
        text = json.dumps(expected, indent=1, ensure_ascii=False)
        (FIXTURE / "expected.json").write_text(f"{text}\n", encoding="utf-8")
    finally:
        shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()
