"""Which ranks make up a run, and what a report shows while it goes on."""

import pytest

from toolchain import MPICH, OPENMPI

STEP = {"SLURM_JOB_ID": 77, "SLURM_STEP_ID": 0, "SLURM_PROCID": 0, "SLURM_NTASKS": 1}


def barriers_of_runs(box):
    return [box.report.calls("--job", run)["MPI_Barrier"] for run in box.runs()]


@pytest.mark.parametrize("restarts", [(0, 1, 2), (0, 0, 0)], ids=["requeued", "id-used-again"])
@pytest.mark.parametrize(
    "mpi, launcher",
    [
        pytest.param(OPENMPI, OPENMPI.launch(1), id="openmpi"),
        pytest.param(MPICH, MPICH.launch(1), id="hydra"),
        pytest.param(MPICH, [], id="slurm-step"),
    ],
)
def test_runs_under_one_job_id_are_never_added_up(box, mpi, launcher, restarts):
    for restart, barriers in zip(restarts, (10, 20, 5)):
        variables = {**STEP, "SLURM_RESTART_COUNT": restart} if restart else STEP
        # Set behind the launcher, which would otherwise look for Slurm itself.
        settings = [f"{name}={value}" for name, value in variables.items()]
        command = ["perfd-wrap", mpi.build("steps.c"), "barriers", barriers]
        box.run(*launcher, "env", *settings, *command)
    assert [run.partition(".")[0] for run in box.runs()] == ["77"] * 3
    assert barriers_of_runs(box) == [10, 20, 5]


def test_launches_at_the_same_time_are_separate_jobs(box, mpi):
    jobs = []
    for barriers in (10, 20):
        jobs.append(box.start_profile(mpi, 2, "steps.c", "barriers", barriers, "pause", "go"))
        jobs[-1].wait_for("go", 2)
    box.release("go")
    for job in jobs:
        job.finish()
    assert len({row["job"] for row in box.report.rows("jobs")}) == 2
    assert sorted(barriers_of_runs(box)) == [20, 40]


def test_ranks_on_two_nodes_make_one_run(box, mpi):
    command = ["perfd-wrap", mpi.build("steps.c"), "ring", 10]
    first, second = (["env", f"PERFD_NODE={node}", *command] for node in ("n1", "n2"))
    box.run(*mpi.launch(1, *first, ":", "-n", 1, *second))
    assert [(row["ranks"], row["nodes"]) for row in box.report.rows("jobs")] == [(2, 2)]
    assert [row["node"] for row in box.report.rows("ranks")] == ["n1", "n2"]
    assert box.report.matrix() == {(0, 1): (10, 1000), (1, 0): (10, 1000)}


def test_results_are_in_the_store_when_the_launcher_returns(box, mpi):
    box.profile(mpi, 3, "steps.c", "barriers", 10)
    assert box.from_login_node().states() == ["exited"] * 3
    assert box.from_login_node().calls()["MPI_Barrier"] == 30


def test_timing_works_while_the_job_runs(box, mpi):
    steps = ["barriers", 10, "pause", "go", "barriers", 5]
    job = box.start_profile(mpi, 2, "steps.c", *steps, env={"PERFD_INTERVAL": 0.05})
    box.wait_for_calls("MPI_Barrier", 20)
    assert box.report.states() == ["running", "running"]
    box.release("go")
    job.finish()
    assert box.report.calls()["MPI_Barrier"] == 30


def test_running_rank_shows_the_call_that_it_is_in(box, mpi):
    box.start_profile(mpi, 1, "steps.c", "hang", 42, env={"PERFD_INTERVAL": 0.05})
    box.wait_for_calls("MPI_Recv", 1)
    (rank,) = box.report.rows("ranks")
    assert (rank["state"], rank["in_call"], rank["peer"]) == ("running", "MPI_Recv", 0)


def test_login_node_follows_a_running_job_through_digests(box):
    login_node = box.from_login_node()
    steps = ["barriers", 10, "pause", "first", "barriers", 5, "pause", "second", "barriers", 1]
    job = box.start_profile(MPICH, 2, "steps.c", *steps, env={"PERFD_INTERVAL": 0.05})
    box.wait_for_calls("MPI_Barrier", 20, login_node)
    box.release("first")
    box.wait_for_calls("MPI_Barrier", 30, login_node)
    assert login_node.states() == ["running", "running"]
    assert len(list(box.store.glob("*/*/*.digest"))) == 1
    box.release("second")
    job.finish()
    assert login_node.calls()["MPI_Barrier"] == 32
    assert login_node.states() == ["exited", "exited"]
