"""The sessions on this machine: looking at them, acting on them, and forgetting old ones."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from harness_retro.core import paths
from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.watchdog import alerts, dispatch, session_files
from harness_retro.watchdog.database import DamagedError
from harness_retro.watchdog.heartbeat import is_session
from harness_retro.watchdog.interruption import was_interrupted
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
            seen = self._read(session)
            # The session may have written a last beat and exited after we read its file.
            if seen.life is Life.GONE and seen.beat != self._beat(session):
                seen = self._read(session)
        except (BadInputError, OSError) as error:
            return Seen(session, None, faults=(str(error),))
        backoff, fault = session_files.read_backoff(self._places.of(session, "backoff"))
        return replace(seen, backoff=backoff, faults=(*seen.faults, *filter(None, [fault])))

    def _beat(self, session: str) -> Beat:
        if beat := session_files.read_record(self._places.of(session, "beat"), Beat):
            return beat
        raise DamagedError(f"{session}.beat is gone")

    def _read(self, session: str) -> Seen:
        # The lock before the file: a run writes its end before it lets go of the lock.
        is_running, run, faults = is_locked(self._places.of(session, "lock")), None, []
        try:
            run = session_files.read_record(self._places.of(session, "run"), Run)
        except DamagedError as error:
            faults.append(str(error))
        beat = self._beat(session)
        has_folder = os.path.isabs(beat.folder) and os.path.isdir(beat.folder)
        return Seen(
            session,
            beat,
            Life.ALIVE if is_running else life_of(beat, run),
            run,
            faults=tuple(faults),
            is_opted_in=has_folder and self._is_opted_in(os.path.realpath(beat.folder)),
            has_folder=has_folder,
            was_interrupted=beat.turn == "working" and was_interrupted(beat, self._policy.interruptions),
        )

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
                if max(path.lstat().st_mtime for path in own) < now - self._policy.keep_days * 86400:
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
