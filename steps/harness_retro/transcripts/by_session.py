"""For a step that goes through every call of the period: it reads a session once, and remembers what it noted."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct

from harness_retro.core.memo import Memo, key_of
from harness_retro.core.period import moment_of
from harness_retro.core.step import Step
from harness_retro.transcripts.copies import Originals
from harness_retro.transcripts.files import read_listing
from harness_retro.transcripts.notes import Id
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.recorded_calls import RecordedSession, recorded_session, sessions_reaching
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.history import History


class Noted(Struct, array_like=True, gc=False):
    """Something about one call. The first three fields are the call's, and tell a fork's copy of it."""

    id: Id
    record: int
    request: int
    at: str


_Noted = TypeVar("_Noted", bound=Noted)


def note_sessions(
    step: Step,
    memo_file: str,
    kind: type[_Noted],
    note: Callable[[RecordedSession], list[_Noted]],
    module: str,
    conditions: object,
) -> dict[str, list[_Noted]]:
    """By session, what `note` says of the calls of the period, less those that an earlier session had.

    The step must declare what `check_counts` does. `module` and `conditions` are those of a `Memo`.
    """
    listed: Any = list

    def read(store: Store) -> list[tuple[str, list[_Noted]]]:
        history = History(store, step.project, step.claude_dirs, read_listing(step.paths["sessions"]))
        settings = [step.settings.get(it, object) for it in ("prompts", "skills", "denials", "secrets")]
        memo = Memo[list[_Noted]](step.paths[memo_file], listed[kind], module, conditions, settings, store.generation)
        earlier, interpreter, now, found = memo.read(), reader().interpreter(step.settings), {}, []
        for files in sessions_reaching(history, step.period):
            # `ascii`, because a file name need not be valid text.
            key = key_of(ascii(list(map(history.intake.version_of, files.heads))).encode())
            now[key] = earlier[key] if key in earlier else note(recorded_session(history.intake, files, interpreter))
            found.append((files.id, now[key]))
        memo.write(now)
        return found

    start, end = moment_of(step.period.start), moment_of(step.period.end)
    seen, by_session = Originals[_Noted](), dict[str, list[_Noted]]()
    for session, noted in with_store(step.paths["store"], read):
        # One call may be noted several times in its own session.
        own = set(map(id, noted))
        by_session[session] = [it for it in noted if id(seen.of(it)) in own and start <= it.at < end]
    return by_session
