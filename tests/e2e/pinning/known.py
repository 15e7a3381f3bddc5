"""What programs/everything.c does, by its source, as reports must give it."""

CALLS = {  # calls and bytes of one rank
    "exchange": (1, 0), "MPI_Sendrecv": (3, 600), "MPI_Isend": (1, 8), "MPI_Waitall": (1, 0),
    "MPI_Comm_split": (1, 0), "MPI_Allreduce": (1, 8), "MPI_Win_fence": (2, 0), "MPI_Put": (1, 16),
    "MPI_Get": (1, 8), "MPI_Accumulate": (1, 4), "descend": (3, 0), "compute": (1, 0),
}
TRACED_CALLS = {"write": (1, 4000), "pread": (1, 1000), "sin": (2, 0)}


def _both(value):
    return {(0, 1): value, (1, 0): value}


def _pairs(rows):
    return {(row["src"], row["dst"]): (row["messages"], row["bytes"]) for row in rows}


def _check_calls(rows, calls):
    found = {row["name"]: (row["calls"], row["bytes"]) for row in rows if row["name"] in calls}
    assert found == {name: (2 * count, 2 * size) for name, (count, size) in calls.items()}


def _check_groups(rows):
    _check_calls(rows("timing", "--limit", "all"), TRACED_CALLS)
    files = {row["file"]: (row["write_bytes"], row["read_bytes"]) for row in rows("io")}
    assert files["/mnt/results.0"] == files["/mnt/results.1"] == (4000, 1000)
    heap = rows("sql", "SELECT bytes, leaked_bytes FROM heap_sites WHERE bytes IN (777, 4000)")
    assert sorted(tuple(row.values()) for row in heap) == [(777, 777)] * 2 + [(4000, 0)] * 2
    assert [(row["threads"], row["calls"]) for row in rows("omp")] == [(2, 2)]
    assert (4, 4) in [(row["threads"], row["calls"]) for row in rows("locks")]


def _check_whole(rows):
    frequent = [row for row in rows("timing", "--limit", "all") if row["calls"] == 600000]
    assert sorted(row["group"] for row in frequent) == ["function", "mpi"]
    assert [row["estimated"] for row in frequent] == [True, True]


def _check_brief(rows):
    counts = rows("sql", "SELECT DISTINCT event FROM path_counts WHERE excl > 0 ORDER BY 1")
    assert [row["event"] for row in counts] == ["page-faults", "task-clock"]
    events = rows("trace", "--limit", "all")
    assert sorted(row["bytes"] for row in events if row["event"] == "send") == [8] * 2 + [100] * 6
    assert sum(row["event"] == "enter" and row["name"] == "descend" for row in events) == 6


def check(report, scenario):
    def rows(*arguments):
        return report.rows(*arguments, "--job", scenario)

    _check_calls(rows("timing", "--limit", "all"), CALLS)
    for side in ("send", "recv"):
        assert _pairs(rows("commmatrix", "--side", side)) == _both((4, 308))
    assert _pairs(rows("commmatrix", "--kind", "rma")) == _both((3, 28))
    stray = '2 ends of region "never begun" had no begin (ranks 0-1)'
    assert stray in report.warnings("--job", scenario)
    if scenario != "deadlock":
        _check_groups(rows)
        {"whole": _check_whole, "brief": _check_brief}[scenario](rows)
