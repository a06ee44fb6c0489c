"""Files and paths as people save and type them give the clean result, or a message that names the cause."""

import json
import os
import re
import shutil
import sys
import unicodedata
from pathlib import Path

import pytest

from tests.support.repository import Repository
from tests.support.world import ALLOW, BLOCK, NAME, SINCE, append, edit, process, rows, section, write

EARLIER = """# Retro

### RT-3 Гадает <!-- key: corrections/guesses -->
Watch: `metrics.prompts` down

## Backlog

- [ ] RT-3 Спрашивать
- [x] RT-2 Done
- [ ] An item with no number
"""
SAVED = {
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "with blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "with trailing spaces": lambda text: text.replace("\n", "  \n").removesuffix("\n"),
}


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


@pytest.fixture
def files(world):
    """One of each file that people write or copy, each with a bearing on the result."""
    world.project = str(top := world.root / "workspace")
    repository = Repository(top / "api")
    repository.merge(repository.branch("x", push=False))
    session = world.blocks(2)
    session.call("Read", {"file_path": f"{top}/api/app/a.py"})
    corrections = {session.prompt("мимо"): {"kind": "не тот файл"}, session.prompt("нет"): {"skip": "a new task"}}
    labels = {f"{SINCE}-001": {**ALLOW, "known": "RT-4"}, f"{SINCE}-002": BLOCK}
    hook = {"type": "command", "command": "test -f план.md && exit 2"}
    texts = {
        "own settings": (Path(os.environ["HARNESS_RETRO_HOME"], "settings.yaml"), "timezone: Asia/Tokyo\nfetch: no\n"),
        "settings": (world.harness / ".claude/harness-retro.yaml", "lang: ru\ncorrections:\n  words: {own: [мимо]}\n"),
        "hook labels": (
            world.fixtures / f"hook-labels-{SINCE}.json",
            as_json({"schema": 1, "sandbox": {"branch": "x", "files": {"план.md": "да"}}, "labels": labels}),
        ),
        "correction labels": (world.fixtures / f"correction-labels-{NAME}.json", as_json({"labels": corrections})),
        "earlier draft": (world.retros / "2026-10-11.md", EARLIER),
        "code-paths": (top / "api/.claude/code-paths", "# код\napp/\n"),
        "table": (top / "CLAUDE.md", "| Repo |\n| - |\n| api |\n| нет |\n\n| Command |\n| - |\n| make |\n"),
        "client settings": (
            world.harness / ".claude/settings.json",
            as_json({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}),
        ),
    }
    return {"transcript": session.path} | {name: write(path, text) for name, (path, text) in texts.items()}


def outcome(world):
    """What a run wrote, less the transcripts' size. The next run starts from nothing."""
    kept, corpus = world.kept(), rows(world.fixtures / "hook-corpus.jsonl")
    draft = re.sub(r"[\d,]+ КБ", "", world.draft.read_text())
    del kept["sources"]["bytes"]
    shutil.rmtree(world.harness / ".retro")
    for path in (world.draft, world.retros / f"{NAME}.metrics.json", *world.fixtures.glob("*.jsonl")):
        path.unlink()
    return kept, corpus, draft


@pytest.fixture
def clean(world, files):
    assert world.run().ok().err == ""
    kept, _, draft = result = outcome(world)
    metrics = kept["metrics"]
    assert (kept["period"]["timezone"], metrics["corrections"]["by_kind"]) == ("Asia/Tokyo", {"не-тот-файл": 1})
    assert (metrics["codegraph"]["code_reads"], metrics["false_blocks"]["still_false"]) == (1, 1)
    assert metrics["leftovers"]["by_kind"]["local-branch"] == 1
    assert all(words in draft for words in ("- [ ] An item with no number", "workspace/нет"))
    return result


def resave(path, change):
    path.write_bytes(change(path.read_text()).encode())


@pytest.mark.parametrize("way", SAVED)
def test_every_file_saved_another_way(world, files, clean, way):
    for path in files.values():
        resave(path, SAVED[way])
    assert world.run().ok().err == ""
    assert outcome(world) == clean


