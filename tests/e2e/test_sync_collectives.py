"""--sync-collectives separates waiting for other ranks from the collective itself."""

import pytest

from toolchain import OPENMPI, line_of


def test_waiting_goes_to_the_sync_row_of_each_blocking_collective(box, mpi):
    box.run(*mpi.launch(2, "perfd-wrap", "--sync-collectives", mpi.build("sync.c"), "late_rank"))
    calls = box.report.calls()
    assert {name: calls[name] for name in calls if "(sync)" in name} == {"MPI_Allreduce(sync)": 6}
    assert calls["MPI_Allreduce"] == 6 and "MPI_Barrier" not in calls
    assert box.report.bytes() == {"MPI_Allreduce": 24, "MPI_Ibcast": 8}

    rows = {row["name"]: row for row in box.report.rows("mpi", "--rank", 0)}
    assert rows["MPI_Allreduce(sync)"]["time_s"] > 0.2 > rows["MPI_Allreduce"]["time_s"]
    site = f"late_rank (sync.c:{line_of('sync.c', 'MPI_Allreduce')})"
    assert rows["MPI_Allreduce(sync)"]["site"] == site


def test_a_paused_rank_still_joins_the_barrier(box):
    box.profile(OPENMPI, 2, "sync.c", "one_rank_paused", env={"PERFD_SYNC_COLLECTIVES": 1})
    assert box.report.calls()["MPI_Bcast(sync)"] == 1


def test_there_is_no_barrier_unless_asked(box):
    box.profile(OPENMPI, 2, "sync.c", "one_rank_paused", env={"PERFD_SYNC_COLLECTIVES": "off"})
    assert "MPI_Bcast(sync)" not in box.report.calls()


@pytest.mark.parametrize("variable", ["PERFD_SYNC_COLLECTIVES", "PERFD_THROTTLE"])
def test_a_switch_with_another_value_is_refused(box, variable):
    result = box.run("perfd-wrap", "true", env={variable: "maybe"}, status=125)
    assert f'{variable} is "maybe"; it takes on or off' in result.stderr
