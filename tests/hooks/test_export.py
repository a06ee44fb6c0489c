from tests.support.world import ALLOW, NAME, SINCE, append, fake_hex, rows, write


def export(world, since=SINCE):
    world.cli("hooks", "export", world.project, "--since", since).ok()
    return rows(world.fixtures / f"hook-blocks-{since}.jsonl")


def test_a_block_before_since_is_not_exported_and_the_earlier_export_stays_as_it_is(world):
    earlier = write(world.fixtures / "hook-blocks-2026-10-12.jsonl", '{"id":  "2026-10-12-001"}\n')
    session = world.session(start="2026-10-30T10:00")
    session.blocked("Bash", {"command": "early"}, "guard.sh", "BLOCKED")
    session.jump_to("2026-11-01T10:00")
    session.blocked("Bash", {"command": "late"}, "guard.sh", "BLOCKED")
    assert [(row["id"], row["input"]) for row in export(world)] == [("2026-11-01-001", {"command": "late"})]
    assert earlier.read_text() == '{"id":  "2026-10-12-001"}\n'


def test_a_row_has_all_that_a_replay_needs_and_a_subagents_block_is_exported_too(world):
    world.project = "/home/me/repo"
    session = world.session()
    session.prompt("go")
    helper = session.subagent("a")
    helper.cwd = "/home/me/repo/.claude/worktrees/x/src"
    helper.common = {"gitBranch": "feat/x", "agentId": "a", "permissionMode": "plan"}
    call = helper.blocked("Bash", {"command": f"tea --token {fake_hex()}"}, "guard.sh", "BLOCKED: no plan")
    helper.blocked("Write", {"file_path": "a", "content": "x" * 9000}, "plan.sh", "BLOCKED")
    first, second = export(world)
    assert first == {
        "id": "2026-11-01-001",
        "at": "2026-11-02T10:00:20.000Z",
        "project": "/home/me/repo",
        "session": "s1",
        "hook": "guard.sh",
        "tool": "Bash",
        "input": {"command": "tea --token <redacted>"},
        "cwd": "/home/me/repo/.claude/worktrees/x/src",
        "root": "/home/me/repo/.claude/worktrees/x",
        "home": "/home/me",
        "branch": "feat/x",
        "permission_mode": "plan",
        "agent_id": "a",
        "redacted": True,
        "message": "BLOCKED: no plan",
        "tool_use_id": call,
        "started_in": "/home/me/repo",
        "schema": 1,
    }
    assert (second["redacted"], second["input"]["content"]) == (False, "x" * 9000)


def test_the_folder_that_a_session_began_in_is_redacted_too(world):
    world.settings("secrets: {patterns: ['ACME-\\d+']}")
    world.blocks(1, session=world.session(cwd=f"{world.project}/ACME-123"))
    assert export(world)[0]["started_in"] == "/p/repo/<redacted>"


def test_an_id_keeps_its_call_whatever_is_exported_later(world):
    first = world.blocks(2)
    before = export(world)
    first.path.unlink()
    world.blocks(1, session=world.session("older", start="2026-11-01T08:00"))
    export(world)
    world.project = "/p/other"
    world.blocks(1, session=world.session("theirs"))
    after = export(world)
    assert after[:2] == before
    assert [(row["id"], row["session"]) for row in after[2:]] == [
        ("2026-11-01-003", "older"),
        ("2026-11-01-004", "theirs"),
    ]


def test_with_no_block_there_is_no_export_no_corpus_and_no_stop(world):
    world.session().prompt("one")
    world.run().ok()
    assert sorted(path.name for path in world.retros.iterdir()) == [f"{NAME}.md", f"{NAME}.metrics.json"]


def test_a_damaged_export_is_named_and_left_alone(world):
    world.blocks(1)
    export(world)
    world.label(ALLOW)
    append(world.fixtures / f"hook-blocks-{SINCE}.jsonl", "<<<<<<< HEAD\n")
    before = world.kept_files()
    world.run().refused(f"hook-blocks-{SINCE}.jsonl:2", "git")
    assert world.kept_files() == before


def test_labels_left_from_a_deleted_export_never_land_on_other_calls(world):
    session = world.blocks(1)
    labels = world.label(ALLOW)
    world.run().ok()
    path = world.fixtures / f"hook-blocks-{SINCE}.jsonl"
    whole = path.read_bytes()
    path.unlink()
    world.run().ok()
    assert path.read_bytes() == whole

    path.unlink()
    session.path.unlink()
    world.blocks(1, session=world.session("another"))
    before = world.kept_files()
    world.run().refused(labels, f"{SINCE}-001", "another call")
    assert world.kept_files() == before


def test_a_label_with_an_unknown_id_is_named_before_new_blocks_are_exported(world):
    session = world.blocks(1)
    world.label(ALLOW)
    world.run().ok()
    world.blocks(1, session=session)
    world.label(ALLOW, None, ALLOW)
    before = world.kept_files()
    world.run().refused(f"{SINCE}-003")
    assert world.kept_files() == before
