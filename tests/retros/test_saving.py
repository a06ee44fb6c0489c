"""What an editor saves while a run writes the draft is kept, at whatever moment it comes."""

import itertools
import os
import time

import pytest

from harness_retro.steps import draft as draft_step
from tests.support.world import append, table_row

NOTE = "Saved meanwhile.\n"


def in_place(path, text):
    path.write_text(text)


def by_rename(path, text):
    (new := path.with_suffix(".swp")).write_text(text)
    new.replace(path)


@pytest.fixture
def drafted(world):
    """A draft that the next run has to refresh."""
    for number in range(3):
        (session := world.session(f"s{number}")).prompt("reread CLAUDE.md")
    world.run().ok()
    session.prompt("one more")
    world.run("--step", "compare").ok()
    world.run("--step", "patches").ok()
    return world.draft.read_text()


def once_before(monkeypatch, holder, name, action, applies=lambda *_: True):
    """Puts the editor's action in front of the first such call of a function that the run really makes."""
    real, pending = getattr(holder, name), [action]

    def call(*arguments, **named):
        if pending and applies(*arguments):
            pending.pop()()
        return real(*arguments, **named)

    monkeypatch.setattr(holder, name, call)
    return pending


def assert_kept_and_refreshed(world, pending):
    world.run().ok()
    text = world.draft.read_text()
    assert (pending, text.count(NOTE), table_row(text, "Owner's prompts")[0]) == ([], 1, "4")
    assert [path.name for path in world.retros.glob(".*")] == []


@pytest.mark.parametrize("save", [in_place, by_rename])
@pytest.mark.parametrize("moment", [(draft_step, "render_draft"), (draft_step, "merge"), (os, "fsync")])
def test_a_save_while_the_new_text_is_made_or_written(world, drafted, monkeypatch, save, moment):
    pending = once_before(monkeypatch, *moment, lambda: save(world.draft, drafted + NOTE))
    assert_kept_and_refreshed(world, pending)


def test_a_save_in_place_between_the_last_look_and_the_rename(world, drafted, monkeypatch):
    is_the_draft = lambda _source, target: target == world.draft  # noqa: E731
    pending = once_before(monkeypatch, type(world.draft), "replace", lambda: append(world.draft, NOTE), is_the_draft)
    assert_kept_and_refreshed(world, pending)


def test_a_draft_that_the_editor_has_emptied_and_not_yet_filled(world, drafted, monkeypatch):
    once_before(monkeypatch, draft_step, "render_draft", lambda: world.draft.write_text(""))
    pending = once_before(monkeypatch, time, "sleep", lambda: append(world.draft, drafted + NOTE), lambda it: it > 0.1)
    assert_kept_and_refreshed(world, pending)


def test_notes_saved_while_the_first_draft_is_made(world, drafted, monkeypatch):
    world.draft.unlink()
    assert_kept_and_refreshed(world, once_before(monkeypatch, draft_step, "merge", lambda: in_place(world.draft, NOTE)))


def test_a_heading_renumbered_by_that_save_is_not_written_twice(world, drafted, monkeypatch):
    saved = drafted.replace("### RT-1 ", "### RT-7 ") + NOTE
    assert_kept_and_refreshed(
        world, once_before(monkeypatch, draft_step, "merge", lambda: in_place(world.draft, saved))
    )
    for _ in range(2):
        text = world.draft.read_text()
        assert (text.count("### RT-"), text.count("- [ ] RT-"), text.count("- [ ] RT-7 ")) == (1, 1, 1)
        assert "no longer support" not in text
        world.run().ok()


def test_a_draft_that_never_stops_changing_is_left_to_its_editor(world, drafted, monkeypatch):
    real, saves = draft_step.merge, itertools.count(1)

    def merge(*arguments):
        append(world.draft, f"Save {next(saves)}.\n")
        return real(*arguments)

    monkeypatch.setattr(draft_step, "merge", merge)
    world.run().refused(world.draft, "keeps changing")
    assert world.draft.read_text() == drafted + "".join(f"Save {number}.\n" for number in range(1, next(saves)))
