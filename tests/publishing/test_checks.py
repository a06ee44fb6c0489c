"""What publish refuses before it sends anything."""

import random
import re

import pytest

from harness_retro.publishing.forge import parse_remote
from tests.support.repository import Repository
from tests.support.world import ALLOW, NAME, SINCE, append, edit, fake_hex, fake_secret, write

TOKEN = "ghp_" + fake_secret(36)


@pytest.fixture
def repository(world):
    """Its forge is never asked: the tests make dry runs, or are refused before the token is missed."""
    repository = Repository(world.harness)
    repository.git("remote", "set-url", "origin", "http://127.0.0.1:1/acme/harness.git")
    return repository


def refusal(world, *flags):
    result = world.cli("publish", *flags)
    assert (result.code, "looks like a secret" in result.err) == (3, True), result.err
    assert TOKEN[4:] not in result.err
    assert fake_hex() not in result.err
    return result.err


def test_missing_labels_then_a_run_that_was_not_finished(world, repository):
    world.cli("publish").refused("no retro yet")
    world.blocks(1)
    world.run()
    result = world.cli("publish")
    assert (result.code, f"{SINCE}-001" in result.err) == (4, True)
    world.label(ALLOW)
    world.cli("publish").refused("is not written yet")


@pytest.mark.parametrize(
    "text",
    [
        f"We used {TOKEN}.",
        f"The token is `{fake_hex()}`.",
        f"```\nGITEA_TOKEN={fake_hex()}\n```",
        f"[the forge](https://me:{fake_hex()}@example.com/x)",
        f"<!-- {TOKEN} -->",
        TOKEN.replace("_", "\\_"),
    ],
)
@pytest.mark.parametrize("where", ["## Backlog\n", "<!-- retro:worked -->\n"])
def test_a_secret_in_the_draft_is_named_by_its_line(world, repository, drafted, text, where):
    drafted()
    edit(world.draft, where, f"{where}{text}\n")
    lines = world.draft.read_text().split("\n")
    line = next(number for number, it in enumerate(lines, start=1) if TOKEN[4:] in it or fake_hex() in it)
    assert f"docs/retro/{NAME}.md:{line}: " in refusal(world)


@pytest.mark.parametrize(
    "label",
    [{"why": f"needs {TOKEN}"}, {"sandbox": {"files": {".env": f"A=1\nAPI_KEY={fake_hex()}"}}}, {"token": fake_hex()}],
)
def test_a_secret_in_a_label(world, repository, drafted, label):
    drafted()
    world.label(ALLOW | label)
    assert f"hook-labels-{SINCE}.json:1: " in refusal(world)


def test_a_stand_in_input_and_its_corpus_copy_pass_but_not_the_same_in_the_export(world, repository, drafted):
    drafted()
    world.label(ALLOW | {"input": {"command": f"gh auth login --with-token {TOKEN}"}})
    write(world.harness / ".claude" / "settings.json", {"hooks": {}})
    world.run().ok()
    assert TOKEN in (world.fixtures / "hook-corpus.jsonl").read_text()
    world.cli("publish", "--dry-run").ok()
    edit(world.fixtures / f"hook-blocks-{SINCE}.jsonl", "git log -1", f"gh auth login --with-token {TOKEN}")
    assert refusal(world).count("docs/retro/") == 1


def test_the_owners_pattern_applies_to_what_is_new(world, repository, drafted):
    drafted()
    append(world.draft, "\nACME-1\n")
    repository.git("add", "docs")
    repository.commit()
    repository.git("update-ref", "refs/remotes/origin/main", "HEAD")
    world.settings(r"secrets: {patterns: ['ACME-\d']}")
    append(world.draft, "\nHarmless.\n")
    world.cli("publish", "--dry-run").ok()
    append(world.draft, "\nACME-2\n")
    assert refusal(world).count("docs/retro/") == 1


def test_a_secret_in_an_unpushed_commit_even_of_a_file_that_is_gone(world, repository, drafted):
    drafted()
    repository.git("switch", "-c", "retro-1")
    abandoned = write(world.fixtures / "hook-labels-2026-10-01.json", {"labels": {"a": {"skip": TOKEN}}})
    repository.git("add", "docs")
    repository.commit()
    repository.git("rm", abandoned)
    repository.commit()
    said = refusal(world, "--dry-run")
    assert f"{abandoned.name}:1 in the commit " in said
    repository.git(*re.search("`git (reset .*?)`", said)[1].split())
    world.cli("publish", "--dry-run").ok()


def test_what_the_retro_itself_wrote_is_never_refused(world, repository):
    generator = random.Random(3)
    words = ["no", "--token", "token:", "password", "is", "=", "\n", "`", '"', "'", "Bearer", "key", "$TOKEN", "|", "*"]
    words += [fake_hex(), TOKEN, "a1b2c3d4e5", "https://me:pw@example.com", "x" * 70, "curl -u", "Authorization:"]
    session = world.session()
    for _ in range(150):
        text = " ".join(generator.choices(words, k=generator.randint(1, 25)))
        session.blocked("Bash", {"command": text}, "secret-guard-v2.sh", f"BLOCKED {text}")
        session.prompt(f"No, {text}")
    world.label(*[ALLOW] * 150)
    world.settings("draft: {candidates: 150}\nfindings: {examples: 150}")
    world.run().ok()
    world.cli("publish", "--dry-run").ok()


def test_a_harness_that_cannot_be_published(world, drafted):
    drafted()
    world.cli("publish").refused("no git repository")
    repository = Repository(world.harness)
    world.cli("publish").refused("not on a forge")
    repository.git("remote", "remove", "origin")
    world.cli("publish").refused("no remote named origin")
    world.cli("publish", "--issue", "x").refused("not the number of an issue")


def test_an_ignored_file_of_the_retro(world, repository, drafted):
    drafted()
    write(world.harness / ".gitignore", "*.jsonl\n")
    world.cli("publish").refused("git ignores", "hook-blocks")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:p@ss@git.example.com:3000/code/o/r.git/", "gitea https://git.example.com:3000/code/o/r"),
        ("git@git.example.com:o/r.js.git", "gitea https://git.example.com/o/r.js"),
        ("ssh://git@git.example.com:2222/o/r", "gitea https://git.example.com/o/r"),
        ("git@github.com-work:o/r.git", "github https://github.com/o/r"),
        ("ssh://git@ssh.github.com:443/o/r.git", "github https://github.com/o/r"),
        ("https://github.com.example.com/o/r", "gitea https://github.com.example.com/o/r"),
        ("/srv/o/r.git", None),
        ("srv/o/r.git", None),
        ("file:///o/r.git", None),
    ],
)
def test_remote_urls(url, expected):
    remote = parse_remote(url, None)
    assert (remote and f"{remote.forge} {remote}") == expected
