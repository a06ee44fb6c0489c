"""A field that is added to the notes or the log is redacted without any further step."""

from datetime import UTC, datetime
from typing import Any

import msgspec
import pytest

from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.log import Load, Log
from harness_retro.transcripts.notes import Note, Notes, ReadingState
from harness_retro.transcripts.scrubbing import scrub
from tests.support.world import fake_secret

NOW, SECRET = datetime(2026, 11, 2, tzinfo=UTC), "ghp_" + fake_secret(36)


class Inner(Note):
    text: str


def scrubbed_with(kind, value):
    later = msgspec.defstruct("Later", [("added", kind, None)], bases=(Load,))
    log = Log(loads=[later("id", NOW, 0, "skills", [], 0, added=value)])
    scrub(Notes(ReadingState(NOW, "/")), log, Redactor())
    return msgspec.json.encode(log).decode()


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (str, SECRET),
        (str | None, SECRET),
        (list[str], [SECRET]),
        (tuple[str, ...], (SECRET,)),
        (dict[str, int], {SECRET: 1}),
        (dict[str, list[str]], {"a": [SECRET]}),
        (Any, {"a": [{"b": SECRET}]}),
        (Inner | None, Inner(SECRET)),
        (list[Inner], [Inner(SECRET)]),
    ],
)
def test_a_new_field_is_redacted(kind, value):
    stored = scrubbed_with(kind, value)
    assert (SECRET in stored, "<redacted>" in stored) == (False, True)


@pytest.mark.parametrize("kind", [bytes, set[str], list[tuple[str, ...]], dict[str, Inner], tuple[str, Inner]])
def test_a_field_that_cannot_be_redacted_is_not_stored(kind):
    with pytest.raises(TypeError, match="does not know how to redact"):
        scrubbed_with(kind, ())
