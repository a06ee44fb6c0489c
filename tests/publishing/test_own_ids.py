"""Publish lets harmless phrases and the retro's own ids pass, even under an owner's pattern that matches those."""

import json
import uuid

import pytest

from tests.support.repository import Repository
from tests.support.secret_samples import HARMLESS
from tests.support.world import ALLOW, NAME, SINCE, append, edit, fake_hex, write

SESSION, UNREADABLE, SECRET = (str(uuid.uuid5(uuid.NAMESPACE_URL, name)) for name in ("one", "two", fake_hex()))
EXPORT = f"hook-blocks-{SINCE}.jsonl"


@pytest.fixture
def repository(world):
    repository = Repository(world.harness)
    repository.git("remote", "set-url", "origin", "http://127.0.0.1:1/acme/harness.git")
    return repository


@pytest.fixture
def candidate(world, repository):
    """Writes a retro that holds every kind of id, and gives that of its correction candidate."""
    world.settings(r"secrets: {patterns: ['[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}', '[0-9a-f]{8}-[0-9a-f]{4}']}")
    write(world.harness / ".claude" / "settings.json", {"hooks": {}})
    session = world.blocks(1, session=world.session(SESSION))
    candidate = session.prompt("No, not like that")
    write(session.path.with_name(f"{UNREADABLE}.jsonl"), "garbage\n")
    world.label(ALLOW)
    world.label_corrections({candidate: {"kind": "wrong-way"}})
    world.run().ok()
    return candidate


def test_the_retros_own_ids_pass(world, candidate):
    assert candidate in world.draft.read_text()
    assert UNREADABLE in world.draft.read_text()
    assert UNREADABLE in (world.retros / f"{NAME}.metrics.json").read_text()
    for name in (EXPORT, "hook-corpus.jsonl"):
        row = json.loads((world.fixtures / name).read_text())
        assert (row["session"], row["tool_use_id"][:6]) == (SESSION, "toolu_")
    world.cli("publish", "--dry-run").ok()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (f"{NAME}.md", "> No, not like that", f"> No, use {SECRET}"),
        (f"{NAME}.md", "## Backlog\n", f"## Backlog\n\nUse `{SECRET}`.\n"),
        (f"fixtures/{EXPORT}", "git log -1", SECRET),
        (f"fixtures/{EXPORT}", '"command"', f'"session": "{SECRET}", "command"'),
        (f"fixtures/correction-labels-{NAME}.json", '"kind"', f'"note": "{SECRET}", "kind"'),
    ],
)
def test_a_uuid_anywhere_else_is_refused(world, candidate, name, old, new):
    edit(world.retros / name, old, new)
    said = world.cli("publish", "--dry-run")
    assert (said.code, said.err.count("\n  docs/retro/"), f"docs/retro/{name}:" in said.err) == (3, 1, True), said.err
    assert SECRET not in said.err


def test_harmless_phrases_pass_in_the_owners_text_and_in_quotations(world, repository):
    session = world.session()
    for text in HARMLESS:
        session.blocked("Bash", {"command": text}, "guard.sh", f"BLOCKED {text}")
        session.prompt(f"No, {text}")
    world.label(*[ALLOW | {"why": text} for text in HARMLESS])
    world.settings(f"draft: {{candidates: {len(HARMLESS)}}}")
    world.run().ok()
    append(world.draft, "\n" + "\n\n".join(HARMLESS) + "\n")
    world.cli("publish", "--dry-run").ok()
