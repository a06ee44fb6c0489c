"""The Jira keys of a harness's backlog items, for the draft. Quick to import, and it makes no file."""

import os
import sqlite3
from pathlib import Path

from harness_retro.bridge.database import database_file, transaction
from harness_retro.bridge.identity import Marks, known_id
from harness_retro.core.console import warn
from harness_retro.core.errors import BadInputError


def jira_keys(home: Path, harness: Path) -> dict[str, str]:
    """`{"RT-3": "AURORA-7"}`, by number. A queue that cannot be read is a warning, since a retro can do without."""
    if not database_file(home).exists():
        return {}
    try:
        with transaction(home, "read") as sql:
            harness_id = known_id(sql, Marks(harness))
            query = "select item, key from issues where harness = ? and key is not null order by length(item), item"
            taken = _meant_otherwise(sql, harness_id, harness)
            return {number: key for number, key in sql.execute(query, (harness_id,)) if number not in taken}
    except BadInputError as error:
        warn(f"no Jira keys are shown: {error}")
        return {}


def _meant_otherwise(sql: sqlite3.Connection, harness_id: str | None, harness: Path) -> set[str]:
    """The numbers under which the checkout's newest draft, when last pushed, had another item than the issue's."""
    rows = sql.execute(
        "select item, is_pushed, draft from sightings where harness = ? and draft is not null "
        "order by retro, folder = ?, rowid",
        (harness_id, os.fsencode(harness.resolve())),
    )
    is_pushed = {row["item"]: row["is_pushed"] for row in rows if os.path.exists(harness / os.fsdecode(row["draft"]))}
    return {number for number in is_pushed if not is_pushed[number]}
