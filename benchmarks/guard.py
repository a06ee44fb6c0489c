"""Times `harness-retro guard` against a bare start of the same Python: python benchmarks/guard.py"""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from harness_retro.transcripts.claude.writer import TranscriptWriter

RUNS, EARLIER_CALLS = 40, 2000
CHECKS = """checks:
  no-npm:    {never: "Bash(npm *)", says: "Use pnpm."}
  fmt-first: {before: "Bash(git commit *)", needs: "Bash(cargo fmt *)", after_edits_to: "**/*.rs"}
"""
COMMIT = "git add -A && git commit -m \"$(cat <<'EOF'\nAdd a parser\nEOF\n)\""
# Each with the exit code that it must give.
CASES = {
    "a call that no check names": ("ls -la", 0),
    "a banned command": ("cd ui && npm install", 2),
    "a commit, with the whole transcript read": (COMMIT, 2),
    "a line that needs the whole grammar of bash": ("(cd ui && npm install)", 2),
}


def milliseconds(command: list[str], stdin: bytes, environment: dict[str, str], exit_code: int) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, env=environment, capture_output=True, check=False)
    elapsed = time.perf_counter() - start
    if (done.returncode, done.stdout) != (exit_code, b""):
        raise SystemExit(f"{command} gave {done}")
    return 1000 * elapsed


def long_session(project: Path) -> Path:
    """Its one edit comes first, so that the guard must read all of it."""
    session = TranscriptWriter(project / "session.jsonl", "session", str(project), "2026-11-02T10:00")
    session.call("Edit", {"file_path": str(project / "src" / "a.rs")})
    for number in range(EARLIER_CALLS):
        session.call("Bash", {"command": f"grep -rn word{number} src"}, "a line of output\n" * 300)
    session.turn({"type": "tool_use", "id": "toolu_now", "name": "Bash", "input": {"command": COMMIT}})
    return session.path


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        (project / ".claude").mkdir()
        (project / ".claude" / "harness-retro.yaml").write_text(CHECKS)
        transcript = long_session(project)
        places = dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "HARNESS_RETRO_HOME", "CLAUDE_PROJECT_DIR"), folder)
        environment = {"PATH": os.defpath} | places
        guard = [str(Path(sysconfig.get_path("scripts"), "harness-retro")), "guard"]
        print(f"Medians of {RUNS} runs; the transcript has {transcript.stat().st_size / 1e6:.0f} MB.")
        for name, (line, exit_code) in CASES.items():
            payload = {"session_id": "session", "transcript_path": str(transcript), "cwd": folder}
            payload |= {"tool_name": "Bash", "tool_use_id": "toolu_now"}
            stdin = json.dumps({**payload, "tool_input": {"command": line}}).encode()
            # In turns, so that a busy machine slows both alike.
            pairs = [
                (
                    milliseconds([sys.executable, "-c", "pass"], b"", environment, 0),
                    milliseconds(guard, stdin, environment, exit_code),
                )
                for _ in range(RUNS)
            ]
            bare, own = map(statistics.median, zip(*pairs, strict=True))
            print(f"{own:6.1f} ms  {own / bare:4.1f} times Python's {bare:.1f} ms  {name}")


if __name__ == "__main__":
    main()
