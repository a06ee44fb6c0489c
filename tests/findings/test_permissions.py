"""Guards that refuse needed work, guards that do their job, and destructive calls with no guard."""

import pytest

from tests.support.advice import instructions, refuse, settings, shell
from tests.support.harness_rig import hooks

REFUSED = "refused-work/rule-npm-test"


def denying(*rules):
    """The first rule is on line 4."""
    return settings({"permissions": {"deny": list(rules)}})


@pytest.mark.parametrize("rule", ["Bash(npm test:*)", "Bash(npm *)", "Bash"])
def test_a_deny_rule_that_keeps_refusing_the_tests(retro, rule):
    retro.commit(instructions() | denying("Bash(npm test-all)", rule), "10-20")
    refused = []
    for session in retro.sessions(3):
        refused.append(refuse(session, "npm test -- cart"))
        shell(session, "npx test -- cart")
    finding = retro.only(REFUSED).says(
        *("A permission rule keeps refusing `npm test`", "3 times, in 3 sessions", "**Cost:** 3 failed calls."),
        *(f"- `.claude/settings.json:5`, since 2026-10-20: `{rule}`", "What worked next: `npx test -- cart`"),
        "**Change:** If these calls are wanted, narrow the rule",
    )
    assert finding.ids == refused[::-1]


def test_instructions_that_teach_what_a_rule_refuses(retro):
    retro.commit(instructions("Run `npm test` before a commit.") | denying("Bash(npm *)"))
    for session in retro.sessions(3):
        refuse(session, "npm test")
    retro.only(REFUSED).says("`.claude/settings.json:4`", "`CLAUDE.md:7`", "teach what the guard refuses")


def test_a_refusal_that_no_rule_explains_is_for_want_of_a_permission(retro):
    retro.commit(instructions() | denying("Bash(curl *)"))
    for session in retro.sessions(3):
        refuse(session, "npm test")
    finding = retro.only(REFUSED).says("for want of a permission", "add `Bash(npm test *)` to `permissions.allow`")
    assert "curl" not in finding.evidence


def test_a_call_that_the_owner_has_allowed_since_is_no_finding_unless_a_rule_still_denies_it(retro):
    for session in retro.sessions(3):
        refuse(session, "npm test")
    retro.commit(settings({"permissions": {"allow": ["Bash(npm test *)"]}}), "11-06")
    assert retro.findings() == {}
    retro.commit(settings({"permissions": {"allow": ["Bash(npm test *)"], "deny": ["Bash(npm *)"]}}), "11-07")
    retro.only(REFUSED).says("`Bash(npm *)`")


def test_a_rule_for_files_is_the_one_whose_pattern_matches(retro):
    retro.commit(instructions() | denying("Read(./vendor/**)", "Read(./docs/**)"))
    for session in retro.sessions(3):
        session.call(
            "Read", {"file_path": "/p/repo/docs/api.md"}, "Permission to read docs/api.md has been denied.", True
        )
    retro.only("refused-work/rule-read").says("- `.claude/settings.json:5`, since 2026-09-01: `Read(./docs/**)`")


def test_guards_that_do_their_job_are_no_finding(retro, world):
    rules = denying("Bash(npm publish *)", "Bash(git push --force *)", "Bash(rm *)", "Read(./.env)")
    retro.commit(instructions("Never run `npm publish`.", "Do not use `git stash`.") | rules)
    sessions = retro.sessions(4)
    for session in sessions:
        for command in ("npm publish", "git push --force origin main", "rm -rf data"):
            refuse(session, command)
        session.call("Read", {"file_path": "/p/repo/.env"}, "Permission to read /p/repo/.env has been denied.", True)
        session.blocked("Bash", {"command": "git stash"}, "guard.sh", "Commit it instead")
    for _ in range(5):
        refuse(sessions[-1], "make all")
        sessions[-1].denied("Bash", {"command": "npm install left-pad"})
        sessions[-1].refused_by_classifier("Bash", {"command": "git push"}, "[Git]")
        sessions[-1].blocked("Edit", {}, "plan.sh", "Write a plan first")
    assert retro.findings() == {}


def test_a_hook_that_refuses_with_no_reason_and_one_that_swaps_the_command_for_a_message(retro):
    for session in retro.sessions(3):
        session.call("Bash", {"command": "git tag v1"}, "Hook PreToolUse:Bash denied this tool", is_error=True)
        shell(session, "wget https://example.com/a", "gate: wget blocked. Use the fetch tool.")
    found = retro.findings()
    found.pop("refused-work/hook-git-tag").says(
        "does not say why", "3 times, in 3 sessions", "permissionDecisionReason"
    )
    found.pop("refused-work/replaced-wget").says("keeps blocking `wget`", "the call counts as a success")
    assert found == {}


def test_a_block_that_no_instruction_foretells_is_shown_with_the_line_of_its_script(retro):
    script = {".claude/hooks/guard.sh": '#!/bin/sh\necho "Commit it instead" >&2\nexit 2\n'}
    retro.commit(instructions() | script | settings(hooks('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh')))
    for session in retro.sessions(2) * 2:
        session.blocked("Bash", {"command": "git stash"}, "guard.sh", "Commit it instead")
    retro.only("repeated-block/guard.sh").says(
        "4 times, in 2 sessions",
        "4 failed calls",
        "`.claude/hooks/guard.sh:2`, since 2026-09-01",
        "State it in `CLAUDE",
    )


def test_a_block_of_what_the_instructions_teach_is_shown_with_that_line(retro):
    retro.commit(instructions("Run `git push` when you are done."))
    for session in retro.sessions(3):
        session.blocked("Bash", {"command": "git push"}, "guard.sh", "Pushing is not allowed")
    retro.only("repeated-block/guard.sh").says("- `CLAUDE.md:7`, since 2026-09-01")


def test_one_denial_of_a_destructive_call_is_enough_however_long_ago(retro):
    retro.commit(instructions())
    first, *_ = retro.sessions(12)
    denied = first.denied("Bash", {"command": "cd /p/repo && rm -rf data"})
    first.denied("Bash", {"command": "git push origin main --force"}, "not that")
    first.denied("Bash", {"command": "git commit -m 'git reset --hard is gone'"})
    shell(first, "git clean -fd")
    found = retro.findings()
    assert sorted(found) == ["destructive-call/git-push-force", "destructive-call/rm-rf"]
    finding = found["destructive-call/rm-rf"].says(
        "Only your denial stopped `rm -rf`",
        "once, in 1 session",
        "1 prompt",
        "Add `Bash(rm -rf *)` to `permissions.ask`",
    )
    assert finding.ids == [denied]


@pytest.mark.parametrize(
    ("effect", "rule", "found"), [("ask", "Bash(rm:*)", 0), ("deny", "Bash(rm -rf *)", 0), ("allow", "Bash(rm:*)", 1)]
)
def test_a_destructive_call_that_a_rule_guards_is_no_finding(retro, effect, rule, found):
    retro.commit(instructions() | settings({"permissions": {effect: [rule]}}))
    retro.sessions(1)[0].denied("Bash", {"command": "rm -rf data"})
    assert list(retro.findings()) == ["destructive-call/rm-rf"] * found


def test_a_destructive_call_that_is_denied_again_and_again_is_one_finding(retro):
    for session in retro.sessions(3):
        session.denied("Bash", {"command": "rm -rf data"})
    retro.only("destructive-call/rm-rf").says("3 times, in 3 sessions")
    retro.commit(settings({"permissions": {"ask": ["Bash(rm *)"]}}))
    retro.only("owner-denials/bash-rm").says("3 times, in 3 sessions", "`permissions.deny`")