def test_keywords_in_another_case_and_letters_in_another_form(world, files, clean):
    keywords = {
        "own settings": "Asia/Tokyo|no$",
        "settings": "ru",
        "hook labels": '"(schema|sandbox|branch|files|labels|expected|why|known|allow|block)"',
        "correction labels": '"(labels|kind|skip|не тот файл)"',
        "earlier draft": "(?<=# )RT|key:|Watch|Backlog|\\[x]",
        "table": "Repo",
    }
    for name, pattern in keywords.items():
        text = re.sub(pattern, lambda found: found[0].swapcase(), files[name].read_text())
        write(files[name], unicodedata.normalize("NFD", text) if name == "correction labels" else text)
    assert world.run().ok().err == ""
    assert outcome(world) == clean


@pytest.mark.parametrize(
    "name",
    ["own settings", "settings", "hook labels", "correction labels", "earlier draft", "code-paths", "client settings"],
)
def test_utf16_as_powershell_saves_it_is_refused(world, files, name):
    files[name].write_text(files[name].read_text(), encoding="utf-16")
    world.run().refused(files[name], "save the file as UTF-8")


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("settings", "lang", "Lang", "did you mean 'lang'"),
        ("settings", "lang: ru", "Params: {lang: ru}", "did you mean 'params'"),
        ("hook labels", '"sandbox"', '"sandbx"', "did you mean 'sandbox'"),
        ("hook labels", '"files"', '"file"', "did you mean 'files'"),
        ("hook labels", '"known"', '"Why"', "'why' stands twice"),
        ("hook labels", '-002"', '-001 "', "-001' stands twice"),
        ("client settings", "PreToolUse", "PreTooluse", "write PreToolUse"),
        ("client settings", '"Bash"', '"bash"', "no tool 'bash'; write Bash"),
        ("client settings", '"Bash"', '"^(Edit|BASH).*"', "no tool 'BASH'; write Bash"),
        ("client settings", '"type"', '"if": "bash(git *)", "type"', "no tool 'bash'; write Bash"),
        ("client settings", '"type": "command"', '"type": "Command"', "type 'Command'; write command"),
        ("client settings", '"matcher"', '"Matcher"', "no key 'Matcher'; write matcher"),
        ("client settings", '"hooks"', '"Hooks"', "no key 'Hooks'; write hooks"),
    ],
)
def test_a_slip_in_a_keyword_is_named(world, files, name, old, new, words):
    edit(files[name], old, new)
    world.run().refused(files[name], words)


RESHAPED = {
    "CR alone": (lambda lines: "\r".join(lines) + "\r", "lines end in CR alone"),
    "CR alone, no last one": ("\r".join, "lines end in CR alone"),
    "UTF-16": (lambda lines: "\n".join([*lines, ""]).encode("utf-16"), "no line is JSON in UTF-8"),
    "an array": (lambda lines: f"[{','.join(lines)}]", "one JSON array"),
    "an array of lines": (lambda lines: "\ufeff[\r\n" + ",\r\n".join(lines) + "\r\n]\r\n", "one JSON array"),
    "an indented array": (lambda lines: as_json(list(map(json.loads, lines))), "one JSON array"),
}


@pytest.mark.parametrize("way", RESHAPED)
def test_a_transcript_that_is_not_a_record_a_line_is_named_with_the_cause(world, way):
    (reshape, cause), session = RESHAPED[way], world.blocks(1)
    session.prompt("one")
    clean = session.path.read_bytes()
    content = reshape(clean.decode().splitlines())
    session.path.write_bytes(content if isinstance(content, bytes) else content.encode())
    alone = world.run()
    assert alone.code == 1
    assert cause in alone.err.splitlines()[-1]
    world.session("sound").prompt("two")
    for result in (world.cli("archive").ok(), world.run().ok()):
        assert re.search(f"could not read {session.path}: .*{cause}", result.err)
    assert world.kept()["metrics"]["prompts"] == 1
    assert "s1.jsonl" in section(world.draft.read_text(), "What was not measured")
    session.path.write_bytes(clean)
    assert (world.metrics()["prompts"], world.document()["sources"]["unreadable"]) == (2, {})


