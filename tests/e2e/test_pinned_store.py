"""tests/pinned/store-N.tar.xz has stores of format N. Every later release must read them."""

import json
import sqlite3
from contextlib import closing

import pytest

from exported import Perfetto
from pinning import known, samples
from toolchain import OPENMPI


@pytest.fixture
def pinned(box):
    samples.unpack("store-1", box.directory)
    return samples.later(box)


def query(path, statement):
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
        return database.execute(statement).fetchall()


def format_of(path):
    return [query(path, statement) for statement in (
        "PRAGMA user_version", "PRAGMA application_id",
        "SELECT name, sql FROM sqlite_schema ORDER BY name")]


def test_new_files_have_the_pinned_format(box):
    """To change the format, add a migration and pin a store of the new one beside the old."""
    box.profile(OPENMPI, 1, "steps.c")
    (new,) = box.store.glob("*/*/*.db")
    samples.unpack(f"store-{samples.STORE_FORMAT}", box.directory)
    assert format_of(new) == format_of(next(box.store.glob("whole/*/*.db")))


def test_the_latest_sample_has_rows_in_every_table_and_view(box):
    samples.unpack(f"store-{samples.STORE_FORMAT}", box.directory)
    files = [*box.directory.glob("*/*/*/*.db"), *box.directory.glob("*/*/*/*.digest")]
    names = query(files[0], "SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view')")
    assert [name for name, _ in names
            if not any(query(path, f"SELECT 1 FROM {name} LIMIT 1") for path in files)] == []
    offered = box.report.rows("sql", "SELECT name FROM sqlite_schema", "--job", "whole")
    assert {row["name"] for row in offered if "merged_" not in row["name"]} == set(samples.VIEWS)


@pytest.mark.parametrize("store, job", samples.RUNS)
def test_every_view_gives_the_rows_that_it_gave(box, pinned, store, job):
    """A view may have gained columns."""
    box.env["PERFD_STORE"] = box.directory / store
    for what, then in json.loads((box.directory / f"rows/{store}-{job}.json").read_text()).items():
        now = samples.rows_of(box, job, what)
        assert len(now) == len(then), what
        for new, old in zip(now, then):
            assert {column: new[column] for column in old} == pytest.approx(old), what


@pytest.mark.parametrize("job", ["whole", "brief", "deadlock"])
def test_reports_give_what_the_program_did(pinned, job):
    known.check(pinned, job)


def test_samples_series_and_places_are_read(pinned):
    assert "compute" in [row["function"] for row in pinned.rows("hotspots", "--job", "whole")]
    points = pinned.rows("series", "--metric", "bytes", "--job", "whole")
    assert sum(row["value"] for row in points) == 616
    sites = {row["name"]: row["site"] for row in pinned.rows("mpi", "--job", "whole")}
    assert sites["MPI_Sendrecv"] == "exchange (everything.c:26)"


def test_shmem_traffic_is_read(pinned):
    pairs = pinned.rows("commmatrix", "--kind", "shmem", "--job", "shmem")
    moved = sorted((row["messages"], row["bytes"]) for row in pairs)
    assert moved == [(7, 120)] * 3 + [(8, 199)] * 3


def test_a_trace_is_replayed_and_exported(box, pinned):
    assert "MPI_Allreduce" in [row["name"] for row in pinned.rows("waits", "--job", "brief")]
    box.perfq("export", "--job", "brief", "--to", "perfetto", "-o", "brief.pftrace")
    names = [piece.name for piece in Perfetto(box.directory / "brief.pftrace").slices]
    assert (names.count("MPI_Sendrecv"), names.count("descend")) == (6, 6)


@pytest.mark.parametrize("store, state", [("store", "killed"), ("live", "lost")])
def test_a_deadlock_is_read(box, pinned, store, state):
    box.env["PERFD_STORE"] = box.directory / store
    ranks = pinned.rows("ranks", "--job", "deadlock")
    assert [(row["state"], row["in_call"], row["peer"]) for row in ranks] == [
        (state, "MPI_Recv", 1), (state, "MPI_Recv", 0)]
    assert "eadlock:" in pinned.perfq("stuck", "--job", "deadlock").stdout
