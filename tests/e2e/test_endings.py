"""However a rank ends, it keeps its exit status and leaves exact totals."""

import os
import signal

import pytest

import processes
from processes import wait_until

# With no batch before the end, all that a report shows was salvaged.
NO_BATCHES = {"PERFD_INTERVAL": 3600}


def final_ranks(box):
    """A launcher may return before the collector has heard of each death."""
    wait_until(lambda: "running" not in box.report.states(), "all ranks to end")
    return box.report.rows("ranks")


def test_init_without_arguments_gives_a_whole_profile(box, mpi):
    box.profile(mpi, 2, "endings.c", "return")
    assert box.report.calls() == {"MPI_Init": 2, "MPI_Barrier": 20, "MPI_Finalize": 2}
    assert box.report.states() == ["exited", "exited"]


def test_finalize_from_atexit_is_recorded(box, mpi):
    box.profile(mpi, 2, "endings.c", "atexit")
    assert box.report.calls() == {"MPI_Init": 2, "MPI_Barrier": 22, "MPI_Finalize": 2}
    assert box.report.states() == ["exited", "exited"]


def test_rank_that_never_finalizes_still_reports(box, mpi):
    command = [mpi.build("endings.c"), "no_finalize"]
    bare = box.run(*mpi.launch(1, *command), status=None)
    box.run(*mpi.launch(1, "perfd-wrap", *command), status=bare.status)
    assert box.report.calls() == {"MPI_Init": 1, "MPI_Barrier": 10}
    assert box.report.states() == ["exited"]


def test_abort_keeps_its_status_and_the_totals(box, mpi):
    box.profile(mpi, 1, "endings.c", "abort", status=5, env=NO_BATCHES)
    assert len(final_ranks(box)) == 1
    assert box.report.calls() == {"MPI_Init": 1, "MPI_Barrier": 10, "MPI_Abort": 1}


def test_quick_exit_is_salvaged(box, mpi):
    box.profile(mpi, 1, "endings.c", "_exit", env=NO_BATCHES)
    assert [rank["state"] for rank in final_ranks(box)] == ["killed"]
    assert box.report.calls() == {"MPI_Init": 1, "MPI_Barrier": 10, "MPI_Finalize": 1}


def test_exec_after_finalize_keeps_the_profile(box, mpi):
    assert box.profile(mpi, 1, "endings.c", "exec", env=NO_BATCHES).stdout == "replaced\n"
    assert len(final_ranks(box)) == 1
    assert len(box.report.rows("jobs")) == 1
    assert box.report.calls() == {"MPI_Init": 1, "MPI_Barrier": 10, "MPI_Finalize": 1}


def test_main_that_ends_in_pthread_exit_is_not_kept_alive(box, mpi):
    box.profile(mpi, 1, "endings.c", "pthread_exit")
    assert box.report.calls()["MPI_Barrier"] == 10
    assert box.report.states() == ["exited"]


def test_own_sigterm_handler_sets_the_status(box, mpi):
    job = box.start_profile(mpi, 1, "endings.c", "handler", env=NO_BATCHES)
    (pid,) = job.wait_for("ready")
    os.kill(int(pid), signal.SIGTERM)
    job.finish(status=7)
    assert [rank["state"] for rank in final_ranks(box)] == ["killed"]
    assert box.report.calls()["MPI_Barrier"] == 10


# The OOM killer sends SIGKILL too.
@pytest.mark.parametrize("signum", [signal.SIGKILL, signal.SIGSEGV], ids=lambda s: s.name)
def test_killed_rank_leaves_its_totals_and_its_open_call(box, mpi, signum):
    job = box.start_profile(mpi, 2, "steps.c", "barriers", 1000, "hang", 42, env=NO_BATCHES)
    pids = [int(pid) for pid in job.wait_for("hanging", 2)]
    for pid in pids:
        processes.wait_until_spinning(pid)
    os.kill(pids[0], signum)
    assert job.finish(status=None).status != 0

    ranks = final_ranks(box)
    assert {rank["pid"] for rank in ranks} == set(pids)
    assert [(rank["state"], rank["in_call"], rank["peer"]) for rank in ranks] == [
        ("killed", "MPI_Recv", 1),
        ("killed", "MPI_Recv", 0),
    ]
    assert box.report.rows("sql", "SELECT DISTINCT tag FROM ranks") == [{"tag": 42}]
    for rank in (0, 1):
        calls = box.report.calls("--rank", rank)
        assert (calls["MPI_Barrier"], calls["MPI_Recv"]) == (1000, 1)
    assert "killed" in box.perfq("timing").stderr
