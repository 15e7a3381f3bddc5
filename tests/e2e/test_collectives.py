"""The bytes of collectives: a rank's own block, or for all-to-all all that it sends."""

import pytest

from toolchain import MPICH, OPENMPI

ROOTED = {
    "Bcast": [20, 20, 20],
    "Reduce": [24, 24, 24],
    "Gather": [28, 28, 28],
    "Scatter": [32, 32, 32],
    "Gatherv": [4, 8, 12],
    "Scatterv": [2, 4, 6],
}
UNROOTED = {
    "Allreduce": [36, 36, 36],
    "Scan": [40, 40, 40],
    "Exscan": [44, 44, 44],
    "Reduce_scatter": [4, 8, 12],
    "Reduce_scatter_block": [16, 16, 16],
    "Allgather": [12, 12, 12],
    "Allgatherv": [4, 8, 12],
    "Alltoall": [60, 60, 60],
    "Alltoallv": [12, 24, 36],
    "Alltoallw": [13, 13, 13],
}


def neighbourhood(*destinations):
    return {
        "Neighbor_allgather": [4, 4, 4],
        "Neighbor_allgatherv": [8, 8, 8],
        "Neighbor_alltoall": [20 * count for count in destinations],
        "Neighbor_alltoallv": [12 * count for count in destinations],
        "Neighbor_alltoallw": [16 * count for count in destinations],
    }


# For each scenario of collectives.c, each call's bytes on ranks 0, 1 and 2.
BYTES = {
    "rooted": ROOTED,
    "rooted_in_place": ROOTED,
    "unrooted": UNROOTED,
    "unrooted_in_place": {**UNROOTED, "Alltoallv": [24, 36, 48], "Alltoallw": [12, 18, 24]},
    "ring": neighbourhood(2, 2, 2),
    "chain": neighbourhood(1, 2, 1),
    "upwards": neighbourhood(2, 1, 0),
    "between_groups": {
        "Bcast": [20, 0, 20],
        "Gather": [0, 0, 28],
        "Scatter": [0, 0, 32],
        "Allreduce": [36, 36, 36],
        "Allgather": [4, 4, 16],
        "Alltoall": [20, 20, 40],
        "Alltoallv": [4, 4, 8],
    },
}


@pytest.mark.parametrize("scenario", BYTES)
@pytest.mark.parametrize(
    "mpi, form, naming",
    [
        pytest.param(OPENMPI, "BLOCKING", "MPI_{Name}", id="openmpi-blocking"),
        pytest.param(OPENMPI, "NONBLOCKING", "MPI_I{name}", id="openmpi-nonblocking"),
        pytest.param(MPICH, "BLOCKING", "MPI_{Name}", id="mpich-blocking"),
        pytest.param(MPICH, "NONBLOCKING", "MPI_I{name}", id="mpich-nonblocking"),
        pytest.param(MPICH, "LARGE", "MPI_{Name}_c", id="mpich-large-count"),
    ],
)
def test_collective_counts_its_own_block(box, mpi, form, naming, scenario):
    box.profile(mpi, 3, "collectives.c", scenario, flags=[f"-D{form}"])
    assert box.report.bytes_by_rank(3) == {
        naming.format(Name=name, name=name.lower()): sizes
        for name, sizes in BYTES[scenario].items()
    }
    assert box.report.matrix() == {}


@pytest.mark.parametrize("scenario", BYTES)
def test_persistent_collective_counts_at_each_start(box, scenario):
    box.profile(MPICH, 3, "collectives.c", scenario, flags=["-DPERSISTENT"])
    expected = dict(BYTES[scenario])
    if scenario.startswith("rooted"):
        del expected["Scatter"]  # the program leaves it out, and says why
    assert box.report.calls().items() >= {(f"MPI_{name}_init", 3) for name in expected}
    two_rounds = [2 * sum(sizes) for sizes in zip(*expected.values())]
    assert box.report.bytes_by_rank(3) == {"MPI_Start": two_rounds}
    assert box.report.matrix() == {}
