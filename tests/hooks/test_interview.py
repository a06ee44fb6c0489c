import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.support.world import SINCE, process

COMMAND = [sys.executable, "-m", "harness_retro", "hooks", "label"]


@pytest.fixture
def labels(world):
    session = world.blocks(4)
    session.blocked("Write", {"file_path": "a.py", "content": "\x1b]0;title\x07"}, "plan.sh", "BLOCKED: \x1b[2Jno plan")
    assert world.run().code == 4
    return lambda: json.loads((world.fixtures / f"hook-labels-{SINCE}.json").read_text())


def test_each_answer_becomes_a_label_and_the_retro_goes_on(world, labels):
    world.label(None, {"skip": "mine", "note": "kept"}, sandbox={"branch": "x"})
    typed = "maybe\nA\n\nтолько читает\r\n" + "\n" + "k\nreads\nRT-1\n" + "block\nno plan\n"
    out = process(COMMAND, input=typed).ok().out
    assert all(part in out for part in ("Bash: git log -1", "BLOCKED: not here", "Write: a.py", "3 blocks labelled"))
    assert ("\x1b" in out, "git log -2" in out) == (False, False)
    assert "(1 of 1)" in process(COMMAND, input="s\nthe network\n").ok().out
    assert labels() == {
        "sandbox": {"branch": "x"},
        "labels": {
            f"{SINCE}-001": {"expected": "allow", "why": "только читает"},
            f"{SINCE}-002": {"skip": "mine", "note": "kept"},
            f"{SINCE}-003": {"skip": "the network"},
            f"{SINCE}-004": {"expected": "allow", "why": "reads", "known": "RT-1"},
            f"{SINCE}-005": {"expected": "block", "why": "no plan"},
        },
    }
    world.run().ok()
    assert "No block in" in process(COMMAND, input="").ok().out


@pytest.mark.parametrize("ending", ["q\na\nmore\n", "b\n", ""])
def test_stopping_keeps_the_whole_answers(labels, ending):
    assert "1 block labelled, 4 left" in process(COMMAND, input=f"a\nreads\n{ending}").ok().out
    assert list(labels()["labels"]) == [f"{SINCE}-001"]


def test_a_closed_input_is_no_answer(labels):
    assert "0 blocks labelled, 5 left" in process(["sh", "-c", '"$@" <&-', "sh", *COMMAND]).ok().out


def test_an_answer_is_on_disk_before_the_next_question_in_a_terminal(labels):
    ours, theirs = pty.openpty()
    with subprocess.Popen(COMMAND, stdin=theirs, stdout=subprocess.PIPE, text=True) as asking:
        os.write(ours, b"a\nreads\n")
        next(line for line in asking.stdout if "(2 of 5)" in line)
        assert list(labels()["labels"]) == [f"{SINCE}-001"]
        asking.send_signal(signal.SIGINT)
        assert asking.wait() == 130
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("command", ["label", "build"])
def test_a_mistyped_harness_is_refused_and_not_created(world, command):
    world.cli("hooks", command, "--harness", world.root / "typo").refused("typo", "does not exist")
    assert not (world.root / "typo").exists()
