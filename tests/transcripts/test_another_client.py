"""Another agent's transcripts need only a `Reader`: here one for an invented format, with nothing of Claude Code's."""

import os
import shutil
from datetime import datetime

import pytest

from harness_retro.core.period import moment_of
from harness_retro.transcripts import notes
from harness_retro.transcripts.events import Action, SessionEvents, read_events
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.interpreting import ByOwner
from harness_retro.transcripts.log import Log, TakenNotes
from harness_retro.transcripts.reader import Reader
from harness_retro.transcripts.sources import Memory
from tests.support.world import append, everything_stored, fake_hex, write

# A line is a moment, a folder, a verb and the rest.
LOG = f"""\
2026-11-02T10:00Z /p/repo owner deploy it with token={fake_hex()}
2026-11-02T10:01Z /p/repo model toy-1
2026-11-02T10:02Z /p/repo sh make deploy
2026-11-02T10:03Z /p/repo veto not to production
"""


class ToyReader:
    """Keeps `chats/<any folder>/<session>.log`, and is its own interpreter."""

    def root(self, client_dir):
        return client_dir / "chats"

    def folder_name(self, project_path):
        return "all"

    def may_hold(self, project, folder_name):
        return True

    def is_surely_of(self, project, folder_name):
        return False

    def transcript_names(self, folder):
        return os.listdir(folder)

    def measure_memory(self, project, folders):
        return Memory(False, 0, 0, 0, 0)

    def session_of(self, file_name, session_id):
        return file_name.removesuffix(".log"), False

    def read_head(self, file):
        with open(file.path) as stream:
            at, cwd, _ = stream.readline().split(" ", 2)
        starts = moment_of(datetime.fromisoformat(at))
        return Head(file, *self.session_of(file.name, None), cwd=cwd, starts=starts, has_records=True)

    def take_notes(self, head, stream, earlier, shrink):
        state = earlier.state if earlier else notes.ReadingState(datetime.fromisoformat(head.starts), head.cwd)
        taken = notes.Notes(state, is_logged=True)
        while stream.tell() < head.file.size:
            name, line = f"{head.session}@{stream.tell()}", stream.readline()
            moment, cwd, verb, rest = line.decode().strip().split(" ", 3)
            at = datetime.fromisoformat(moment)
            taken.spans.append(notes.Span(at, at, len(line)))
            if verb == "owner":
                taken.story.append(notes.Message(name, at, 0, [], rest, "", ""))
            elif verb == "model":
                taken.turns.append(notes.Turn(name, at, rest, False, output=7))
            elif verb == "sh":
                taken.calls.append(notes.Call(name, at, "sh"))
                state.unanswered["last"] = notes.FullCall(name, at, cwd, "sh", {"line": rest})
            elif verb == "veto":
                taken.story.append(notes.Failure(name, at, 0, False, rest, state.unanswered.pop("last"), "veto", ""))
        return TakenNotes(taken, Log(), stream.tell(), [])

    def read_ending(self, path):
        return None

    def redact_error(self, text, redact):
        return redact(text)

    def interpreter(self, settings):
        return self

    def kind_of(self, message):
        return "prompt"

    def refusal_in(self, failure):
        return ByOwner(failure.text) if failure.denial_kind == "veto" else None

    def subject_of(self, call):
        return call.input["line"]

    def shell_words(self, tool, subject):
        return tuple(subject.split()[:2])


@pytest.fixture
def log(world, monkeypatch):
    monkeypatch.setattr("harness_retro.transcripts.reader._CHOSEN", ToyReader())
    write(world.claude / "chats/all/theirs.log", LOG.replace("/p/repo", "/p/other"))
    return write(world.claude / "chats/all/first.log", LOG)


def test_the_toy_has_every_method_of_the_interface():
    assert {name for name in vars(Reader) if not name.startswith("_")} <= set(vars(ToyReader))


def test_its_events_come_out_of_the_store_redacted_after_the_file_grew_and_was_deleted(world, log):
    assert "from 2 of 2 transcripts" in world.cli("archive").ok().out
    append(log, "2026-11-02T10:04Z /p/repo owner no, to staging\n")
    assert "from 1 of 2 transcripts" in world.cli("archive").ok().out
    shutil.rmtree(world.claude)

    assert "1 session (1 from the store alone)" in world.run().ok().line("slice")
    [events] = read_events(world.work / "events.jsonl", SessionEvents)
    assert [(it.kind, it.text) for it in events.inputs] == [
        ("prompt", "deploy it with token=<redacted>"),
        ("denial", "not to production"),
        ("prompt", "no, to staging"),
    ]
    assert (events.id, events.inputs[1].last_action) == ("first", Action("sh", "make deploy", ("make", "deploy")))
    metrics = world.kept()["metrics"]
    assert (metrics["prompts"], metrics["tool_calls"]["by_tool"], metrics["tokens"]["output"]) == (2, {"sh": 1}, 7)
    assert fake_hex() not in everything_stored(world)


def test_a_project_without_sessions_is_told_of_that_clients_folders(world, log):
    world.project = "/p/typo"
    refusal = world.run().err
    assert f"in {world.claude / 'chats'}" in refusal
    assert "/p/repo" in refusal
