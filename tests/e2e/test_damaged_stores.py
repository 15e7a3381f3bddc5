"""A file that cannot be read is named, and the report gives the rest."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from pinning import samples
from synthetic_store import Node, write_ring

DAMAGE = {
    "empty": lambda data: b"",
    "half": lambda data: data[: len(data) // 2],
    "last bytes": lambda data: data[:-100],
    "not a database": lambda data: b"text" * 2048,
    "newer format": lambda data: data[:60] + (999).to_bytes(4, "big") + data[64:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_file_is_named_and_the_rest_reported(box, damage):
    first, second = write_ring(box.store)
    second.write_bytes(DAMAGE[damage](second.read_bytes()))
    named, missing = box.report.warnings()
    assert str(second) in named and "2 of 4 ranks" in missing
    assert box.report.calls() == {"MPI_Send": 32, "MPI_Bcast": 1}
    assert str(second) in box.perfq("jobs").stderr

    first.write_bytes(b"")
    for arguments in (["timing"], ["timing", "--job", "1234"], ["jobs"]):
        assert str(first) in box.perfq(*arguments, status=1).stderr


def wipe_peers(path):
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'peer'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with open(path, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))


@pytest.mark.parametrize(
    "report", [["commmatrix"], ["sql", "SELECT * FROM peers WHERE side = 'send'"]]
)
def test_file_that_fails_half_way_leaves_no_rows(box, report):
    _, second = write_ring(box.store)
    wipe_peers(second)
    result = box.report.json(*report)
    named, missing = result["run"]["warnings"]
    assert str(second) in named and "2 of 4 ranks" in missing
    assert result["run"]["ranks_reported"] == 2 and result["rows"]
    assert not [row for row in result["rows"] if (row["src"], row["dst"]) in ((2, 3), (3, 0))]


def test_file_that_fails_late_leaves_one_count_of_the_ranks(box):
    for n in range(2):
        with Node(box.store, name=f"n{n}", world_size=3) as node:
            node.rank(n)
    wipe_peers(node.path)
    _, missing = box.report.json("commmatrix")["run"]["warnings"]
    assert missing == "data from 1 of 3 ranks: ranks 1-2 are missing"


@pytest.mark.parametrize("states, is_worse", [
    (["exited"], True), (["exited", "lost"], True), (["exited", "exited"], False),
])
def test_file_that_is_replaced_by_a_worse_one_during_a_report_is_marked(box, states, is_worse):
    def publish_second(states, updated):
        with Node(box.store, name="n2", world_size=3, updated=updated) as node:
            for rank, state in enumerate(states, 1):
                node.rank(rank, state=state)

    with Node(box.store, world_size=3) as node:
        first = node.rank(0)
        for routine in range(5000):  # far more than a pipe holds
            first.call(f"routine{routine}", 0.001)
    publish_second(["exited", "exited"], updated=1)
    os.mkfifo(box.directory / "pipe")
    perfq = box.start("sh", "-c", "exec perfq timing --by rank --format json > pipe")
    with open(box.directory / "pipe") as pipe:
        text = pipe.read(1000)
        publish_second(states, updated=2)
        report = json.loads(text + pipe.read())
    perfq.finish()
    assert {row["rank"] for row in report["rows"]} == set(range(1 + len(states)))
    assert report["run"]["warnings"] == is_worse * [
        "the figures from n2 may be incomplete, as its file was replaced while it was read; "
        "try again"
    ]


TRACE_REPORTS = [
    "trace", "waits", "html -o page.html", "export --to otf2 -o otf2",
    "export --to perfetto -o perfetto",
]
REPORTS = [
    "summary", "ranks", "stuck", "timing", "timing --by rank", "hotspots", "calltree",
    "callers MPI_Sendrecv", "balance", "mpi", "commmatrix", "counters", "heap", "io", "omp",
    "locks", "series", "export --to folded", *TRACE_REPORTS,
]


def second_node(box, suffix):
    samples.unpack(f"store-{samples.STORE_FORMAT}", box.directory)
    (path,) = box.store.glob(f"brief/*/n1-*.{suffix}")
    return path


@pytest.mark.parametrize("damage", ["half", "newer format", "missing"])
def test_every_report_of_a_real_run_gives_the_other_node(box, damage):
    path = second_node(box, "db")
    if damage == "missing":
        path.unlink()
    else:
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    for report in REPORTS:
        said = box.perfq(*report.split(), "--job", "brief").stderr
        assert "data from 1 of 2 ranks: rank 1 is missing" in said
        assert (f"cannot read {path}: " in said) == (damage != "missing")
    assert box.report.calls("--job", "brief")["MPI_Sendrecv"] == 3


@pytest.mark.parametrize("damage, reason", [
    (None, "is missing"),
    (DAMAGE["empty"], "cut short"),
    (DAMAGE["half"], "cut short"),
    (lambda data: data[:8] + b"\x09" + data[9:], "format 9"),
])
def test_every_report_of_a_trace_gives_the_other_node(box, damage, reason):
    path = second_node(box, "trace")
    if damage:
        path.write_bytes(damage(path.read_bytes()))
    else:
        path.unlink()
    for report in TRACE_REPORTS:
        said = box.perfq(*report.split(), "--job", "brief").stderr.splitlines()
        assert [reason in line for line in said if str(path) in line] == [True]
    events = box.report.rows("trace", "--job", "brief", "--rank", 0, "--limit", "all")
    assert sum(row["event"] == "send" for row in events) == 4


def test_a_damaged_series_leaves_the_others(box):
    with closing(sqlite3.connect(second_node(box, "db"))) as db, db:
        db.execute("UPDATE series SET recent = x'ff'")
    for report in ("series", "html -o page.html"):
        result = box.perfq(*report.split(), "--job", "brief")
        assert result.stderr.count("a time series of rank 1 is damaged") == 1
    assert box.perfq("series", "--job", "brief").stdout.count("\nmpi") == 1
