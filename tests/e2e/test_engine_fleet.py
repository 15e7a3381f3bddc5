"""perfq fleet has the same rows from ClickHouse as from the files."""

from clickhouse import Engine
from fleet_history import QUESTIONS, write_history, write_run

# Its clocks go forward at 23:00 on 21 November 2023, between the starts of the jobs 2 and "late".
ODD_ZONE = "AAA0BBB,J325/23,J330"


def test_every_question_has_the_same_answer(box, engine):
    write_history(box.store)
    write_run(box.store, "late", 1 / 3, {"n'1": [0.1], "n2": [0.3]}, program="it's [a]", day=7.05)
    write_run(box.store, "5", 1, {"n4": [1]}, program="lost", state="lost")
    assert engine.push("--all") == {"sent": 7}
    # As if each run had been pushed twice at once.
    table = f"{engine.database}_shard.runs"
    for shard in (1, 2):
        assert engine.sql(f"INSERT INTO {table} SELECT * FROM {table}", shard=shard) == ""

    box.env["TZ"] = ODD_ZONE
    for question in (*QUESTIONS, ("--program", "it's [a]")):
        assert len(engine.assert_same(("fleet", "--format", "csv", *question)).split()) > 1
    days = [row["day"] for row in engine.rows("fleet", "--by", "day", "--user", "kim")]
    assert days == ["2023-11-14", "2023-11-21", "2023-11-22"]
    assert engine.rows("fleet", "--program", "none") == []


def test_accounts_see_what_they_are_granted(box, servers):
    engine = Engine(box, servers, "perfd").init().init("--user", "kim")
    assert engine.rows("fleet", "--by", "week") == []
    write_history(box.store)
    engine.push("--all")

    def hours(account, by):
        credentials = servers.directory / f"{account}.conf"
        rows = engine.rows("fleet", "--by", by, "--credentials", credentials)
        return {row[by]: row["node_hours"] for row in rows}

    assert hours("staff", "user") == {"kim": 8, "lee": 4.5}
    assert hours("kim", "user") == {"kim": 8}
    assert hours("kim", "node") == {"n1": 3, "n2": 3, "n3": 2}
    assert hours("kim", "month") == {"2023-11-01": 8}

    servers.down(2)
    assert engine.perfq("fleet", status=1).stdout == ""
    servers.up(2)
