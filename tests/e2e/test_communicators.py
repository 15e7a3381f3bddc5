"""Peers are ranks of MPI_COMM_WORLD, on whatever communicator they talk."""

import pytest

from toolchain import MPICH, OPENMPI


def test_reused_communicator_handle_gets_its_own_ranks(box, mpi):
    box.profile(mpi, 4, "communicators.c", "reused_handle")
    assert box.report.matrix() == {
        (0, 2): (1, 10),
        (1, 3): (1, 10),
        (1, 0): (1, 20),
        (3, 2): (1, 20),
    }


def test_receive_that_outlives_its_communicator_has_the_right_source(box, mpi):
    box.profile(mpi, 4, "communicators.c", "freed_before_wait")
    assert box.report.matrix() == {(3, 0): (1, 10)}


def test_matched_receive_uses_the_communicator_of_its_probe(box, mpi):
    box.profile(mpi, 4, "communicators.c", "matched_probe")
    assert box.report.matrix() == {(3, 0): (1, 10)}


def test_intercommunicator_peer_is_the_remote_world_rank(box, mpi):
    box.profile(mpi, 4, "communicators.c", "intercommunicator")
    assert box.report.matrix() == {
        (0, 3): (1, 10),
        (0, 2): (1, 11),
        (0, 1): (1, 12),
        (1, 0): (1, 1),
        (2, 0): (1, 2),
        (3, 0): (1, 3),
    }


def test_making_communicators_is_timed_and_sends_no_messages(box, mpi):
    box.profile(mpi, 4, "communicators.c", "management")
    assert box.report.calls().items() >= {
        ("MPI_Comm_dup", 4),
        ("MPI_Comm_idup", 4),
        ("MPI_Comm_create", 4),
        ("MPI_Comm_create_group", 4),
        ("MPI_Comm_split_type", 4),
        ("MPI_Cart_create", 4),
        ("MPI_Cart_sub", 4),
        ("MPI_Comm_free", 28),
        ("MPI_Comm_rank", 8),
        ("MPI_Comm_size", 4),
    }
    assert box.report.matrix() == {(0, 2): (1, 10), (1, 3): (1, 10)}


@pytest.fixture
def spawner(box):
    # Open MPI's shared memory does not reach from one world to another.
    box.env.update(OMPI_MCA_btl="self,vader,tcp", OMPI_MCA_btl_tcp_if_include="lo")
    return OPENMPI.build("spawn.c")


def test_spawned_world_runs_unrecorded_if_only_its_parent_is_wrapped(box, spawner):
    assert box.run(*OPENMPI.launch(1, "perfd-wrap", spawner)).stdout == ""
    assert [row["ranks"] for row in box.report.rows("jobs")] == [1]
    assert box.report.bytes() == {"MPI_Send": 56}
    (warning,) = box.report.warnings()
    assert "2 messages" in warning and "outside MPI_COMM_WORLD" in warning


def test_spawned_world_is_a_run_of_its_own_beneath_a_wrapped_launcher(box, spawner):
    assert box.run("perfd-wrap", *OPENMPI.launch(1, spawner)).stdout == ""
    runs = {row["ranks"]: f"{row['job']}.{row['run']}" for row in box.report.rows("jobs")}
    assert sorted(runs) == [1, 2]
    assert box.report.bytes("--job", runs[1]) == {"MPI_Send": 56}
    assert box.report.bytes("--job", runs[2]) == {"MPI_Recv": 56}
    assert box.report.calls("--job", runs[2])["MPI_Barrier"] == 6
    for run in runs.values():
        for side in ("send", "recv"):
            assert box.report.rows("commmatrix", "--job", run, "--side", side) == []


def test_sessions_take_their_ranks_from_the_world_set(box):
    box.profile(MPICH, 2, "session.c")
    assert box.report.states() == ["exited", "exited"]
    assert box.report.calls()["MPI_Barrier"] == 2
    assert box.report.matrix() == {(1, 0): (1, 28)}


@pytest.mark.parametrize("first_wrapped", [0, 2])
def test_launch_with_half_its_ranks_wrapped_says_so(box, mpi, first_wrapped):
    bare = [mpi.build("steps.c"), "ring", 10]
    first, second = ["perfd-wrap", *bare], bare
    if first_wrapped:
        first, second = second, first
    assert box.run(*mpi.launch(2, *first, ":", "-n", 2, *second)).stdout == "done on 4 ranks\n"
    assert [row["rank"] for row in box.report.rows("ranks") if row["state"] == "exited"] == [
        first_wrapped,
        first_wrapped + 1,
    ]
    assert box.report.calls()["MPI_Sendrecv"] == 20
    for report in ("summary", "timing", "commmatrix"):
        assert "2 of 4 ranks" in box.perfq(report).stderr
