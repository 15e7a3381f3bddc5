"""Under Slurm, at a site that has set nothing up."""

import csv
import os
import signal

import pytest

from cluster import NODES, needs_cgroups
from processes import wait_until
from toolchain import MPICH, OPENMPI


@pytest.fixture
def slurm(cluster):
    cluster.configure(monitors=())
    return cluster


def wrapped(slurm, mpi, ranks, *steps, flags=()):
    return [*slurm.launch(mpi, ranks, *flags), "perfd-wrap", *slurm.steps(mpi, *steps)]


def test_srun_on_two_nodes_is_one_run_under_slurms_id(slurm, mpi):
    slurm.start()
    result = slurm.run(*wrapped(slurm, mpi, 4, "ring", 5))
    job = slurm.latest_job()
    assert result.stdout == "done on 4 ranks\n"
    assert result.perfd_lines == [f"perfd-wrap: job {job} (see: perfq --job {job})"]
    assert slurm.finish(job) == ""
    assert {row["node"] for row in slurm.report.rows("ranks")} == set(NODES)
    assert slurm.report.matrix() == {(rank, (rank + 1) % 4): (5, 500) for rank in range(4)}


@needs_cgroups
def test_each_step_is_a_run_and_the_scripts_next_line_sees_all_of_it(slurm):
    slurm.start(cgroups=True)
    calls = 'perfq timing --job "$SLURM_JOB_ID" --format csv --columns name,calls | grep Barrier'
    at_once = [wrapped(slurm, MPICH, 2, "barriers", n, flags=["--overlap"]) for n in (3, 4)]
    job = slurm.submit(
        wrapped(slurm, OPENMPI, 4, "barriers", 10), calls,
        wrapped(slurm, MPICH, 4, "barriers", 20), calls,
        *(" ".join(map(str, command)) + " &" for command in at_once), "wait",
    )
    rows = csv.reader(slurm.finish(job).splitlines())
    assert [row[1] for row in rows if row[:1] == ["MPI_Barrier"]] == ["40", "80"]
    runs = slurm.runs(job)
    assert runs[:2] == [(4, 2, 40), (4, 2, 80)]
    assert sorted(runs[2:]) == [(2, 2, 6), (2, 2, 8)]


def test_two_mpiruns_in_one_script_are_two_runs_on_both_nodes(slurm, mpi):
    slurm.start()
    spread = ["--map-by", "node"] if mpi is OPENMPI else ["-ppn", 2]
    commands = [
        mpi.launch(4, *spread, "perfd-wrap", *slurm.steps(mpi, "barriers", n)) for n in (10, 20)
    ]
    job = slurm.submit(*commands)
    assert slurm.finish(job).count("done on 4 ranks") == 2
    assert slurm.runs(job) == [(4, 2, 40), (4, 2, 80)]
    assert {row["node"] for row in slurm.report.rows("ranks")} == set(NODES)


def test_array_tasks_go_by_either_of_their_names(slurm):
    slurm.start()
    command = " ".join(map(str, wrapped(slurm, MPICH, 1, "barriers", "$SLURM_ARRAY_TASK_ID")))
    note = 'echo "$SLURM_JOB_ID" >"$HOME/../id-$SLURM_ARRAY_TASK_ID"'
    array = slurm.submit(command, note, flags=["--array=3,5", "-n1"])
    slurm.finish(array)
    for index in (3, 5):
        own_id = (slurm.site.directory / f"id-{index}").read_text().strip()
        for name in (own_id, f"{array}_{index}"):
            assert slurm.report.calls("--job", name)["MPI_Barrier"] == index
    assert len(slurm.report.rows("jobs")) == 2


def test_heterogeneous_job_is_one_run(slurm):
    slurm.start("SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1")
    part = ["perfd-wrap", *slurm.steps(MPICH, "ring", 2)]
    result = slurm.run("srun", "--mpi=pmi2", "-wn1", "-n1", *part, ":", "-wn2", "-n2", *part)
    assert result.stdout == "done on 3 ranks\n"
    assert slurm.runs(slurm.latest_job(), "MPI_Sendrecv") == [(3, 2, 6)]
    assert len(slurm.report.rows("jobs")) == 1


def test_requeued_job_has_a_run_for_each_try(slurm):
    slurm.start()
    barriers = "$((10 + 10 * ${SLURM_RESTART_COUNT-0}))"
    job = slurm.submit(
        " ".join(map(str, wrapped(slurm, MPICH, 2, "barriers", barriers))),
        'if [ -z "$SLURM_RESTART_COUNT" ]; then echo waiting; sleep 600; fi',
        flags=["--requeue", "-N2"],
    )
    slurm.wait_for(job, "waiting")
    slurm.box.run("scontrol", "requeue", job)
    wait_until(lambda: slurm.run("squeue", "-ho", "%T").stdout == "PENDING\n", "the requeue")
    # Slurm would wait for two minutes; a start within the second is refused as a replay.
    slurm.box.run("scontrol", "update", f"job={job}", "StartTime=now+2")
    slurm.finish(job)
    assert slurm.runs(job) == [(2, 2, 20), (2, 2, 40)]


def test_job_that_a_profiled_job_submits_has_its_own_id(slurm):
    slurm.start()
    inner = " ".join(map(str, wrapped(slurm, MPICH, 1, "barriers", 7)))
    outer = slurm.submit(["perfd-wrap", "sbatch", "-W", "-n1", "--wrap", inner], flags=["-n1"])
    slurm.finish(outer)
    assert slurm.runs(int(outer) + 1) == [(1, 1, 7)]


