"""Starts the bundle again and again, and kills it where it is told to. Run as: python doomed_agent.py BUNDLE FLAG...

Each line of input is `{"step": n}` or `{"seconds": s}` or `{}`, and each line of output the exit code of one life.
A step is a hub call, a Jira call, or a write to the journal or the state. A life is a fork, because that starts
sooner than any pause ends, so a restart that forgot its pause would show.
"""

import itertools
import json
import os
import signal
import sys
import threading


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def live(number, order):
    steps = itertools.count()

    def deadly(function):
        def step(*arguments):
            if next(steps) == order.get("step"):
                die()
            return function(*arguments)

        return step

    disk.append_line, disk.replace = deadly(disk.append_line), deadly(disk.replace)
    transport.Transport.send = deadly(transport.Transport.send)
    # The stand-in tells the lives apart by their User-Agent.
    transport.AGENT_VERSION = f"life-{number}"
    if "seconds" in order:
        threading.Timer(order["seconds"], die).start()
    os._exit(main(sys.argv[2:]))


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    from harness_retro.bridge.agent import disk, transport
    from harness_retro.bridge.agent.main import main

    for number, line in enumerate(sys.stdin):
        child = os.fork() or live(number, json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
