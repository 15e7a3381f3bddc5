"""The collector's rollup is that which tests/total.sql describes."""

import sqlite3
from contextlib import closing

from pytest import approx

from load import LoadJob, play
from toolchain import MPICH, TOP


def compared_totals(path):
    query = "SELECT * FROM total ORDER BY region"
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(path.read_bytes())
        stored = db.execute(query).fetchall()
        db.executescript((TOP / "tests/total.sql").read_text())
        assert stored == [approx(row, rel=1e-12) for row in db.execute(query)]
        return db.execute("SELECT count(*), count(idle_rank) FROM total").fetchone()


def test_ranks_that_make_different_calls(box):
    box.profile(MPICH, 3, "numbered.c", "everything")
    (path,) = box.store.glob("*/*/*.db")
    regions, with_idle_ranks = compared_totals(path)
    assert 0 < with_idle_ranks < regions


def test_nested_regions_and_ranks_with_equal_times(box):
    play(box, LoadJob(2, 12, 40, 3))
    assert [compared_totals(path) for path in box.store.glob("*/*/*.db")] == [(40, 0)] * 2
