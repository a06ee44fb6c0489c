import sqlite3
import stat

import pytest

from harness_retro.core.database import connected, has_tables, is_corrupt, move_aside
from harness_retro.core.errors import NewerFormatError
from tests.support.world import CHECKOUT, write


def test_a_new_file_is_private_whatever_its_name_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "a?b#c%41 я.sqlite3"
    with connected(path) as sql:
        assert not has_tables(sql, 1, path)
        sql.execute("pragma user_version = 2")
    assert (list(tmp_path.iterdir()), stat.S_IMODE(path.stat().st_mode)) == ([path], 0o600)
    with connected(path, "existing") as sql:
        assert has_tables(sql, 2, path)
        with pytest.raises(NewerFormatError, match="version 2"):
            has_tables(sql, 1, path)


@pytest.mark.parametrize(("access", "is_there"), [("existing", False), ("immutable", True)])
def test_a_reader_makes_no_file_and_an_immutable_one_changes_none(tmp_path, access, is_there):
    path = write(tmp_path / "file", "") if is_there else tmp_path / "file"
    with pytest.raises(sqlite3.OperationalError) as caught, connected(path, access) as sql:
        sql.execute("create table a (b)")
    assert (is_corrupt(caught.value), [it.read_bytes() for it in tmp_path.iterdir()]) == (False, [b""] * is_there)


def test_a_damaged_file_is_moved_aside_with_its_journal_and_replaces_no_earlier_one(tmp_path):
    path = write(tmp_path / "file", "no database" * 100)
    with pytest.raises(sqlite3.DatabaseError) as caught, connected(path) as sql:
        has_tables(sql, 1, path)
    for name in ("file-journal", "file.damaged-1"):
        write(tmp_path / name, name)
    assert (is_corrupt(caught.value), move_aside(path).name) == (True, "file.damaged-2")
    assert sorted(it.name for it in tmp_path.iterdir()) == [
        "file.damaged-1",
        "file.damaged-2",
        "file.damaged-2-journal",
    ]


def test_nothing_else_in_the_product_opens_a_database():
    sources = (CHECKOUT / "steps").rglob("*.py")
    assert [path.parts[-2:] for path in sources if "sqlite3.connect" in path.read_text()] == [("core", "database.py")]
