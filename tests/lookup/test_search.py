import json

import pytest

from tests.support.world import everything_stored, fake_hex, fake_secret


def search(world, *arguments):
    return json.loads(world.cli("search", world.project, "--json", *arguments).ok().out)


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["diff"], "failed hidden mention later"),
        (["смотри"], "later"),
        (["needle"], "write"),
        (["unknown flag"], "failed hidden"),
        (["private output"], ""),
        (["--prompts"], "prompt later"),
        (["--prompts", "diff"], "later"),
        (["--prompts", "--calls", "Agent"], "prompt agent later"),
        (["--failed"], "failed hidden denied"),
        (["--failed", "--", "--stat"], "failed hidden"),
        (["--calls", "Bash(gh pr *)"], "failed hidden ok"),
        (["--calls", "Bash(gh pr:*)", "--failed"], "failed hidden"),
        (["--calls", "Bash(gh pr diff *--stat*)"], "failed hidden"),
        (["--calls", "Bash(gh pr)"], ""),
        (["--calls", "Bash(timeout *)"], "hidden"),
        (["--calls", "Bash(git commit -m 'run *)"], "mention"),
        (["--calls", "Bash(sleep *)"], "waiting"),
        (["--calls", "Edit(src/**)"], "write"),
        (["--calls", "Read(*.md)"], "inner"),
        (["--calls", "Read(**/[z-a])"], ""),
        (["--calls", "Task(Explore)"], "agent"),
        (["--calls", "*", "--since", "2026-11-03"], "waiting"),
        (["--prompts", "--until", "2026-11-03"], "prompt"),
        (["--hooks"], "hook"),
        (["--hooks", "--failed", "ruff"], "hook"),
    ],
)
def test_it_finds_each_case_once_and_in_order(world, ids, arguments, names):
    assert [row["id"] for row in search(world, *arguments)] == [ids[name] for name in names.split()]


def test_a_row_says_how_the_call_was_made_and_how_it_ended(world, ids):
    by_id = {row["id"]: row for row in search(world, "--calls", "*")}
    assert by_id[ids["failed"]] == {
        "id": ids["failed"],
        "kind": "call",
        "session": "session-one",
        "at": "2026-11-02T10:01:00.000Z",
        "tool": "Bash",
        "input": {"command": "gh pr diff 7 --stat"},
        "cut": False,
        "redacted": False,
        "cwd": "/p/repo",
        "agent": None,
        "skill": None,
        "outcome": "failed",
        "seconds": 20,
        "exit_code": 1,
        "error": "unknown flag: --stat",
    }
    outcomes = [by_id[ids[name]]["outcome"] for name in ("hidden", "ok", "denied", "waiting")]
    assert outcomes == ["failed-unflagged", "ok", "denied-by-owner", "unanswered"]
    assert (by_id[ids["denied"]]["error"], by_id[ids["inner"]]["agent"]) == ("not yet", "unnamed")
    written = by_id[ids["write"]]
    assert (written["cut"], written["input"]["content"]) == (
        True,
        f"{'a' * 1500}…[1,106 characters cut]…{'a' * 394}NEEDLE",
    )


def test_it_ends_with_the_counts_of_cases_and_sessions(world, ids):
    lines = world.cli("search", world.project, "diff").ok().out.splitlines()
    assert lines[:3] == [
        f"2026-11-02 10:01  session-  {ids['failed']}  failed, exit 1, 20.0 s",
        "    Bash: gh pr diff 7 --stat",
        "    ! unknown flag: --stat",
    ]
    assert lines[-1] == "4 cases in 2 sessions."
    assert world.cli("search", world.project, "zebra").ok().out == "0 cases in 0 sessions.\n"
    assert "aaaNEEDLE" in world.cli("search", world.project, "needle").ok().out


def test_it_takes_in_what_is_new_and_prints_no_secret_and_nothing_that_a_terminal_obeys(world):
    session = world.session()
    session.call("Bash", {"command": f"TOKEN={fake_hex()} deploy \x1b]0;x\x07 | cat"}, f"error: bad token={fake_hex()}")
    [row] = search(world, "--calls", "Bash(deploy *)")
    printed = world.cli("search", world.project).ok().out + world.cli("show", row["id"]).ok().out
    assert (row["redacted"], row["error"]) == (True, "error: bad token=<redacted>")
    assert [it for it in (fake_hex(), "\x1b", "\x07") if it in printed + json.dumps(row, ensure_ascii=False)] == []
    assert fake_hex() not in everything_stored(world)


def test_a_harness_pattern_hides_what_was_stored_without_it_and_is_not_undone_elsewhere(world):
    world.session().prompt("see ACME-4242")
    world.cli("archive").ok()
    world.settings("secrets: {patterns: ['ACME-\\d+']}")
    assert (search(world)[0]["text"], search(world, "4242")) == ("see <redacted>", [])
    assert "4242" not in world.cli("show", "s1").ok().out
    world.metrics()
    world.settings("")
    assert search(world)[0]["text"] == "see <redacted>"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--calls", "Bash(gh"], "permission rule"),
        (["--calls", "gh pr *"], "permission rule"),
        (["--calls", ""], "permission rule"),
        (["--calls", "mcp__db__run(drop *)"], "takes no pattern"),
        (["--calls", "bash(ls *)"], "spells it 'Bash'"),
        (["--since", "yesterday"], "YYYY-MM-DD"),
        (["--since", "2026-11-05", "--until", "2026-11-01"], "swap"),
        (["one", "two"], "unrecognized"),
        (["--faild"], "unrecognized"),
    ],
)
def test_bad_input_is_named(world, ids, arguments, words):
    world.cli("search", world.project, *arguments).refused(words)


def test_a_project_with_no_sessions(world, ids):
    result = world.cli("search", "/p/typo")
    assert (result.code, "No sessions of /p/typo" in result.err) == (1, True)


def test_secrets_that_only_their_place_in_a_call_or_a_paste_tells(world):
    session, secret = world.session(), "Zq7" + fake_secret(11)
    for text in ("the password is {}", "here is the new token:\n{}"):
        for paste in (secret, f"\n{secret}\n"):
            session.prompt(text.format(f'<pasted_content id="7c1a">{paste}</pasted_content id="7c1a">'))
    session.call("Bash", {"command": f"deploy --token {secret} now"}, f"Exit code 2\n'{secret}' not found", True)
    session.call("mcp__web__type", {"element": "Password input", "text": secret})
    session.call("mcp__web__fill", {"selector": "#password", "value": secret})
    session.call("mcp__sh__run", {"args": ["mysql", "--password", secret]})
    session.call("Write", {"file_path": "secrets/db_password.txt", "content": f"{secret}\n"})
    session.call("Write", {"file_path": "src/password.py", "content": "import hashlib"})
    session.call("mcp__web__type", {"element": "Search box", "text": "shoes"})
    assert len(search(world, "<redacted>")) == len(search(world)) - 2 == 9
    assert secret not in everything_stored(world)


def test_a_pattern_also_hides_the_sessions_folder_and_a_forgotten_part_is_named(world):
    world.project = "/p/ACME-4242"
    world.session().prompt("go")
    world.session("part", cwd="/p/ACME-4242/part").prompt("go")
    world.cli("archive", "--forget", "/p/ACME-4242/part").ok()
    world.settings("secrets: {patterns: ['ACME-\\d+']}")
    assert "left out 1 transcript of forgotten folders" in world.cli("search", world.project).ok().err
    assert world.cli("show", "s1").ok().out.startswith("Session s1 in /p/<redacted>\n")
