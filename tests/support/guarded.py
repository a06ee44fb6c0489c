"""A running session as the guard meets it: the hook is a process, and the transcript may be behind."""

import itertools
import json
import os

from tests.support.world import process


class Guarded:
    def __init__(self, world):
        self.world = world
        self.session = world.session(cwd=str(world.harness))
        self.session.prompt("hello")
        self._ids = (f"toolu_pending{number}" for number in itertools.count())

    def ask(self, tool, arguments, call_id=None, flags=(), **fields):
        """Only the hook is run. Nothing is written to the transcript."""
        payload = {
            "session_id": self.session.session,
            "transcript_path": str(self.session.path),
            "cwd": self.session.cwd,
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": arguments,
            "tool_use_id": call_id or next(self._ids),
        }
        return self.given(json.dumps(payload | fields), *flags)

    def given(self, text, *flags):
        environment = os.environ | {"CLAUDE_PROJECT_DIR": str(self.world.harness)}
        return process(["harness-retro", "guard", *flags], input=text, env=environment)

    def call(self, tool, arguments, result="ok", is_error=False, session=None):
        """As the client does it when nothing lags. Returns the guard's message, which is empty if the call ran."""
        session, call_id = session or self.session, next(self._ids)
        session.turn({"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        answer = self.ask(tool, arguments, call_id, cwd=session.cwd)
        assert (answer.code, answer.out) == (2 if answer.err else 0, "")
        if answer.err:
            result, is_error = f"PreToolUse:{tool} hook error: [harness-retro guard]: {answer.err}", True
        session.prompt([{"type": "tool_result", "tool_use_id": call_id, "content": result, "is_error": is_error}])
        return answer.err

    def shell(self, command, **how):
        return self.call("Bash", {"command": command}, **how)

    def edit(self, file, new="new", **how):
        path = str(self.world.harness / file)
        return self.call("Edit", {"file_path": path, "old_string": "old", "new_string": new}, **how)
