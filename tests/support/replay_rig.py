"""Builds hooks and corpus cases for the tests and the benchmark of the replay."""

import json
import re

from harness_retro.shell.scripts import script_name
from tests.support.world import SINCE, write


class Rig:
    """A harness with hooks, and a corpus made without any transcript."""

    def __init__(self, world):
        self.world, self._groups, self._rows, self._labels = world, [], [], []
        self.settings = world.harness / ".claude" / "settings.json"

    def script(self, path, body, shebang="#!/bin/sh\n"):
        file = write(self.world.harness / path, f"{shebang}{body}\n")
        file.chmod(0o755)
        return file

    def handler(self, matcher="", **handler):
        self._groups.append({"matcher": matcher, "hooks": [{"type": "command", **handler}]})
        write(self.settings, {"hooks": {"PreToolUse": self._groups}})

    def hook(self, body, name="guard.sh", matcher="", **handler):
        self.handler(matcher, command=f'"$CLAUDE_PROJECT_DIR"/.claude/hooks/{name}', **handler)
        return self.script(f".claude/hooks/{name}", body)

    def case(self, call="git log", expected="allow", row=None, **label):
        tool, arguments = ("Bash", {"command": call}) if isinstance(call, str) else call
        number = f"{SINCE}-{len(self._rows) + 1:03}"
        places = {"cwd": "/home/me/p", "root": "/home/me/p", "home": "/home/me"}
        self._rows.append(
            {"id": number, "hook": self._first_hook(), "tool": tool, "input": arguments, **places, **(row or {})}
        )
        self._labels.append({"expected": expected, "why": "as it should be", **label})
        write(self.world.fixtures / f"hook-blocks-{SINCE}.jsonl", "\n".join(map(json.dumps, self._rows)))
        self.world.label(*self._labels)

    def _first_hook(self):
        """A case is one that the first registered hook once blocked."""
        handler = self._groups[0]["hooks"][0] if self._groups else {}
        return script_name(" ".join([handler.get("command", "guard.sh"), *handler.get("args", ())]))

    def test(self, *flags):
        self.world.cli("hooks", "build").ok()
        return self.world.cli("hooks", "test", *flags)

    def got(self):
        """What the hooks made of the only case, which expects `allow`."""
        if not self._rows:
            self.case()
        result = self.test()
        found = re.search(r"^  got +(\w+)", result.out, re.MULTILINE)
        assert result.code == (1 if found else 0), result.err
        return found[1] if found else "allow"
