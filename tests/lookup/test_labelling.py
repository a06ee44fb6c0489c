import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.world import NAME, SINCE, process, write

COMMAND = [sys.executable, "-m", "harness_retro", "corrections", "label"]
PROMPTS = ["No, why did you skip the tests again?", "Stop, do not ask me", "Why \x1b[2Jagain?", "No, revert that"]
NO = {"skip": "not a correction"}


@pytest.fixture
def ids(world):
    """Of the candidates, in the draft's order."""
    session = world.session()
    for text in PROMPTS:
        session.call("Bash", {"command": "git push"})
        session.reply("Pushed it.")
        session.prompt(text)
    world.run().ok()
    listed = list(dict.fromkeys(re.findall(r"<!-- id: (\S+) -->", world.draft.read_text())))
    assert len(listed) == len(PROMPTS)
    return listed


def label(typed, *flags):
    return process([*COMMAND, *flags], input=typed).ok().out


def labels_file(world):
    return json.loads((world.fixtures / f"correction-labels-{NAME}.json").read_bytes())


def test_the_answers_become_labels_and_the_printed_command_makes_a_finding_of_them(world, ids):
    out = label("Skips  the Tests\n1\r\nN\nskips-the-tests\n")
    assert re.findall(r"(\S+)  \(\d of 4\)", out) == ids
    assert re.search(r"2026-11-02 10:\d\d .*\n +last said +Pushed it.\n +last called +Bash: git push\n +you wr", out)
    assert ("3 corrections and 1 other labelled, none left" in out, "\x1b" in out) == (True, False)
    kind = {"kind": "skips-the-tests"}
    assert labels_file(world) == {"schema": 1, "labels": dict(zip(ids, [kind, kind, NO, kind], strict=True))}
    process(["sh", "-c", out.splitlines()[-1]]).ok()
    assert "A correction repeats: skips the tests" in world.draft.read_text()
    assert "No candidate" in label("")


def test_a_denied_call_is_never_shown_as_made(world):
    session = world.session()
    session.denied("Bash", {"command": "rm -rf build"}, "keep that folder")
    session.reply("I will keep it.")
    session.prompt("No, why did you even try?")
    world.run().ok()
    out = label("\n\n")
    assert (len(re.findall(r"you denied +Bash: rm -rf build", out)), "last called" in out) == (2, False)


def test_earlier_kinds_are_offered_by_use_and_keep_their_numbers(world, ids):
    rare = {f"r{letter}": {"kind": f"rare {letter}"} for letter in "abcdefghi"}
    world.label_corrections({"x": {"kind": "Talks"}, **rare}, name="2026-10-01")
    world.label_corrections({ids[0]: {"kind": "talks"}})
    write(world.fixtures / "correction-labels-2026-09-01.json", "{")
    result = process(COMMAND, input="k\n10\n10\n1\n").ok()
    first, second, *_ = result.out.split("Which kind?")
    assert ("   1  talks\n   2  rare a\n" in first, "rare i" in first, "10  rare i" in second) == (True, False, True)
    assert [labels_file(world)["labels"][it]["kind"] for it in ids] == ["talks", "rare-i", "rare-i", "talks"]
    assert "correction-labels-2026-09-01.json" in result.err


def test_a_slip_is_asked_again_and_a_wrong_answer_can_be_taken_back(world, ids):
    typed = b"b\ny\nyes\n7\n...\n\xd1\nn\nb\n" + "не читает\n".encode() + b"n\nb\nq\nn\n"
    subprocess.run(COMMAND, input=typed, capture_output=True, check=True)
    assert labels_file(world)["labels"] == {ids[0]: {"kind": "не-читает"}}


def test_more_shows_the_exchange_and_asks_again(world, ids):
    assert re.search(r"^> .*You ", label("m\nn\n"), re.MULTILINE)
    world.store.unlink()
    assert "no id" in process(COMMAND, input="m\nn\n").ok().err
    assert labels_file(world)["labels"] == dict.fromkeys(ids[:2], NO)


def test_all_else_in_a_persons_file_is_kept(world, ids):
    theirs = {"gone": {"Kind": "old", "by": "Ann"}, ids[0]: {"note": "unsure"}, ids[1]: "hm", ids[2]: {"skip": "mine"}}
    text = json.dumps({"about": "ours", "labels": theirs}, indent=1)
    write(world.fixtures / f"correction-labels-{NAME}.json", "\ufeff" + text.replace("\n", "\r\n"))
    label("n\n1\n")
    assert labels_file(world) == {
        "about": "ours",
        "labels": {
            "gone": {"kind": "old", "by": "Ann"},
            ids[0]: NO | {"note": "unsure"},
            ids[1]: {"kind": "old", "note": "hm"},
            ids[2]: {"skip": "mine"},
        },
    }


def test_a_broken_file_is_refused_before_the_first_question(world, ids):
    path = write(world.fixtures / f"correction-labels-{NAME}.json", '{"labels": {},}')
    world.cli("corrections", "label").refused(path, "trailing comma")


def test_later_and_the_end_of_the_input_leave_no_file(world, ids):
    assert "4 left" in label("\n")
    assert not world.fixtures.exists()


def test_ctrl_c_in_a_terminal_loses_nothing(world, ids):
    ours, theirs = pty.openpty()
    with subprocess.Popen(COMMAND, stdin=theirs, stdout=subprocess.PIPE, text=True) as asking:
        os.write(ours, b"n\n")
        next(line for line in asking.stdout if "(2 of 4)" in line)
        assert labels_file(world)["labels"] == {ids[0]: NO}
        asking.send_signal(signal.SIGINT)
        assert "3 left" in asking.stdout.read()
    os.close(ours)
    os.close(theirs)
    assert (asking.returncode, "(1 of 3)" in label("")) == (130, True)


def test_the_retro_is_the_last_runs_unless_it_is_named(world, ids):
    world.run("--step", "corrections", "--also", "/q/clone", "--lang", "ru", name="2026-11-03").ok()
    assert label("n\n").endswith(f"run /p/repo --name 2026-11-03 --also /q/clone --lang ru --since {SINCE}\n")
    assert label("n\n", "--name", NAME).endswith(f"run /p/repo --name {NAME}\n")
    world.cli("corrections", "label", "--name", "2026-01-01").refused("no retro 2026-01-01", NAME)


def test_with_no_run_it_says_to_run_one(world):
    world.cli("corrections", "label").refused("harness-retro run")
    assert os.listdir(world.harness) == []


@pytest.mark.parametrize("is_gone", [True, False])
def test_working_files_that_are_gone_or_damaged_come_back_with_the_printed_command(world, ids, is_gone):
    shutil.rmtree(world.work.parent) if is_gone else write(world.work / "candidates.json", "[{")
    (result := world.cli("corrections", "label")).refused(NAME, "gone or damaged")
    process(["sh", "-c", result.err.split("`")[1]]).ok()
    assert "(1 of 4)" in label("")


def test_a_no_in_other_words_is_no_kind(world, ids):
    out = label("Nope\nno, that was fine\nnot really.\nno tests\n")
    assert list(labels_file(world)["labels"].values()) == [NO, NO, NO, {"kind": "no-tests"}]
    assert "Saved: a correction of the kind 'no tests'." in out
