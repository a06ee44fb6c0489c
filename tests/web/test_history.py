import pytest

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.watchdog import database
from harness_retro.watchdog.ledger import Ledger
from harness_retro.web.access import access_for
from harness_retro.web.app import create_app
from harness_retro.web.parts import Site
from tests.support.world import write


@pytest.fixture
def history(dog):
    settings = Settings(load_graph().pipeline.rules | {"secrets": {"patterns": [r"ACME-\d+"]}})
    client = create_app(Site(dog.places.home, lambda: settings), access_for("127.0.0.1", [])).test_client()
    return lambda query="": client.get(f"/api/watchdog/history{query}")


def add_rows(sql, count):
    with sql:
        rows = ((1_800_000_000 + number, f"ACME-{number}") for number in range(count))
        sql.executemany("insert into history values (null, ?, 's', 'error', ?, '/p')", rows)


def test_it_is_empty_and_creates_nothing_before_the_first_cycle(dog, history):
    assert (history().json, dog.places.top.exists()) == ([], False)


def test_rows_come_newest_first_with_four_keys(dog, history):
    dog.now = 1_800_000_000
    dog.fail("a")
    dog.tick()
    dog.fail("b", "billing_error")
    dog.ticks(1)
    assert [tuple(row[key] for key in ("at", "session", "action", "detail")) for row in history().json] == [
        ("2027-01-15T08:02:00.004Z", "b", "escalation", "a billing problem (billing_error)"),
        ("2027-01-15T08:00:00.002Z", "a", "redelegation", "the API was overloaded (overloaded); attempt 1"),
    ]
    assert [len(row) for row in history("?limit=1").json] == [4]


def test_the_limit_is_50_unless_given_and_a_new_pattern_covers_old_rows(dog, history):
    dog.tick()
    with database.writing(dog.places.database) as sql:
        add_rows(sql, 1200)
    assert [len(history(query).json) for query in ("", "?limit=7", "?limit=1000")] == [50, 7, 1000]
    assert history().json[0]["detail"] == "<redacted>"


@pytest.mark.parametrize(
    "limit", ["", "0", "-1", "1001", "x", "1.5", "1e2", "٣", "5%0A", "9" * 5000, "1&limit=2", "1;--"]
)
def test_a_bad_limit_gets_400(history, limit):
    reply = history(f"?limit={limit}")
    assert (reply.status_code, reply.json) == (400, {"error": "limit must be one whole number from 1 to 1000."})


def test_the_work_does_not_grow_with_the_history():
    def steps(rows):
        with database.writing(None) as sql:
            add_rows(sql, rows)
            counted = []
            sql.set_progress_handler(lambda: counted.append(1), 1)
            assert len(Ledger(sql, str).history(50)) == 50
            return len(counted)

    assert steps(50_000) == steps(100)


def test_a_damaged_history_is_named(dog, history):
    write(dog.places.database, "x" * 5000)
    assert (history().status_code, "is damaged" in history().json["error"]) == (500, True)
