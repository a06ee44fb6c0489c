import re
import shutil

from tests.support.world import git


def test_the_exchange_around_a_call(world, ids):
    assert world.cli("show", ids["hidden"][:12], "--around", "1").ok().out.splitlines() == [
        "Session session-one in /p/repo",
        "               … 1 more",
        "",
        "2026-11-02 (UTC)",
        "  10:00  You   Look at the PR",
        "               … 1 more",
        "  10:01  Call  Bash: gh pr diff 7 --stat",
        f"                 failed, exit 1, 20.0 s  {ids['failed']}",
        "                 ! unknown flag: --stat",
        "> 10:01  Call  Bash",
        "                 command: cd a && timeout 9 gh pr diff --stat | head",
        "                 in /p/repo, on fix",
        f"                 failed, but not flagged, 20.0 s  {ids['hidden']}",
        "                 ! unknown flag: x",
        "  10:02  Call  Bash: gh pr view 7",
        f"                 ok, 20.0 s  {ids['ok']}",
        "               … 5 more",
    ]


def test_every_id_that_search_and_the_candidates_print_is_shown(world, ids):
    for identity in [*ids.values(), "a1", *(candidate["id"] for candidate in world.candidates())]:
        assert len(re.findall(r"^> ", world.cli("show", identity).ok().out, re.MULTILINE)) == 1, identity
    assert re.search(
        r"> .* Hook  Stop: ./lint.sh\n +failed, 1.5 s\n +! no ruff", world.cli("show", ids["hook"][:5]).out
    )


def test_a_session_is_shown_whole_with_what_was_loaded_and_its_subagents_real_models(world, ids):
    shown = world.cli("show", "session-o").ok().out
    assert "Load  skills, 31 characters: review, ship" in shown
    assert "Agent I will read the diff." in shown
    assert "started Explore on claude-sonnet-5" in shown
    assert "denied by owner, 20.0 s" in shown


def test_the_agents_words_before_a_denial_come_before_the_denied_call(world):
    session = world.session()
    session.prompt("go")
    session.reply("First words.")
    session.call("Read", {"file_path": "a"})
    session.reply("Now I push.")
    session.denied("Bash", {"command": "git push"})
    world.cli("archive").ok()
    shown = world.cli("show", "s1").ok().out
    places = [shown.index(it) for it in ("You   go", "First words", "Read: a", "Now I push", "git push", "interrupted")]
    assert places == sorted(places)


def test_an_id_that_is_unknown_or_too_short(world, ids):
    unknown = world.cli("show", "nothing")
    assert (unknown.code, "no id that begins with 'nothing'" in unknown.err) == (1, True)
    world.cli("show", "toolu_").refused("several ids", ids["failed"])
    world.cli("show", "session-").refused("session-one, session-two.")
    world.cli("show", "RT-3").refused("is a finding")
    world.cli("show", " ").refused("ID is empty")
    world.cli("show", "session-one", "--around", "-1").refused("--around")


def test_projects_folds_worktrees_in_and_needs_no_transcripts(world):
    main, linked = world.local_project(), world.root / "elsewhere"
    git(main, "init")
    git(main, "commit", "--allow-empty", "-m", "first")
    git(main, "worktree", "add", str(linked))
    assert world.cli("projects").code == 1
    folders = [
        main,
        linked,
        "/p/shop",
        "/p/shop/.claude/worktrees/x/src",
        "/p/shop.wt/y",
        "/w/worktrees/shop/z",
        "d:\\a",
    ]
    for number, folder in enumerate(folders, start=1):
        world.session(f"s{number}", cwd=str(folder), start=f"2026-11-0{number}T10:00").reply(
            "so", context=40, output=10**5
        )
    shutil.copy(world.session("s1").path, world.session("fork").path)
    listed = world.cli("projects").ok().out
    assert [line.split() for line in listed.splitlines()[1:4]] == [
        ["1", "2026-11-07", "$1.00", "D:\\a"],
        ["4", "2026-11-06", "$4.00", "/p/shop"],
        ["3", "2026-11-02", "$2.00", str(main)],
    ]
    shutil.rmtree(world.claude)
    assert world.cli("projects").ok().out == listed
