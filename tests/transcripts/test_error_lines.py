import pytest

from harness_retro.transcripts.error_lines import hides_an_error, telling_lines

NOISE = "".join(f"compiling part {number}\n" for number in range(50))


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("grep -r x --include=*.cs .", "(eval):1: no matches found: --include=*.cs"),
        ("echo ===; ls", "zsh:1: == not found"),
        ("python -m pytest | tail", "/bin/bash: line 1: python: command not found"),
        ("python3 -m pytest | tail", "/usr/bin/python3: No module named pytest"),
        ("cat a b | head", "cat: b: No such file or directory"),
        ("gh pr diff --stat | head", "unknown flag: --stat"),
        ("git log x | head", "fatal: bad revision 'x'"),
        ("pytest | tail", "===== 2 failed, 14 passed in 0.3s ====="),
        ("cargo build 2>&1 | tail", "error[E0432]: unresolved import"),
        ("go test ./...; echo done", "--- FAIL: TestSum (0.00s)"),
        ("tsc || true", "a.ts(1,2): error TS2538: no"),
        ("python a.py | sort", "KeyError: 'x'"),
    ],
)
@pytest.mark.parametrize("colour", ["", "\x1b[31m"])
def test_a_failure_is_seen_though_the_exit_code_hid_it_and_only_its_line_is_kept(command, line, colour):
    output = f"{NOISE}{colour}{line}\n{NOISE}"
    assert hides_an_error(command, output)
    assert telling_lines(output, is_hidden=True) == line
    assert line in telling_lines(output)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail", "===== 14 passed, 0 failed ====="),
        ("make | tail", "0 failed\nerrors: none"),
        ("grep -rn Error src | head", "src/a.py:12:    raise OSError('No such file or directory')"),
        ("cat build.log | tail", "error: could not compile"),
        ("gh run view 1 --log-failed | tail", "FAILED tests/test_a.py::test_b"),
        ("./report", "error: this is only an example"),
    ],
)
def test_a_success_that_speaks_of_errors_is_none(command, output):
    assert not hides_an_error(command, output)


def test_the_telling_lines_of_a_long_failure_are_its_first_errors_and_its_last():
    errors = "".join(f"error: number {number}\n" for number in range(20))
    kept = telling_lines(f"{NOISE}{errors}{NOISE}").splitlines()
    assert kept == [f"error: number {number}" for number in (0, 1, 2, 17, 18, 19)]


def test_a_failure_in_unknown_words_keeps_both_its_ends_and_a_short_one_stays_whole():
    assert telling_lines(NOISE).splitlines() == [f"compiling part {number}" for number in (0, 1, 2, 48, 49)]
    assert telling_lines("one\n\n  two\n" + "x" * 400) == "one\ntwo\n" + "x" * 299 + "…"
