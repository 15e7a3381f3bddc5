"""Times agree with the clock and with each other."""

import pytest


def test_sender_late_five_times_costs_the_receiver_a_second(box, mpi):
    box.profile(mpi, 2, "messages.c", "late_sender")
    timing = box.report.timing()
    assert (timing["MPI_Recv"]["ranks"], timing["MPI_Recv"]["calls"]) == (1, 5)
    assert timing["MPI_Recv"]["excl_avg_s"] == pytest.approx(1.0, rel=0.05)
    # The sender spent that second outside MPI, which is the program's own row.
    assert timing["messages"]["excl_max_s"] >= 0.95

    (call,) = box.report.rows("sql", "SELECT min_s, max_s FROM paths WHERE name = 'MPI_Recv'")
    assert 0.1 < call["min_s"] <= timing["MPI_Recv"]["excl_avg_s"] / 5 <= call["max_s"] < 0.3


def test_exclusive_times_add_up_to_the_elapsed_time(box, mpi):
    box.profile(mpi, 3, "steps.c", "ring", 10, "busy", 100, "barriers", 100)
    ranks = box.report.rows("ranks")
    assert len(ranks) == 3
    for rank in ranks:
        rows = box.report.rows("timing", "--by", "thread", "--rank", rank["rank"])
        times = {row["name"]: row["excl_s"] for row in rows}
        assert min(times.values()) >= 0
        assert times["steps"] >= 0.1
        assert sum(times.values()) == pytest.approx(rank["elapsed_s"], abs=1e-5)
        (own,) = [row for row in rows if row["name"] == "steps"]
        assert own["incl_s"] == pytest.approx(rank["elapsed_s"], abs=1e-5)
