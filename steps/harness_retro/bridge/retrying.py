"""`bridge retry`: queues commands again, with the `jira` settings that their harness has now."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from harness_retro.bridge.commands import NewIssue, StatusChange
from harness_retro.bridge.identity import Marks, known_id
from harness_retro.bridge.queue import IS_PENDING, Queue
from harness_retro.bridge.sightings import read_sightings
from harness_retro.bridge.target import JiraSettings
from harness_retro.repos import git


@dataclass
class Retried:
    new_ids: list[str]
    # The settings that were read, by the harness's folder.
    targets: dict[Path, JiraSettings] = field(default_factory=dict)
    # The numbers whose commands keep their values, because no checkout of their harness was found.
    unchanged: list[str] = field(default_factory=list)


def retry_commands(
    sql: sqlite3.Connection, ids: list[str], here: Path, target_of: Callable[[Path], JiraSettings]
) -> Retried:
    """The harness's commands that still wait their turn get the settings too, or they would fail in the same way."""
    queue, done = Queue(sql), Retried([])
    labels = {queue.named(command_id)["issue"] for command_id in ids}
    done.new_ids = [queue.retry(command_id) for command_id in ids]
    query = f"""select distinct issues.* from issues join commands on issue = label
        where type in (?, ?) and state != 'claimed' and {IS_PENDING} order by length(item), item"""
    unsent = sql.execute(query, (NewIssue.TYPE, StatusChange.TYPE)).fetchall()
    harnesses = {issue["harness"] for issue in unsent if issue["label"] in labels}
    harness_in = cache(lambda folder: known_id(sql, Marks(folder)) if os.path.isdir(folder) else None)
    nearby = [here, git.top_level(here) or here]
    for harness in sorted(harnesses):
        pushed_from = list(_pushed_from(sql, harness))
        for issue in (it for it in unsent if it["harness"] == harness):
            its_own = [folder for number, folder in pushed_from if number == issue["item"]]
            candidates = (*nearby, *its_own, *(folder for _, folder in pushed_from))
            if folder := next((it for it in candidates if harness_in(it) == harness), None):
                done.targets[folder] = done.targets.get(folder) or target_of(folder)
                queue.rewrite_unsent(issue["label"], done.targets[folder].applied_to)
            elif issue["label"] in labels:
                done.unchanged.append(issue["item"])
    return done


def _pushed_from(sql: sqlite3.Connection, harness: str) -> Iterator[tuple[str | None, Path]]:
    """The folder from which each number was pushed, the latest first, and then the harness's main checkouts."""
    for sighting in reversed(read_sightings(sql, harness)):
        if sighting.is_pushed and sighting.place:
            yield sighting.number, sighting.place.harness
    for (folder,) in sql.execute("select folder from harnesses where id = ? order by rowid desc", (harness,)):
        yield None, Path(folder)
