"""Seeded sessions in which everything happens that a retro counts."""

import os
import re

from harness_retro.transcripts.claude.writer import TranscriptWriter
from tests.support.world import append, write

COMMANDS = ["cat src/a.py", "cd src && grep -n x b.py", "git status", "codegraph explore x", "make test"]


def act(session, chance, text="no, not like that"):
    """One thing, with `text` wherever the owner, the agent or a tool could have put it."""
    command = {"command": f"{chance.choice(COMMANDS)} # {text}"}
    turn = f"msg_{session.session}_{chance.randrange(10**6)}"

    def reply_in_parts():
        for part in range(chance.randrange(1, 4)):
            session.reply(f"{text} part {part}", turn=turn, output=chance.randrange(500))

    def by_progress():
        inner = {"type": "assistant", "message": {"id": turn, "content": text, "usage": {"output_tokens": 3}}}
        session.record("progress", data={"type": "agent_progress", "message": inner})

    def bare_refusal():
        session.turn({"type": "tool_use", "id": f"toolu_{turn}", "name": "Bash", "input": command})
        session.record("progress", toolUseID=f"toolu_{turn}", data={"hookEvent": "PreToolUse"})
        session.prompt([{"type": "tool_result", "tool_use_id": f"toolu_{turn}", "content": text, "is_error": True}])

    def hook_runs():
        attachment = {"hookEvent": "Stop", "toolUseID": turn, "command": f"lint.sh {text}", "stderr": text}
        session.record("progress", toolUseID=turn, data={"type": "hook_progress", **attachment})
        session.record("attachment", attachment={"type": "hook_non_blocking_error", "durationMs": 70, **attachment})
        session.record("system", subtype="stop_hook_summary", toolUseID=turn, hookInfos=[attachment], hookErrors=[text])

    def loaded():
        session.record("attachment", attachment={"type": "nested_memory", "path": text, "content": {"content": text}})
        session.reply("so", attributionSkill=text, attributionPlugin=text, attributionMcpServer=text)

    def garbage():
        with session.path.open("a") as stream:
            stream.write(chance.choice(["garbage\n", "\n", '{"type": "mode"}\n']))

    chance.choice(
        [
            lambda: session.prompt(text),
            lambda: session.prompt(f"<ide_selection>{text}</ide_selection> {text}"),
            lambda: session.prompt(text, uuid=None, timestamp=None),
            lambda: session.record("attachment", attachment={"type": "queued_command", "prompt": text}),
            lambda: session.typed_skill("role", chance.choice(["dev", text])),
            lambda: session.call("Skill", {"skill": "review", "args": text}),
            lambda: session.call("Bash", command, result=text),
            lambda: session.call("Bash", command, result=f"Exit code 1\n{text}", is_error=True),
            lambda: session.call("Edit", {"file_path": "a", "new_string": text}, result=text, is_error=True),
            lambda: session.call("Read", {"file_path": f"src/{text}"}),
            lambda: session.call("Read", {"file_path": f"C:\\src\\{text}"}),
            lambda: session.call("Bash", {"command": f"grep x {text}"}),
            lambda: session.call("Agent", {"model": "opus", "prompt": text}),
            lambda: session.turn({"type": "tool_use", "id": f"toolu_{turn}", "name": "Write", "input": {"x": text}}),
            lambda: session.blocked("Bash", command, "guard.sh", f"BLOCKED {text}"),
            lambda: session.denied("Bash", command, chance.choice(["", text])),
            lambda: session.refused_by_classifier("Bash", command, f"[Risky] {text}"),
            lambda: session.jump_to(f"2026-11-0{chance.randrange(1, 6)}T23:{chance.randrange(55, 60)}"),
            *(session.interruption, session.compaction, reply_in_parts, reply_in_parts),
            lambda: session.call("Bash", {"command": "make | tail"}, result=f"error: {text}"),
            lambda: session.call("Write", {"file_path": "a", "content": f"{'z ' * 650}{text}{' z' * 1000}"}),
            lambda: session.call("Agent", {}, toolUseResult=dict.fromkeys(["agentType", "resolvedModel"], text)),
            *(by_progress, bare_refusal, hook_runs, loaded, garbage),
        ]
    )()


def fill(world, chance, sessions=4, acts=30):
    for number in range(sessions):
        session = world.session(f"s{number}")
        session.prompt("go")
        for writer in (session, session.subagent("a")):
            for _ in range(acts):
                act(writer, chance)


class Client:
    """Does to transcripts what the client, a sync tool or a person may do."""

    def __init__(self, world, chance):
        self.world, self.chance = world, chance
        # Each file, with the writer of a hidden longer one whose bytes it takes bit by bit.
        self.sources, self.serial, self.last_change = {}, 0, {}

    def start(self, text=b""):
        self.serial += 1
        name, parents = f"s{self.serial}", [path for path in self.sources if path.parent.name == "-p-repo"]
        path = self.world.session(name).path
        if parents and not text and self.chance.random() < 0.3:
            path = self.chance.choice(parents).with_suffix("") / "subagents" / f"agent-{name}.jsonl"
        source = self.sources[path] = TranscriptWriter(
            self.world.root / "all" / path.name, name, "/p/repo", "2026-11-02"
        )
        source.path.write_bytes(text)
        write(path, "")
        self.grow(path)

    def grow(self, path):
        source = self.sources[path]
        for _ in range(self.chance.randrange(6)):
            act(source, self.chance)
        rest = source.path.read_bytes()[path.stat().st_size :]
        line_ends = [place + extra for place, byte in enumerate(rest) if byte == 10 for extra in (0, 1, 1)]
        append(path, rest[: self.chance.choice([len(rest), self.chance.randint(0, len(rest)), *line_ends[-5:]])])

    def cut(self, path):
        """Past its first dated record: a file that has lost even that counts as deleted, and its history stays."""
        if first := re.search(rb'"timestamp": "[^\n]*\n', path.read_bytes()):
            self.keep_apart("cut", path)
            os.truncate(path, self.chance.randint(first.end(), path.stat().st_size))

    def keep_apart(self, change, path):
        """A file that is both cut and moved by copying, with no run in between, passes for an old copy."""
        if self.last_change.get(path, change) != change:
            self.world.cli("archive").ok()
        self.last_change[path] = change

    def move(self, path):
        folder = self.chance.choice(["-p-repo", "-p-repo--claude-worktrees-x", "-p-repo-wt-y"])
        target = self.world.claude.joinpath("projects", folder, *path.relative_to(self.world.claude).parts[2:])
        target.parent.mkdir(parents=True, exist_ok=True)
        if target != path:
            self.keep_apart("move", path)
            self.chance.choice([lambda: path.rename(target), lambda: target.write_bytes(path.read_bytes())])()
            path.unlink(missing_ok=True)
            self.sources[target] = self.sources.pop(path)
            self.last_change[target] = "move"

    def fork(self, path):
        lines = path.read_bytes().splitlines(keepends=True)
        self.start(b"".join(lines[self.chance.randint(0, len(lines)) :]))

    def do_something(self):
        change = self.chance.choice([self.grow] * 5 + [self.cut, self.move, self.fork, lambda _path: self.start()])
        change(self.chance.choice(list(self.sources)))
