"""The rows are the client's documented examples, and their like."""

import pytest

from harness_retro.harness.permission_rules import Places
from harness_retro.harness.permissions import Request, Rule, approving_rules, stopping_rule

PLACES = Places("/home/me/p", "/home/me/p", "/home/me")


def request(call, places=PLACES):
    tool, subject = ("Bash", call) if isinstance(call, str) else call
    field = {"Bash": "command", "PowerShell": "command", "Monitor": "command", "Grep": "path"}.get(tool, "file_path")
    return Request(tool, subject if isinstance(subject, dict) else {field: subject}, places)


def rules(effect, *written, **traits):
    return [Rule(effect, it, "settings.json", **traits) for it in written]


@pytest.mark.parametrize(
    ("denied", "stopped", "passed"),
    [
        (
            ["Bash(rm *)"],
            ["rm", "cd a && A=1 rm b", 'echo "$(rm a)"', "timeout 3 rm a", "stdbuf -oL rm a", ("Monitor", "rm a")],
            ["/bin/rm a", "bash -c 'rm a'", "git commit -m 'a; rm b'", "rmdir a", ("PowerShell", "rm a")],
        ),
        (["Bash(git push:*)"], ["git  push -f"], ["git -C . push", "git 'push'", "cat <<E\ngit push\nE"]),
        (["Bash(* --help *)"], ["npm --help x"], ["npm --help"]),
        (["PowerShell(Get-ChildItem *)"], [("PowerShell", "cd a; DIR b")], [("PowerShell", "echo 'a; dir'"), "ls"]),
        (
            ["Read(.env)"],
            [("Read", "a/.env"), ("Write", ".env"), "cd a; cat .env", "tail -3 .env", "wc < .env"],
            [("Read", "/home/me/.env"), ("NotebookEdit", ".env"), "grep -r key .", "echo .env"],
        ),
        (
            ["Edit(/src/**)"],
            [("Write", "src/a"), "echo a >> src/a", "ls | tee src/a", "sed -i s/a/b/ src/a", 'cd src; ls > "a b"'],
            [("Edit", "lib/src/a"), ("Read", "src/a"), "cat src/a", "echo '> src/a'", "cd src; ls 2>&1"],
        ),
        (["Read(secrets/**)"], [("Read", "a/secrets/b"), ("Grep", "secrets")], [("Read", "secrets.md")]),
        (["Read(*.env)", "Read(!sample.env)"], [("Read", "a.env")], [("Read", "sample.env")]),
        (["Read(!sample.env)", "Read(*.env)"], [("Read", "sample.env")], [("Read", "a")]),
        (["Write(docs/**)", "mcp__db(x)"], [], [("Write", "docs/a"), ("mcp__db__query", {})]),
        (["Write", "mcp__*"], [("Write", "a"), ("mcp__db__query", {})], [("Edit", "a")]),
        (["Agent(model:opus)"], [("Agent", {"model": "opus"})], [("Agent", {"model": "haiku"}), ("Agent", {})]),
        (["Bash(run_in_background:true)"], [("Bash", {"command": "ls", "run_in_background": True})], ["ls"]),
        (["Bash(command:rm *)"], [], ["rm a"]),
    ],
)
def test_what_a_deny_rule_stops(denied, stopped, passed):
    found = [call for call in stopped + passed if stopping_rule(rules("deny", *denied), request(call))]
    assert found == stopped


def test_deny_comes_before_ask_and_allow_has_no_say():
    every = rules("allow", "Bash(git *)") + rules("ask", "Bash(git *)") + rules("deny", "Bash(git push *)")
    assert [stopping_rule(every, request(it)).effect for it in ("git push", "git log")] == ["deny", "ask"]


def test_a_path_in_the_users_settings_starts_at_the_users_folder():
    users = rules("deny", "Read(/keys/**)", is_users=True)
    assert stopping_rule(users, request(("Read", "/home/me/.claude/keys/a")))
    assert not stopping_rule(users, request(("Read", "/home/me/p/keys/a")))


def test_a_windows_path_is_matched_in_its_posix_form():
    call = request(("Read", "D:\\p\\.env"), Places("D:\\p", "D:\\p", "C:\\Users\\me"))
    assert [bool(stopping_rule(rules("deny", f"Read(//{drive}/**/.env)"), call)) for drive in "dc"] == [True, False]


@pytest.mark.parametrize(
    ("call", "count"),
    [
        ("cd a && npm test | tail", 1),
        ("npm test && make", 2),
        ("npm test && rm a", 0),
        ("ls", 0),
        (("Write", "src/a"), 1),
        (("Write", "lib/src/a"), 0),
    ],
)
def test_a_call_is_approved_only_if_each_of_its_commands_is(call, count):
    allowed = rules("allow", "Bash(npm test *)", "Bash(make)", "Edit(src/**)")
    assert len(approving_rules(allowed, request(call))) == count
