"""Stands in for the client: `SESSION STEP...`. A step is a hook event, `hold`, `die`, `exit=N` or `say=TEXT`.

It runs the hooks of the user's settings file as the client would, and adds a line to `starts.jsonl` in its folder.
"""

import json
import os
import subprocess
import sys
import time

session, *steps = sys.argv[1:]
with open("starts.jsonl", "a") as starts:
    print(json.dumps({"arguments": sys.argv[1:], "pid": os.getpid(), "environment": dict(os.environ)}), file=starts)
with open(os.path.join(os.environ["CLAUDE_CONFIG_DIR"], "settings.json")) as settings:
    hooks = json.load(settings)["hooks"]

for step in steps:
    name, _, value = step.partition("=")
    if name == "hold":
        deadline = time.monotonic() + 120
        while not os.path.exists("release") and time.monotonic() < deadline:
            time.sleep(0.02)
    elif name == "die":
        os.kill(os.getpid(), 9)
    elif name == "exit":
        sys.exit(int(value))
    elif name == "say":
        print(value, flush=True)
    event = json.dumps({"session_id": session, "hook_event_name": name, "cwd": os.getcwd(), "error": value}).encode()
    for handler in (handler for group in hooks.get(name, []) for handler in group["hooks"]):
        environment = os.environ | {"CLAUDE_PID": str(os.getpid())}
        subprocess.run(handler["command"], shell=True, input=event, env=environment, check=True)
