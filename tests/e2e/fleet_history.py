"""A small centre's history, with figures that are known in advance."""

from synthetic_store import START, Node

HOUR, DAY = 3600, 86400

# Options of perfq fleet, each of which leaves some rows of that history.
QUESTIONS = (
    *(("--by", by) for by in ("program", "user", "node", "day", "week", "month")),
    ("--by", "node", "--user", "l*", "--sort", "mpi_percent"),
    ("--by", "week", "--program", "[lw]??", "--since", "2023-11-15"),
    ("--until", "2023-11-21T22:13:20Z"),
)


def write_run(store, job, hours, busy_hours, run="key", user="kim", program="lmp", day=0,
              mpi_library="Test MPI", **facts):
    """`busy_hours` maps a node to how long each of its ranks computes. The rest is in MPI."""
    size, number = sum(map(len, busy_hours.values())), 0
    for name, ranks in busy_hours.items():
        with Node(store, job, run, name, size, user=user, mpi_library=mpi_library) as node:
            for busy in ranks:
                mpi_s = (hours - busy) * HOUR
                rank = node.rank(
                    number, hours * HOUR, program, start=START + day * DAY, mpi_s=mpi_s, **facts
                )
                if mpi_s:
                    rank.call("MPI_Allreduce", mpi_s)
                number += 1


def write_history(store):
    """Day 0 is Tuesday, 14 November 2023. The node n3 is slow whenever it is used."""
    write_run(store, "1", 1, {"n1": [0.5, 0.5], "n2": [0.5, 0.5]})
    write_run(store, "2", 2, {"n1": [1, 1], "n2": [1, 1], "n3": [2, 2]}, day=7)
    for run, day in (("a", 20), ("b", 21)):
        write_run(store, "3", 1, {"n1": [0.5, 0.5], "n3": [0.75, 0.75]}, run, "lee", "wrf", day)
    write_run(store, "4", 0.5, {"n1": [0.5]}, user="lee", program="python", day=1, mpi_library=None)
