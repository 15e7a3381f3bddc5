"""Point-to-point messages: their bytes, their peers and their sizes."""

import pytest

from toolchain import MPICH

GIB = 1 << 30
COMPLETIONS = ["Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall", "Testany", "Testsome"]


def test_every_send_mode_counts_its_bytes(box, mpi):
    box.profile(mpi, 2, "messages.c", "send_modes")
    assert box.report.bytes() == {
        "MPI_Send": 10,
        "MPI_Bsend": 20,
        "MPI_Ssend": 30,
        "MPI_Rsend": 40,
        "MPI_Isend": 50,
        "MPI_Ibsend": 60,
        "MPI_Issend": 70,
        "MPI_Irsend": 80,
        "MPI_Irecv": 360,
    }
    assert box.report.matrix() == {(0, 1): (8, 360)}


def test_sendrecv_counts_both_directions(box, mpi):
    box.profile(mpi, 2, "messages.c", "exchange")
    assert box.report.bytes_by_rank(2) == {
        "MPI_Sendrecv": [32, 32],
        "MPI_Sendrecv_replace": [200, 200],
    }
    assert box.report.matrix() == {(0, 1): (2, 112), (1, 0): (2, 120)}


def test_message_to_self_is_on_the_diagonal(box, mpi):
    box.profile(mpi, 2, "messages.c", "to_self")
    assert box.report.matrix() == {(0, 0): (2, 24), (1, 1): (2, 24)}


def test_proc_null_is_a_call_without_a_message(box, mpi):
    box.profile(mpi, 2, "messages.c", "to_nobody")
    assert box.report.calls()["MPI_Send"] == 2
    assert box.report.bytes() == {"MPI_Sendrecv": 10}
    assert box.report.matrix() == {(0, 1): (1, 5)}
    assert box.report.warnings() == []


@pytest.mark.parametrize("status", ["ignore", "status"])
@pytest.mark.parametrize("way", ["Recv", "Mrecv", "Imrecv", *COMPLETIONS])
def test_wildcard_receive_has_the_true_source_and_size(box, mpi, way, status):
    box.profile(mpi, 2, "wildcard.c", way, status)
    posted_by = "MPI_Irecv" if way in COMPLETIONS else f"MPI_{way}"
    assert f"MPI_{way}" in box.report.calls()
    assert box.report.bytes() == {"MPI_Send": 28, posted_by: 28}
    assert box.report.matrix() == {(1, 0): (1, 28)}


def test_sizes_fall_into_powers_of_two(box, mpi):
    box.profile(mpi, 2, "messages.c", "many_sizes")
    rows = box.report.rows("mpi", "--sizes")
    for name in ("MPI_Send", "MPI_Recv"):
        histogram = {
            (row["min_bytes"], row["max_bytes"]): row["messages"]
            for row in rows
            if row["name"] == name
        }
        assert histogram == {
            (0, 0): 1,
            (1, 1): 1,
            (2, 3): 2,
            (4, 7): 1,
            (512, 1023): 1,
            (1024, 2047): 3,
            (65536, 131071): 1,
        }
    for side in ("send", "recv"):
        (pair,) = box.report.rows("commmatrix", "--side", side)
        assert (pair["min_bytes"], pair["max_bytes"], pair["bytes"]) == (0, 65536, 70664)


def test_runs_of_equal_messages_count_for_their_own_peer_and_size(box, mpi):
    box.profile(mpi, 2, "messages.c", "runs")
    own, other = (4, 208), (8, 232)
    assert box.report.matrix() == {(0, 0): own, (0, 1): other, (1, 0): other, (1, 1): own}
    rows = box.report.rows("mpi", "--sizes")
    assert {row["min_bytes"]: row["messages"] for row in rows} == {0: 12, 8: 20, 64: 16}


def test_reused_datatype_handle_has_its_new_size(box, mpi):
    box.profile(mpi, 2, "messages.c", "reused_datatype")
    assert box.report.matrix() == {(0, 1): (3, 8 + 12 + 16)}


def test_three_elements_of_a_gibibyte_do_not_overflow(box, mpi):
    box.profile(mpi, 2, "messages.c", "huge_datatype")
    assert box.report.bytes() == {"MPI_Send": 3 * GIB, "MPI_Recv": 3 * GIB}
    assert box.report.matrix() == {(0, 1): (1, 3_221_225_472)}


def test_large_count_call_keeps_its_name_and_size(box):
    box.profile(MPICH, 2, "messages.c", "huge_count")
    assert box.report.bytes() == {"MPI_Send_c": 3 * GIB, "MPI_Recv_c": 3 * GIB}
    assert box.report.matrix() == {(0, 1): (1, 3_221_225_472)}