@pytest.mark.parametrize("way", [*SAVED, "in upper case"])
def test_an_edited_draft_saved_another_way_is_refreshed_as_a_clean_one(world, way):
    def upper(text):
        return re.sub(r"retro:\w+|retro-draft schema|key:|^## .*", lambda found: found[0].upper(), text, flags=re.M)

    world.blocks(1, "another.sh", world.blocks(1))
    world.label(ALLOW, BLOCK)
    world.run().ok()
    edited = re.sub(r"<!-- /?retro:backlog -->\n", "", world.draft.read_text()) + "Моё.\n"
    edited = edited.replace("## Backlog\n", "## Backlog\n\n- [ ] Mine\n")
    world.label(ALLOW, ALLOW)
    world.draft.write_text(edited)
    warning = world.run().ok().err
    expected = world.draft.read_text()
    assert "- [ ] RT-2 " in section(expected, "Backlog")
    world.draft.write_bytes(SAVED.get(way, upper)(edited).encode())
    assert world.run().ok().err == warning
    assert world.draft.read_text().lower().split() == expected.lower().split()


def test_a_code_fence_that_is_never_closed_is_named_and_the_draft_does_not_grow(world):
    world.session().prompt("one")
    world.run().ok()
    text = write(world.draft, "Mine:\n```sh\n" + world.draft.read_text()).read_text()
    world.run().refused(f"{world.draft}:2:", "never closed")
    assert world.draft.read_text() == text


def test_a_code_fence_left_open_in_an_earlier_draft_loses_no_item_and_does_not_carry_over(world):
    world.session().prompt("one")
    write(world.retros / "2026-10-11.md", "- [ ] RT-1 Run\n  ```\n  make\n- [ ] RT-2 Next\n")
    world.run().ok()
    assert "- [ ] RT-1 Run\n  make\n- [ ] RT-2 Next\n" in section(world.draft.read_text(), "Backlog")


def test_a_stamp_quoted_in_a_code_fence_is_the_owners_text(world):
    session, quotation = world.session(), "```\n<!-- retro-draft schema=1 lang=ru -->\n```\n"
    session.prompt("one")
    world.run().ok()
    append(world.draft, quotation)
    world.run().ok()
    assert world.draft.read_text().endswith(quotation)


@pytest.mark.parametrize(
    "table",
    ["> | Repo |\n> | - |\n> | api |\n", "| Repo |\n| - |\n| [server][1] |\n\n[1]: ./api\n"],
    ids=["quoted", "by reference"],
)
def test_a_table_in_another_form(world, files, table):
    write(files["table"], table)
    assert json.loads(world.cli("leftovers", world.project).ok().out)["repos"] == [f"{world.project}/api"]


@pytest.mark.parametrize("typed", ["{root}/workspace//", "{root}/link/", "{root}/harness/to-api/..", "/{root}/link"])
def test_a_project_path_in_another_spelling(world, clean, typed):
    (world.root / "link").symlink_to("workspace")
    (world.harness / "to-api").symlink_to("../workspace/api")
    world.project = typed.format(root=world.root)
    world.run().ok()
    assert outcome(world) == clean


def test_a_retro_goes_on_under_another_case_of_the_drive_letter(world):
    world.project = "d:\\work\\app"
    world.session().prompt("one")
    world.run().ok()
    before = world.kept_files()
    world.project = "D:/work/app/src/../"
    world.run(since=None).ok()
    assert world.kept_files() == before


def test_a_link_that_leads_to_itself_is_named(world):
    (world.root / "loop").symlink_to("loop")
    world.cli("metrics", world.root / "loop").refused("loop", "leads back to itself")


@pytest.mark.parametrize("program", ["harness-retro", "doit"])
def test_a_locale_that_is_not_utf8(world, program):
    world.project = str(top := world.root / "проект")
    repository = Repository(top / "сервер")
    repository.merge(repository.branch("ветка", push=False))
    write(top / "CLAUDE.md", "| Репозиторий |\n| - |\n| сервер |\n")
    world.blocks(1).prompt("нет, не так")
    world.label(ALLOW, sandbox={"branch": "ветка", "files": {"план.md": "да"}})
    hook = {"type": "command", "command": "test -f план.md && exit 2"}
    write(world.harness / ".claude/settings.json", {"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    world.run().ok()
    expected = outcome(world)
    assert "git branch -d ветка" in expected[2]

    own = [sys.executable, "-m", "harness_retro", "run", world.project, "--since", SINCE, "--name", NAME]
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process(world.doit_command("retro") if program == "doit" else own, env=environment, encoding="utf-8").ok()
    assert outcome(world) == expected
