"""tests/pinned/store-N.sql is a node file of format N. Every later release must read it."""

import sqlite3

from toolchain import OPENMPI, TOP

CURRENT = TOP / "tests/pinned/store-1.sql"


def load(dump, path):
    database = sqlite3.connect(path)
    database.executescript(dump.read_text())
    return database


def format_of(database):
    objects = database.execute("SELECT name, sql FROM sqlite_schema ORDER BY name").fetchall()
    pragmas = ("user_version", "application_id")
    numbers = [database.execute(f"PRAGMA {name}").fetchone() for name in pragmas]
    return numbers, objects


def test_new_files_have_the_pinned_format(box):
    """To change the format, add a migration and pin a file of the new one beside the old."""
    box.profile(OPENMPI, 1, "steps.c")
    (path,) = box.store.glob("*/*/*.db")
    assert format_of(sqlite3.connect(path)) == format_of(load(CURRENT, ":memory:"))


def test_a_file_of_format_1_is_read_whole(box):
    directory = box.store / "pinned/0123456789abcdef"
    directory.mkdir(parents=True)
    load(TOP / "tests/pinned/store-1.sql", directory / "n1-00000000.db").close()

    assert box.report.calls() == {
        "MPI_Init": 2, "MPI_Comm_rank": 2, "MPI_Comm_size": 2, "MPI_Barrier": 14,
        "MPI_Sendrecv": 6, "MPI_Recv": 2,
    }
    assert box.report.matrix() == {(0, 1): (3, 300), (1, 0): (3, 300)}
    ranks = [(row["state"], row["in_call"], row["peer"]) for row in box.report.rows("ranks")]
    assert ranks == [("killed", "MPI_Recv", 1), ("killed", "MPI_Recv", 0)]
    sites = {row["name"]: row["site"] for row in box.report.rows("mpi")}
    assert sites["MPI_Sendrecv"] == "ring (steps.c:19)"
    assert [row["messages"] for row in box.report.rows("mpi", "--sizes")] == [12]
    assert sum(row["value"] for row in box.report.rows("series", "--metric", "bytes")) == 600
