import pytest

from tests.support.advice import shell
from tests.support.world import write

NO_NPM = {"no-npm": {"chances": 1, "broken": 1, "stopped": 0}}


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ('{never: "npm install"}', "Bash(npm install *)"),
        ('{never: "bash(npm *)"}', "spells 'Bash'"),
        ('{never: "Bash(npm *"}', "no permission rule"),
        ('{never: "Bash()"}', "no permission rule"),
        ('{never: "Bash(cd * && npm *)"}', "several commands"),
        ('{never: "TodoWrite(x)"}', "does not take"),
        ('{never: "WebFetch(example.com)"}', "domain:"),
        ('{never: "Edit(!a)"}', "glob"),
        ("{never: []}", "needs text"),
        ("{never: }", "needs text"),
        ('{nevr: "Bash(npm *)"}', "did you mean 'never'"),
        ('{never: "Bash(npm *)", says: Use pnpm, not npm}', "comma"),
        ("{says: Use pnpm}", "exactly one of"),
        ("{never: Bash, before: Bash, needs: Bash}", "exactly one of"),
        ('{before: "Bash(git commit *)"}', "lacks 'needs'"),
        ("{never: Bash, needs: Bash}", "goes only with 'before or after'"),
        ('{before: Bash, needs: Bash, after_edits_to: "Edit(*.rs)"}', "bare glob"),
        ('{never: Bash, with: "("}', "no regular expression"),
        ('{never: Bash, with: "\\bx"}', "single ones"),
        ("Bash(npm *)", "keys and values"),
    ],
)
def test_a_faulty_check_is_refused_with_its_line(world, check, words):
    world.session().prompt("hello")
    settings = world.settings(f"lang: en\nchecks:\n  mine: {check}\n")
    world.run().refused(f"{settings}:3", "'mine'", words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("checks: [a]", "must name each check"),
        ("checks:\n  no.npm: {never: Bash}", "letters, digits and dashes"),
        ("checks:\n  a: {never: Bash}\n  a: {never: Edit}", "stands twice"),
    ],
)
def test_a_faulty_list_is_refused(world, text, words):
    world.settings(text)
    world.run().refused(words)


def test_checks_in_the_users_own_settings_are_refused_since_the_guard_would_not_see_them(world):
    write(world.store.parent / "settings.yaml", "checks: {a: {never: Bash}}")
    world.run().refused("belongs to one harness")


@pytest.mark.parametrize(
    "text",
    [
        'checks:\n  no-npm: {never: "Bash(npm *)", says: "Use pnpm."}',
        "\ufeffchecks:\r\n  no-npm:\r\n    never: Bash(npm:*)\r\n    says: no\r\n",
        "rules:\n  checks:\n    no-npm:\n      never:\n        - ' Bash(npm\u00a0*) '\n",
    ],
)
def test_however_it_is_saved_it_counts_the_same(world, text):
    shell(world.session(), "npm i")
    world.settings(text)
    assert world.metrics()["checks"] == NO_NPM
