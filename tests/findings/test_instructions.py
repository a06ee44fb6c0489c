"""Instructions that are stale, never loaded, too thin or not followed."""

import pytest

from tests.support.advice import fail, instructions, say
from tests.support.harness_rig import described
from tests.support.world import section

STALE = "stale-instruction/CLAUDE.md"
DEPLOY = instructions("Deploy with `scripts/deploy.sh`.") | {"scripts/deploy.sh": "echo deploying the shop\n"}
ASKS_FOR_A_MODEL = "Always pass `model` when you launch a subagent."


def launch(session, kind="general-purpose", **arguments):
    return session.call("Agent", {"description": "look", "subagent_type": kind, **arguments})


def test_a_deleted_script_is_one_finding_with_the_failures_that_it_caused(retro):
    retro.commit(DEPLOY)
    retro.commit({"scripts/deploy.sh": None}, "11-03")
    error = "bash: ./scripts/deploy.sh: No such file or directory"
    failed = [fail(session, "./scripts/deploy.sh", error, 127) for session in retro.sessions(5)[2:]]
    finding = retro.only(STALE).says(
        *("`CLAUDE.md` is out of date: it names `scripts/deploy.sh`", "It was removed on 2026-11-03."),
        *("**Cost:** 3 failed calls, 4 sessions with this fault.", "- `CLAUDE.md:7`, since 2026-09-01: `` Deploy with"),
        "**Change:** Correct or delete these lines.",
    )
    assert finding.ids == failed[::-1]


def test_a_moved_script_and_a_removed_task_are_named_with_their_successor(retro):
    tasks = {"package.json": {"scripts": {"check": "tsc", "test": "jest"}}}
    retro.commit(DEPLOY | tasks | instructions("Deploy with `scripts/deploy.sh`.", "Run `npm run check` first."))
    moved = {"scripts/deploy.sh": None, "tools/deploy.sh": DEPLOY["scripts/deploy.sh"]}
    retro.commit(moved | {"package.json": {"scripts": {"test": "jest"}}}, "10-20")
    retro.sessions(1)
    retro.only(STALE).says(
        "`npm run check`", "`CLAUDE.md:7`", "`CLAUDE.md:8`", "`scripts/deploy.sh` seems to be `tools/deploy.sh` now."
    )


def test_a_deleted_skill_is_one_finding_with_the_calls_for_it(retro):
    skill = ".claude/skills/release/SKILL.md"
    retro.commit(instructions("Use the /release skill to publish.") | {skill: described("release")})
    retro.commit({skill: None}, "10-20")
    for session in retro.sessions(3):
        session.call("Skill", {"skill": "release"}, "Unknown skill: release", is_error=True)
    retro.only(STALE).says("it names `release`", "3 failed calls", "> Unknown skill: release")


def test_a_harness_in_order_and_a_file_that_git_ignores_are_no_finding(retro):
    lines = ["Deploy with `scripts/deploy.sh`.", "The keys are in `config/local.yaml`.", "@AGENTS.md"]
    others = {".gitignore": "config/local.yaml\n", "config/shop.yaml": "a: 1", "AGENTS.md": "Be brief.\n"}
    retro.commit(DEPLOY | instructions(*lines) | others | {".claude/skills/ship/SKILL.md": described("ship")})
    retro.sessions(3)
    assert retro.findings() == {}


def test_a_stale_skill_matters_only_once_a_session_has_used_it(retro):
    skill = {".claude/skills/ship/SKILL.md": described("ship") + "Run `scripts/deploy.sh`.\n"}
    retro.commit(DEPLOY | instructions() | skill)
    retro.commit({"scripts/deploy.sh": None}, "10-20")
    sessions = retro.sessions(3)
    assert retro.findings() == {}
    sessions[0].typed_skill("ship")
    retro.only("stale-instruction/claude_skills_ship_SKILL.md").says("1 session with this fault", "SKILL.md:6`")


