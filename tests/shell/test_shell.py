"""The quick splitter must agree with the grammar wherever it gives an answer."""

import random
import re

from harness_retro.shell import grammar
from harness_retro.shell.plain import plain_commands, without_heredocs

PROGRAMS = ["cat", "grep -n", "cd", "sudo head", "A=1 sed -n", "/bin/cat", "timeout 5 rg", "echo"]
WORDS = [
    "a",
    "src/b.py",
    "'c d'",
    '"e;f"',
    "g\\ h",
    "*.py",
    "$X",
    '"$X/y"',
    "--x=1",
    "'|'",
    "a'b'c",
    '"(x)"',
    "a#b",
    "..",
    "$(cat s)",
    "\"x $(cat 't u' | head v) y\"",
    "$(cat $(cat w))",
    "'$(cat no)'",
    "'<<x'",
]
ENDINGS = ["", "", "", " > out", " 2>/dev/null", " < in", " >> log 2>&1"]
JOINTS = [" && ", "; ", " | ", " || "]


def seen(commands):
    return [(it.words, it.folder, it.reads_pipe, it.writes_file, it.input_files) for it in commands]


def test_plain_lines_split_as_the_grammar_splits_them():
    chance = random.Random(8)
    for _ in range(1500):
        parts = []
        for _ in range(chance.randrange(1, 5)):
            words = [chance.choice(PROGRAMS), *chance.choices(WORDS, k=chance.randrange(1, 4))]
            # The grammar runs a substitution in the folder that `cd` is about to enter.
            words = [word for word in words if words[0] != "cd" or "$(" not in word]
            # The grammar takes the rest of a list into a pipeline of three that has a redirection.
            joints = [joint for joint in JOINTS if joint != " | " or parts[-1:] != [" | "]]
            parts += [" ".join(words) + chance.choice(ENDINGS), chance.choice(joints)]
        line = "".join(parts[:-1])
        if (plain := plain_commands(line, "/p", re.compile(""))) is not None:
            assert seen(plain) == seen(grammar.commands(line, "/p")), line
        else:
            assert re.search(r" \| .*\$\(", line)


def test_what_is_not_plain_is_left_to_the_grammar():
    for line in ("(cd a; cat b)", "echo `cat a`", "{ cat a; } > b", "cat <(ls)", "echo $(cat a; (b))", "cat 'open"):
        assert plain_commands(line, "/p", re.compile("cat")) is None, line


def test_a_here_document_is_dropped_unless_it_runs_commands():
    assert without_heredocs("a <<'E' | b\n$(cat x)\nE\nc <<-F\ntext\n\tF") == "a  | b\nc "
    assert without_heredocs(line := "a <<E\n$(cat x)\nE") == line