def test_launcher_that_does_not_suit_the_library_is_named(slurm):
    slurm.start()
    result = slurm.run("srun", "--mpi=pmix", "-n2", "perfd-wrap", "-q", *slurm.steps(MPICH))
    (line,) = result.perfd_lines
    assert "2 tasks were launched, but each is an MPI world of its own" in line


def test_srun_does_not_wait_for_a_collector_that_stays(slurm):
    slurm.start()
    stays = "perfd-wrap sleep 600 </dev/null >/dev/null 2>&1 & until [ -e go ]; do sleep 0.1; done"
    job = slurm.box.start("srun", "setsid", "perfd-wrap", "sh", "-c", stays)
    collector = slurm.box.collector()
    os.kill(collector, signal.SIGSTOP)
    slurm.box.release("go")
    job.finish()


def hanging_job(slurm, mpi, *flags):
    job = slurm.submit(wrapped(slurm, mpi, 4, "barriers", 1000, "hang", 5), flags=["-N2", *flags])
    slurm.wait_for(job, "hanging", 4)
    return job


def check_salvaged(report):
    assert report.calls()["MPI_Barrier"] == 4000
    assert [(row["state"], row["in_call"]) for row in report.rows("ranks")] == [
        ("killed", "MPI_Recv")
    ] * 4


@needs_cgroups
def test_totals_are_exact_after_scancel(slurm, mpi):
    slurm.start(cgroups=True)
    job = hanging_job(slurm, mpi, "-n4")
    slurm.run("scancel", job)
    slurm.finish(job, "CANCELLED")
    check_salvaged(slurm.from_login_node())


@needs_cgroups
def test_totals_are_exact_after_scancel_of_a_script_that_waits_for_its_mpirun(slurm):
    slurm.start(cgroups=True)
    command = MPICH.launch(4, "perfd-wrap", *slurm.steps(MPICH, "barriers", 1000, "hang", 5))
    job = slurm.submit("trap exit TERM", command, "echo after", flags=["-N1", "-n4"])
    slurm.wait_for(job, "hanging", 4)
    slurm.run("scancel", job)
    slurm.finish(job, "CANCELLED")
    assert slurm.from_login_node().calls()["MPI_Barrier"] == 4000


@needs_cgroups
def test_script_that_ends_by_underscore_exit_is_published_and_resumed(cluster):
    cluster.start(cgroups=True)
    cluster.run("srun", "perfd-wrap", "dash", "-c", "sleep 0.1; exit 5", status=5)
    assert cluster.site.actions() == ["pause", "resume"]
    assert cluster.from_login_node().states() == ["ended"]


@needs_cgroups
@pytest.mark.slow
def test_totals_are_exact_after_the_time_limit(slurm):
    slurm.start(cgroups=True)
    job = hanging_job(slurm, OPENMPI, "-n4", "--time=10")
    slurm.box.run("scontrol", "update", f"job={job}", "EndTime=now+1")
    slurm.finish(job, "TIMEOUT", timeout=120)
    check_salvaged(slurm.from_login_node())


@needs_cgroups
def test_after_sigkill_of_a_step_reports_show_the_last_state_and_say_so(slurm):
    slurm.start(cgroups=True)
    job = hanging_job(slurm, OPENMPI, "-n4")
    slurm.box.wait_for_calls("MPI_Barrier", 4000, slurm.report)
    slurm.run("scancel", "--signal=KILL", f"{job}.0")
    slurm.finish(job, "FAILED")
    assert slurm.report.calls()["MPI_Barrier"] == 4000
    assert set(slurm.report.states()) <= {"lost", "killed"}
    assert all("last published" in line or "killed" in line for line in slurm.report.warnings())


@needs_cgroups
@pytest.mark.parametrize("flags", [[], ["--pause-only"]], ids=["profile", "pause-only"])
def test_hooks_run_once_on_each_node_and_resume_before_the_step_is_cleared(cluster, flags):
    cluster.start(cgroups=True)
    cluster.run(*cluster.launch(MPICH, 4), "perfd-wrap", *flags, *cluster.steps(MPICH, "ring", 1))
    for node in NODES:
        assert cluster.site.actions(node=node) == ["pause", "resume"]


@needs_cgroups
def test_hooks_resume_after_scancel(cluster):
    cluster.start(cgroups=True)
    job = hanging_job(cluster, OPENMPI, "-n4")
    cluster.run("scancel", job)
    cluster.finish(job, "CANCELLED")
    for node in NODES:
        assert cluster.site.actions(node=node) == ["pause", "resume"]


def test_hooks_know_their_node_under_hydra(cluster):
    cluster.start()
    cluster.finish(cluster.submit(MPICH.launch(4, "-ppn", 2, "perfd-wrap", *cluster.steps(MPICH))))
    for node in NODES:
        cluster.site.wait_for_actions("pause", "resume", node=node)


def test_node_without_a_wrapper_says_that_its_monitors_ran(cluster):
    cluster.start()
    job = cluster.submit(["perfd-wrap", *cluster.launch(MPICH, 2), *cluster.steps(MPICH)])
    cluster.finish(job)
    assert sorted(cluster.site.monitors()) == ["not paused", "paused"]
    (warning,) = cluster.report.warnings()
    assert "not paused on n2" in warning and "perfd-wrap did not run there" in warning
