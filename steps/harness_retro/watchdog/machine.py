"""The sessions on this machine: looking at them, acting on them, and forgetting old ones."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from harness_retro.core import paths
from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.watchdog import alerts, background, dispatch, session_files, unheard
from harness_retro.watchdog.clock import DAY
from harness_retro.watchdog.database import DamagedError
from harness_retro.watchdog.heartbeat import is_session
from harness_retro.watchdog.places import Places
from harness_retro.watchdog.policy import Policy
from harness_retro.watchdog.processes import is_locked, life_of
from harness_retro.watchdog.records import Backoff, Beat, Life, Run, Seen


class Machine:
    def __init__(self, places: Places, policy: Policy) -> None:
        self._places, self._policy = places, policy

    def look(self) -> list[Seen]:
        sessions = sorted(path.stem for path in self._places.sessions.glob("*.beat") if is_session(path.stem))
        return [self.look_at(session) for session in sessions]

    def look_at(self, session: str) -> Seen:
        try:
            seen, recorded = self._read(session)
            # The session may have written a last beat and exited after we read its file.
            if seen.life is Life.GONE and recorded != self._beat(session):
                seen, _ = self._read(session)
        except (BadInputError, OSError) as error:
            return Seen(session, None, faults=(str(error),))
        backoff, fault = session_files.read_backoff(self._places.of(session, "backoff"))
        return replace(seen, backoff=backoff, faults=(*seen.faults, *filter(None, [fault])))

    def _beat(self, session: str) -> Beat:
        if beat := session_files.read_record(self._places.of(session, "beat"), Beat):
            return beat
        raise DamagedError(f"{session}.beat is gone")

    def _read(self, session: str) -> tuple[Seen, Beat]:
        """The session, and its heartbeat as the hook recorded it."""
        # The lock before the file: a run writes its end before it lets go of the lock.
        is_running, run, faults = is_locked(self._places.of(session, "lock")), None, []
        try:
            run = session_files.read_record(self._places.of(session, "run"), Run)
        except DamagedError as error:
            faults.append(str(error))
        recorded, interruptions = self._beat(session), self._policy.interruptions
        ending = unheard.ending_of(recorded)
        beat = unheard.caught_up(recorded, ending, interruptions) if ending else recorded
        life = Life.ALIVE if is_running else life_of(beat, run)
        has_folder = os.path.isabs(beat.folder) and os.path.isdir(beat.folder)
        is_background = background.is_background(session, beat)
        seen = Seen(
            session,
            beat,
            life,
            run,
            faults=tuple(faults),
            is_opted_in=has_folder and self._is_opted_in(os.path.realpath(beat.folder)),
            has_folder=has_folder,
            was_interrupted=bool(ending and unheard.was_interrupted(beat, ending, interruptions)),
            is_background=is_background,
            was_stopped=is_background and life is Life.GONE and background.was_stopped(beat),
            model=(ending and ending.model) or beat.model,
        )
        return seen, recorded

    def _is_opted_in(self, folder: str) -> bool:
        return any(paths.relative(folder, allowed) is not None for allowed in self._policy.folders)

    def write_backoff(self, session: str, backoff: Backoff) -> None:
        session_files.write_backoff(self._places.of(session, "backoff"), backoff)

    def start(self, seen: Seen, run: Run) -> Run | None:
        """The run as it stands once started. None if the session has come back meanwhile, as by the owner's hand."""
        again = self.look_at(seen.session)
        if not again.beat or again.beat != seen.beat or again.life is not Life.GONE:
            return None
        return dispatch.start(seen.session, again.beat, run, self._places, self._policy)

    def alert(self, text: str, now: float) -> None:
        alerts.deliver(text, self._policy.telegram, self._places.alerts, now)

    def prune(self, spared: set[str], now: float) -> None:
        """Removes the files of sessions that have not changed for `keep_days`."""
        files = defaultdict(list)
        for path in self._places.sessions.iterdir():
            if is_session(path.stem) and path.stem not in spared:
                files[path.stem].append(path)
        for session, own in files.items():
            with suppress(OSError, NewerFormatError):
                if max(path.lstat().st_mtime for path in own) < now - self._policy.keep_days * DAY:
                    self._remove(session, own)

    def _remove(self, session: str, files: list[Path]) -> None:
        if is_locked(self._places.of(session, "lock")):
            return
        # Raises for a heartbeat that a newer release wrote, so that its files stay.
        with suppress(DamagedError):
            self._beat(session)
        # The heartbeat first: left alone, without its run, it would look like work to redelegate.
        for path in sorted(files, key=lambda path: path.suffix != ".beat"):
            path.unlink()
