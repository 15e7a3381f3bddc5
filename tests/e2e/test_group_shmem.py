"""The trace group `shmem`, on Open MPI's OpenSHMEM."""

from probed import tree
from toolchain import build

CALLS = {  # for each PE: calls and bytes
    "init": (1, 0),
    "ctx_create": (1, 0),
    "malloc": (1, 1000),
    "free": (1, 0),
    "long_put": (1, 80),
    "putmem_nbi": (1, 5),
    "put32": (1, 12),
    "put128": (1, 32),
    "long_iput": (1, 32),
    "ctx_short_put_nbi": (1, 14),
    "ctx_double_p": (1, 8),
    "longdouble_p": (1, 16),
    "ctx_quiet": (1, 0),
    "quiet": (1, 0),
    "barrier_all": (3, 0),
    "long_get": (1, 48),
    "ctx_iget64": (1, 24),
    "double_g": (1, 8),
    "longdouble_g": (1, 16),
    "long_atomic_fetch_add": (1, 8),
    "ctx_long_atomic_compare_swap": (1, 8),
    "long_finc": (1, 8),
    "double_sum_to_all": (1, 32),
    "broadcast64": (1, 16),
    "set_lock": (1, 0),
    "clear_lock": (1, 0),
    "long_wait_until": (1, 0),
    "ctx_destroy": (1, 0),
    "finalize": (1, 0),
}


def run(box, groups, *arguments):
    program = build("pes.c", compiler="oshcc")
    # The script's command is not the wrapped process, so it has to join.
    script = ["sh", "-c", '"$@"; exit', "sh", program, *arguments]
    env = {"OMPI_MCA_osc": "^rdma", "SHMEM_SYMMETRIC_HEAP_SIZE": "8M"}
    box.run("oshrun", "-n", 3, "perfd-wrap", "-g", groups, *script, env=env)


def test_calls_bytes_and_peers_are_exact(box):
    run(box, "shmem")
    rows = {name: row for name, row in box.report.timing().items() if name != "pes"}
    assert {name: (row["calls"], row["bytes"]) for name, row in rows.items()} == {
        f"shmem_{name}": (3 * calls, 3 * size) for name, (calls, size) in CALLS.items()
    }
    assert {row["group"] for row in rows.values()} == {"shmem"}
    assert box.report.states() == ["exited"] * 3

    pairs = box.report.rows("commmatrix", "--kind", "shmem")
    assert {(row["src"], row["dst"]): (row["messages"], row["bytes"]) for row in pairs} == {
        **{(pe, (pe + 1) % 3): (8, 199) for pe in range(3)},
        **{(pe, (pe + 2) % 3): (7, 120) for pe in range(3)},
    }
    query = "SELECT operation, sum(bytes) FROM peers WHERE src = 0 GROUP BY 1"
    assert box.report.lines("sql", query) == ["atomic,24", "get,96", "put,199"]
    assert box.report.rows("commmatrix") == box.report.rows("commmatrix", "--kind", "rma") == []
    assert "45 messages put, got or updated" in box.perfq("commmatrix", "--kind", "shmem").stdout


def test_only_the_programs_own_calls_count_beside_mpi_and_other_groups(box):
    run(box, "shmem,system,pthreads", "with MPI")
    calls = tree(box)
    assert {name: count for name, count in calls.items() if "MPI_" in name} == {"MPI_Barrier": 3}
    assert {name: calls[f"shmem_{name}"] for name in CALLS} == {
        name: 3 * count for name, (count, _) in CALLS.items()
    }
    assert not [name for name in calls if ";" in name]
