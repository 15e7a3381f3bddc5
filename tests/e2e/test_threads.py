"""MPI_THREAD_MULTIPLE."""

import pytest


def test_four_threads_lose_no_send(box, mpi):
    box.profile(mpi, 2, "threads.c", "four_streams")
    assert box.report.calls()["MPI_Send"] == 80_000
    assert box.report.matrix() == {(0, 1): (80_000, 640_000)}

    rows = box.report.rows("timing", "--by", "thread", "--rank", 0)
    senders = {row["thread"]: row["calls"] for row in rows if row["name"] == "MPI_Send"}
    assert list(senders.values()) == [20_000] * 4
    for thread in senders:
        own = {row["name"]: row for row in rows if row["thread"] == thread}
        assert own.keys() == {"(thread)", "MPI_Send"}
        exclusive = sum(row["excl_s"] for row in own.values())
        assert exclusive == pytest.approx(own["(thread)"]["incl_s"], abs=1e-5)


def test_request_finished_by_another_thread_counts_on_its_post(box, mpi):
    box.profile(mpi, 2, "threads.c", "handed_over")
    assert box.report.bytes() == {"MPI_Isend": 56, "MPI_Irecv": 56}
    assert box.report.matrix() == {(0, 1): (2, 56)}
