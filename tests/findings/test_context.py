"""What the start context is made of, what made it grow, and output that never reaches the agent."""

from tests.support.advice import instructions

REFERENCE = {"docs/api.md": f"{'An endpoint':.<39}\n" * 1000}


def start(world, day, context, skills=1):
    session = world.session(f"s{day}", start=f"2026-{day}T10:00")
    listing = "".join(f"{f'- skill{number}: Does it':<39}\n" for number in range(skills))
    session.record("attachment", attachment={"type": "skill_listing", "content": listing})
    session.prompt("hello")
    session.reply("Hello.", context=context)
    return session


def test_a_file_that_was_imported_within_the_period_is_named_with_its_day(retro, world):
    retro.commit(instructions())
    retro.commit(instructions("@docs/api.md") | REFERENCE, "11-06")
    for day in range(2, 10):
        start(world, f"11-0{day}", 20_000 if day < 6 else 30_000, skills=10)
    retro.only("start-context").says(
        *("the last 4 sessions is 30,000 tokens, against 20,000 in the first", "**Cost:** $"),
        "made of: `docs/api.md` 10,000, the list of skills 100, `CLAUDE.md` 20, the client's own prompt",
        *(
            "all else 19,880.",
            "- `docs/api.md:1`, since 2026-11-06",
            "Trim `docs/api.md`, which grew most, by about 10,000",
        ),
    )


def test_a_list_of_skills_that_grew_is_named(retro, world):
    for day in range(2, 10):
        start(world, f"11-0{day}", *((20_000, 10) if day < 6 else (28_000, 810)))
    retro.only("start-context").says("Trim the list of skills, which grew most, by about 8,000 tokens.")


def test_growth_within_a_period_that_the_harness_does_not_explain_is_no_finding(retro, world):
    retro.commit(instructions("@docs/api.md") | REFERENCE)
    for day in range(2, 10):
        start(world, f"11-0{day}", 20_000 if day < 6 else 30_000)
    assert retro.findings() == {}


def test_a_file_that_came_in_between_two_retros_is_named(retro, world):
    retro.commit(instructions())
    for day in range(2, 6):
        start(world, f"10-0{day}", 20_000)
    assert retro.first() == {}
    retro.commit(instructions("@docs/api.md") | REFERENCE, "10-20")
    for day in range(2, 6):
        start(world, f"11-0{day}", 30_000)
    retro.only("start-context").says(
        "against 20,000 at the last retro", "- `docs/api.md:1`, since 2026-10-20", "Trim `docs/api.md`"
    )


def test_instructions_that_have_grown_too_long_are_shown_with_their_longest_sections(retro, world):
    def of_length(lines):
        return instructions("## Style", "Be brief.", "## Endpoints", *[f"{'An endpoint':.<39}"] * lines)

    retro.commit(of_length(990))
    for day in range(2, 5):
        start(world, f"11-0{day}", 30_000)
    assert retro.findings() == {}
    retro.commit(of_length(1000), "09-02")
    finding = retro.only("long-instructions/CLAUDE.md").says("10,030 tokens", "**Cost:** $", "**Change:** ")
    finding.says("- `CLAUDE.md:9`, since 2026-09-01: `## Endpoints`\n\n**Change:**")


def test_a_long_file_that_made_the_context_grow_is_one_finding(retro, world):
    retro.commit(instructions("@docs/api.md") | {"docs/api.md": REFERENCE["docs/api.md"] * 2}, "11-06")
    for day in range(6, 10):
        start(world, f"11-0{day}", 40_000)
    retro.only("long-instructions/docs_api.md").says("- `docs/api.md`, since 2026-11-06")
    retro.forget()
    for day in range(2, 6):
        start(world, f"11-0{day}", 20_000)
    retro.only("start-context").says("Trim `docs/api.md`")


def test_a_command_whose_shell_lines_print_too_much(retro):
    retro.commit(instructions() | {".claude/commands/overview.md": "Look around.\n\n!`find . -type f`\n"})
    typed = []
    for session in retro.sessions(2):
        typed.append(session.typed_skill("overview"))
        cut = "Look around.\n\n<persisted-output>\nOutput too large (50KB). Preview: …</persisted-output>"
        session.prompt([{"type": "text", "text": cut}], isMeta=True)
    finding = retro.only("left-out-output/overview").says(
        *("What `/overview` gathers is too large", "twice, in 2 sessions", "51.2 kB were cut"),
        *(
            "2 sessions with this fault",
            "- `.claude/commands/overview.md:3`, since 2026-09-01",
            "Make its shell lines print less",
        ),
    )
    assert finding.ids == typed[::-1]
