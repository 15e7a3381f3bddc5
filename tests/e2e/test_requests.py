"""Each real message counts once, whatever becomes of its request."""

from toolchain import MPICH


def test_isends_that_share_a_finished_request_each_count(box, mpi):
    box.profile(mpi, 2, "requests.c", "small_isends")
    assert box.report.bytes() == {"MPI_Isend": 80, "MPI_Irecv": 80}
    assert box.report.matrix() == {(0, 1): (20, 80)}


def test_thousands_of_outstanding_receives_are_all_followed(box, mpi):
    box.profile(mpi, 2, "requests.c", "many_outstanding")
    assert box.report.matrix() == {(0, 1): (4096, 4096)}


def test_waiting_on_null_requests_adds_no_message(box, mpi):
    box.profile(mpi, 2, "requests.c", "null_requests")
    assert box.report.calls()["MPI_Waitany"] == 2
    assert box.report.matrix() == {(0, 1): (1, 12)}


def test_receive_is_no_message_only_if_its_cancel_succeeds(box, mpi):
    box.profile(mpi, 2, "requests.c", "cancelled_receive")
    assert box.report.calls()["MPI_Irecv"] == 2
    assert box.report.matrix() == {(0, 1): (2, 12)}


def test_freed_send_still_counts(box, mpi):
    box.profile(mpi, 2, "requests.c", "freed_send")
    assert box.report.matrix() == {(0, 1): (3, 6000)}


def test_receive_freed_after_it_arrived_counts_once(box, mpi):
    box.profile(mpi, 2, "requests.c", "freed_arrived_receive")
    assert box.report.matrix() == {(0, 1): (2, 24)}
    assert box.report.warnings() == []


def test_receive_freed_before_it_arrived_is_a_stated_loss(box, mpi):
    box.profile(mpi, 2, "requests.c", "freed_pending_receive")
    assert box.report.side("send") == {(0, 1): (2, 112)}
    assert box.report.side("recv") == {(0, 1): (1, 100)}
    assert box.report.rows("sql", "SELECT rank, count FROM losses") == [{"rank": 1, "count": 1}]
    assert "free" in box.perfq("commmatrix", "--side", "recv").stderr


def test_persistent_send_counts_each_start(box, mpi):
    box.profile(mpi, 2, "requests.c", "started_ten_times")
    assert box.report.bytes_by_rank(2) == {"MPI_Start": [20480, 20480]}
    assert box.report.matrix() == {(0, 1): (10, 20480)}


def test_persistent_send_never_started_is_no_message(box, mpi):
    box.profile(mpi, 2, "requests.c", "never_started")
    assert box.report.calls()["MPI_Send_init"] == 1
    assert box.report.bytes() == {}
    assert box.report.matrix() == {}


def test_startall_counts_each_of_its_requests(box, mpi):
    box.profile(mpi, 2, "requests.c", "started_together")
    assert box.report.bytes_by_rank(2) == {"MPI_Startall": [630, 630]}
    assert box.report.matrix() == {(0, 1): (6, 630)}


def test_partitioned_send_is_one_message_for_each_start(box):
    box.profile(MPICH, 2, "mpi4.c", "partitioned")
    calls = box.report.calls()
    assert (calls["MPI_Psend_init"], calls["MPI_Pready"], calls["MPI_Pready_range"]) == (1, 3, 3)
    assert box.report.bytes_by_rank(2) == {"MPI_Start": [240, 240]}
    assert box.report.matrix() == {(0, 1): (3, 240)}


def test_isendrecv_counts_both_directions(box):
    box.profile(MPICH, 2, "mpi4.c", "isendrecv")
    assert box.report.bytes_by_rank(2) == {
        "MPI_Isendrecv": [32, 32],
        "MPI_Isendrecv_replace": [200, 200],
    }
    assert box.report.matrix() == {(0, 1): (2, 112), (1, 0): (2, 120)}


def test_large_count_requests_are_followed(box):
    box.profile(MPICH, 2, "mpi4.c", "large_count_requests")
    assert box.report.bytes() == {"MPI_Isend_c": 28, "MPI_Irecv_c": 28}
    assert box.report.matrix() == {(0, 1): (1, 28)}
