"""The quick splitter must agree with the grammar wherever it gives an answer."""

import random
import re

import pytest

from harness_retro.shell import grammar, plain
from harness_retro.shell.command import Shell
from harness_retro.shell.parser import first_words, main_command, without_heredocs, without_setup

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


def plain_commands(line, folder, wanted):
    try:
        return list(plain.commands(line, Shell(folder, folder), wanted))
    except plain.NotPlainError:
        return None


def seen(commands):
    return [(it.words, it.folder, it.reads_pipe, it.writes_file, it.input_files, it.is_substituted) for it in commands]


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
        if (found := plain_commands(line, "/p", re.compile(""))) is not None:
            assert seen(found) == seen(grammar.commands(line, Shell("/p", "/p"), re.compile(""))), line
        else:
            assert re.search(r" \| .*\$\(", line)


@pytest.mark.parametrize(
    ("line", "words", "folder"),
    [
        ("sudo -u bob cat a", "cat a", "/p"),
        ("sudo -Eubob -g staff --prompt who --chdir=src -- cat a", "cat a", "/p/src"),
        ("sudo --user bob -D /q cat a", "cat a", "/q"),
        ("env -i -u NAME A=1 cat a", "cat a", "/p"),
        ("env -C src nice -n 5 cat a", "cat a", "/p/src"),
        ("env --chdir src env -C lib cat a", "cat a", "/p/src/lib"),
        ("env -C src true; cat a", "cat a", "/p"),
        ("timeout -s KILL -k 2 1.5d cat a", "cat a", "/p"),
        ('timeout "$LIMIT" cat a', "cat a", "/p"),
        ("ls | xargs -I % -P 4 -d , cat a", "cat a", "/p"),
        ("ls | xargs -0 -n1 -I{} cat a", "cat a", "/p"),
        ("/usr/bin/time -f %e -o log cat a", "cat a", "/p"),
        ("exec -a name cat a", "cat a", "/p"),
        ("cd src; find", "find", "/p/src"),
        ("A=1 cd src && find", "find", "/p/src"),
        ("command cd src && find", "find", "/p/src"),
        ("builtin cd src && \\\n  find", "find", "/p/src"),
        ("pushd a; pushd b; cat a", "cat a", "/p/a/b"),
        ("pushd a; pushd b; popd; cat a", "cat a", "/p/a"),
        ("pushd a >/dev/null; pushd b; popd; popd; cat a", "cat a", "/p"),
        ("pushd a; cd b; cd c; popd; cat a", "cat a", "/p"),
        ("cd a; popd; cat a", "cat a", "/p/a"),
        ("pushd a; pushd; cat a", "cat a", "/p"),
        ("pushd a; pushd b; pushd +2; cat a", "cat a", "/p"),
        ("pushd a; pushd b; pushd -1; cat a", "cat a", "/p/a"),
        ("pushd a; pushd b; popd +1; popd; cat a", "cat a", "/p"),
        ("pushd a; pushd b; popd; cd -; cat a", "cat a", "/p/a/b"),
        ("pushd a; echo $(popd; cat a)", "cat a", "/p"),
        ("pushd a; echo $(popd; cat b); cat a", "cat a", "/p/a"),
    ],
)
@pytest.mark.parametrize("parser", [plain, grammar], ids=["plain", "grammar"])
def test_both_parsers_see_through_launchers_and_follow_the_folder(parser, line, words, folder):
    *_, last = parser.commands(line, Shell("/p", "/p"), re.compile("cat|find"))
    assert (last.words, last.folder) == (words.split(), folder)


def test_what_is_not_plain_is_left_to_the_grammar():
    for line in ("(cd a; cat b)", "echo `cat a`", "{ cat a; } > b", "cat <(ls)", "echo $(cat a; (b))", "cat 'open"):
        assert plain_commands(line, "/p", re.compile("cat")) is None, line


def test_a_here_document_is_dropped_unless_it_runs_commands():
    assert without_heredocs("a <<'E' | b\n$(cat x)\nE\nc <<-F\ntext\n\tF") == "a  | b\nc "
    assert without_heredocs(line := "a <<E\n$(cat x)\nE") == line


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "timeout 60 git push",
        "timeout -k 5 1.5m nice -n 5 /usr/bin/git push origin",
        "(cd a && git push)",
        "{ cd a; git push; } 2>&1 | tail",
        "\\\n  git push",
        "cd a && \\\n  git \\\n  push",
        "# Send it.\ngit push",
        "TOKEN=<redacted> git push",
        "TOKEN=<redacted>; export A=1; git push",
        "sudo -u bob env -C a GIT_TRACE=1 git 'push'",
        'pushd "$(git rev-parse --show-toplevel)" >/dev/null && git push',
        "(NAME=$(date); git push)",
        "for name in $(ls); do git push $name; done",
        "if ! git push; then echo failed; fi",
        "git push <<'EOF'\nit's text\nEOF",
        "git push -o 'cut sh…",
        "timeout 9 git push -o \"$(cat <<'EOF'\n## It's (cut) sh…",
        "for name in a b\ndo\n  git push $name\ndone",
    ],
)
def test_the_main_command_is_found_behind_whatever_leads_up_to_it(line):
    command = main_command(line)
    assert (command.program, command.words[1]) == ("git", "push")


def test_the_main_command_of_unusual_lines():
    assert main_command("login <redacted> > out").words == ["login", "<redacted>"]
    assert main_command("NOW=$(date -u)").words == ["date", "-u"]
    assert main_command("command -v gh").words == ["command", "-v", "gh"]
    assert main_command("[ -f a ] && cat a").program == "["
    assert [main_command(line) for line in ("", "cd a", "A=1")] == [None] * 3
    assert main_command("env | sort").words == ["env"]


def test_a_line_that_is_not_bash_goes_by_its_first_words():
    assert first_words("cd D:\\app; Remove-Item D:\\app\\a.txt") == ("Remove-Item", "D:\\app\\a.txt")
    assert (first_words("./bin/build"), first_words(" ")) == (("build",), ())
    assert without_setup(" cd 'a b' && A=1 sudo make  test ") == "make  test"