@pytest.mark.parametrize(("is_mended", "verdict"), [(True, "improved"), (False, "no-clear-change")])
def test_a_stale_instruction_is_judged_at_the_next_retro(retro, world, is_mended, verdict):
    retro.commit(DEPLOY)
    retro.commit({"scripts/deploy.sh": None}, "09-20")
    retro.sessions(6, "10-01")
    assert list(retro.first()) == [STALE]
    if is_mended:
        retro.commit(instructions("A push deploys."), "10-15")
    retro.sessions(6)
    assert retro.verdicts()[STALE][0] == verdict
    row = section(world.draft.read_text(), "What worked").split("| RT-1 ")[1].split(" | ")
    assert row[2:5] == ["Cases", "1", "0" if is_mended else "1"]


def test_a_stale_skill_that_nobody_used_since_has_not_improved(retro):
    retro.commit(DEPLOY | instructions() | {".claude/commands/ship.md": "Run `scripts/deploy.sh`.\n"})
    retro.commit({"scripts/deploy.sh": None}, "09-20")
    retro.sessions(1, "10-01")[0].typed_skill("ship")
    [key] = retro.first()
    retro.sessions(1)
    assert retro.verdicts()[key][0] == "no-clear-change"


def test_each_reason_for_which_the_client_never_loads_a_file(retro, world):
    retro.commit(instructions("The rules are in AGENTS.md.") | {"src/cart.py": "total = 0\n"})
    files = {
        "AGENTS.md": "Be brief.\n",
        ".claude/skills/ship.md": described("ship"),
        ".claude/rules/web.md": "---\npaths: [web/**]\n---\nUse hooks.\n",
        ".claude/agents/tester.md": "---\nname: tester\n---\nTest.\n",
    }
    retro.commit(files, "11-04")
    retro.sessions(5)
    expected = {
        "not-imported": (
            "`AGENTS.md`, since 2026-11-04",
            "`CLAUDE.md:7`, since 2026-09-01",
            "Add the line `@AGENTS.md`",
        ),
        "misnamed": ("Move `.claude/skills/ship.md` to `.claude/skills/ship/SKILL.md`.",),
        "paths-match-nothing": ("Correct the `paths` in `.claude/rules/web.md`",),
        "no-description": ("Give `.claude/agents/tester.md` front matter",),
    }
    found = retro.findings()
    assert sorted(found) == sorted(f"unloaded/{why}" for why in expected)
    for why, parts in expected.items():
        found[f"unloaded/{why}"].says("The client never loads", "**Cost:** 3 sessions with this fault.", *parts)


@pytest.mark.parametrize("listed", ["review", "ship"])
def test_a_skill_in_another_agents_folder_is_judged_by_the_list_that_sessions_got(retro, world, listed):
    retro.commit(instructions() | {".agents/skills/ship/SKILL.md": described("ship")})
    for number in range(2):
        session = world.session(f"s{number}", start=f"2026-11-02T1{number}:00")
        session.record("attachment", attachment={"type": "skill_listing", "content": f"- {listed}: Does it"})
        session.reply("Hello.")
    if listed == "ship":
        assert retro.findings() == {}
    else:
        retro.only("unloaded/outside-skills-folder").says(
            "`ship` is missing from the list of skills that 2 sessions got", "a link such as `.claude/skills/ship`"
        )


def test_an_order_to_read_a_document_is_judged_from_its_day_by_the_sessions_that_edit_code(retro):
    retro.commit(instructions() | {"docs/design.md": "Keep it small.\n"})
    retro.commit(instructions("Always read `docs/design.md` before you start."), "11-04")
    early, _, reading, writing_prose, *editing = retro.sessions(7)
    reading.call("Read", {"file_path": "/p/repo/docs/design.md"})
    writing_prose.call("Edit", {"file_path": "/p/repo/README.md"})
    for session in (early, reading, *editing[:2]):
        session.call("Edit", {"file_path": "/p/repo/src/cart.py"})
    assert retro.findings() == {}
    editing[2].call("Write", {"file_path": "/p/repo/src/cart.py"})
    retro.only("unread-document/docs_design.md").says(
        *("Of 4 sessions that edited code after the order came in, 3 never opened it.", "3 sessions with this fault"),
        *("`CLAUDE.md:7`, since 2026-11-04", "import it into `CLAUDE.md`"),
    )
    # The check that its patch adds is broken by the same sessions, and makes no second finding.
    retro.world.cli("apply", "RT-1").ok()
    retro.only("unread-document/docs_design.md")
    assert retro.world.kept()["metrics"]["checks"]["read-design-first"]["broken"] >= 3


def test_thin_instructions_beside_sessions_that_explore_the_project_anew(retro):
    retro.commit(instructions())
    for session in retro.sessions(3) * 2:
        launch(session, "Explore")
    assert retro.findings() == {}
    retro.commit({"CLAUDE.md": "Be brief.\n"}, "09-02")
    retro.only("thin-instructions").says(
        "`CLAUDE.md` is a single line", "6 times, in 3 sessions", "`CLAUDE.md:1`, since 2026-09-02", "Run `/init`"
    )


def test_subagents_with_no_model_count_from_the_day_of_the_line_and_only_if_their_type_sets_none(retro):
    agents = {
        ".claude/agents/tester.md": described("tester", "model: haiku\n"),
        ".claude/agents/writer.md": described("writer"),
    }
    retro.commit(instructions() | agents)
    sessions = retro.sessions(5)
    for session in sessions:
        launch(session, "tester")
        launch(session, "Explore")
        launch(session, model="opus")
    retro.commit(instructions(ASKS_FOR_A_MODEL), "11-04")
    for session in sessions[:2] * 2:
        launch(session)
    assert retro.findings() == {}
    unnamed = [launch(sessions[2]), launch(sessions[3], "writer"), sessions[4].call("Agent", {"description": "look"})]
    finding = retro.only("unnamed-subagents").says(
        "3 of 22 launches, in 3 sessions", "`CLAUDE.md:7`, since 2026-11-04", "The line alone has not held."
    )
    assert finding.ids == unnamed[::-1]


def test_subagents_may_take_the_sessions_model_where_the_instructions_do_not_ask_for_one(retro):
    retro.commit(instructions())
    for session in retro.sessions(4):
        launch(session)
    assert retro.findings() == {}
    retro.commit({"CLAUDE.md": None}, "09-02")
    retro.only("unnamed-subagents").says("4 of 4 launches", "If you want the session's model, nothing needs to change.")


@pytest.mark.parametrize(("version", "found"), [("2.0.10", 1), ("9.0.0", 0)])
def test_an_agents_file_alone_is_loaded_only_by_a_client_that_is_new_enough(retro, world, version, found):
    retro.commit({"AGENTS.md": instructions()["CLAUDE.md"]})
    for day in range(2, 5):
        session = world.session(f"s{day}", start=f"2026-11-0{day}T10:00")
        session.common = {"version": version}
        say(session, "hello")
    shown = [it.says("`AGENTS.md`", version, "`@AGENTS.md`") for it in retro.findings().values()]
    assert len(shown) == found


def test_a_drawing_of_the_folders_that_shows_a_file_which_is_gone(retro):
    drawing = instructions("```", "src/", "├── cart.py    # creates orders", "├── tax.py", "└── draft.py", "```")
    retro.commit(drawing | {"src/cart.py": "", "src/tax.py": "# Tax.\n"})
    retro.commit({"src/cart.py": None}, "10-20")
    retro.sessions(2)
    finding = retro.only("stale-instruction/CLAUDE.md").says("it names `cart.py`\n", "removed on 2026-10-20")
    finding.says("`CLAUDE.md:9`")


@pytest.mark.parametrize("file", [".claude/agents/shipper.md", "web/CLAUDE.md"])
def test_a_stale_agent_or_a_subfolders_instructions_matter_once_a_session_was_given_them(retro, file):
    retro.commit(DEPLOY | instructions() | {file: described("shipper") + "Run `scripts/deploy.sh`.\n"})
    retro.commit({"scripts/deploy.sh": None}, "10-20")
    session = retro.sessions(2)[0]
    assert retro.findings() == {}
    session.call("Agent", {"subagent_type": "shipper", "prompt": "Ship."}, "Shipped.")
    loaded = {"type": "nested_memory", "path": "/p/repo/web/CLAUDE.md", "content": {"content": "Run."}}
    session.record("attachment", attachment=loaded)
    [finding] = retro.findings().values()
    finding.says(f"`{file}` is out of date", "1 session with this fault")
