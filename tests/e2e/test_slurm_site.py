"""Under Slurm with the site service, told of jobs by the plugin or by the prolog and epilog."""

import pytest

from cluster import NODES, needs_cgroups
from processes import wait_until
from site_service import KIM
from toolchain import MPICH, OPENMPI


def status(cluster, node):
    return cluster.site.status(env={"PERFD_NODE": node})


def wait_for_one_pause(cluster, nodes=NODES):
    for node in nodes:
        cluster.site.wait_for_actions("pause", "resume", node=node)


@pytest.fixture
def scripts(cluster):
    """The lines of slurm.conf that run perfd's prolog and epilog with this site's file."""
    lines = []
    for key in ("Prolog", "Epilog"):
        ours = cluster.site.prefix / f"libexec/perfd/slurm-{key.lower()}"
        own = cluster.directory / key
        own.write_text(f"#!/bin/sh\nexec {ours} --config {cluster.site.config}\n")
        own.chmod(0o755)
        lines.append(f"{key}={own}")
    return lines


def test_srun_perfd_profiles_and_pauses(cluster, mpi):
    cluster.start(plugin="", services=True)
    result = cluster.run(*cluster.launch(mpi, 4, "--perfd"), *cluster.steps(mpi, "barriers", 5))
    job = cluster.latest_job()
    assert result.stdout == "done on 4 ranks\n"
    assert result.perfd_lines == [f"perfd-wrap: job {job} (see: perfq --job {job})"]
    assert cluster.runs(job) == [(4, 2, 20)]
    assert cluster.site.monitors() == ["paused", "paused"]
    wait_for_one_pause(cluster)


def test_flag_takes_the_wrappers_options_and_refuses_a_slip_before_the_job_starts(cluster):
    cluster.start(plugin="")
    store = cluster.site.stores / "my store"
    flag = f"--perfd=--store '{store}' --job=mine -q -g stdio --trace"
    assert cluster.run("srun", flag, *cluster.steps(MPICH, "barriers", 5)).perfd_lines == []
    assert cluster.report.calls("--store", store, "--job", "mine")["MPI_Barrier"] == 5
    timing = cluster.report.timing("--store", store, "--job", "mine")
    assert "stdio" in {row["group"] for row in timing.values()}
    events = cluster.report.rows("trace", "--store", store, "--job", "mine")
    assert sum(row["event"] == "collective" for row in events) == 5
    refusal = cluster.run("srun", "--perfd=-g haep", "true", status=None)
    assert refusal.status != 0 and "the groups are: heap io" in refusal.stderr
    for command in (["srun", "--perfd=--stor3 x", "true"], ["sbatch", "--perfd=x", "--wrap=:"]):
        result = cluster.run(*command, status=None)
        assert result.status != 0 and result.stdout == ""
        assert "did you mean --store?" in result.stderr or "x is not an option" in result.stderr


def test_sbatch_perfd_profiles_each_step_with_one_pause_and_the_script_is_no_run(cluster):
    cluster.start(plugin="", services=True)
    job = cluster.submit(
        [*cluster.launch(MPICH, 4), *cluster.steps(MPICH, "barriers", 10)],
        "sleep 1",
        OPENMPI.launch(4, "--map-by", "node", *cluster.steps(OPENMPI, "barriers", 20)),
        MPICH.launch(4, "-ppn", 2, *cluster.steps(MPICH, "barriers", 30)),
        flags=["--perfd", "-N2", "--ntasks-per-node=2"],
    )
    assert cluster.finish(job).count("perfd-wrap: ") == 1
    assert cluster.runs(job) == [(4, 2, 40), (4, 2, 80), (4, 2, 120)]
    for run in (1, 2, 3):
        assert cluster.site.monitors("--job", f"{job}.{run}") == ["paused", "paused"]
    wait_for_one_pause(cluster)


def test_sites_default_profiles_quietly_and_pauses_only_for_counters(cluster):
    cluster.start(plugin="default=on", services=True)
    program = cluster.steps(MPICH, "barriers", 5)
    assert cluster.run("srun", "-wn1", *program).stderr == ""
    assert (cluster.runs(cluster.latest_job()), cluster.site.monitors()) == (
        [(1, 1, 5)],
        ["left running"],
    )
    assert (cluster.site.actions(), cluster.report.warnings()) == ([], [])

    assert cluster.run("srun", "--perfd=off", "sh", "-c", "echo $LD_PRELOAD").stdout == "\n"
    assert len(cluster.report.rows("jobs")) == 1

    cluster.run("srun", "-wn1", *program, env={"PERFD_COUNTERS": "PAPI_TOT_CYC"})
    wait_for_one_pause(cluster, ["n1"])
    cluster.run("srun", "-wn2", "perfd-wrap", *program)
    wait_for_one_pause(cluster, ["n2"])
    assert cluster.runs(cluster.latest_job()) == [(1, 1, 5)]


@pytest.mark.parametrize(
    "script, step, recorded", [("--perfd", "--perfd=off", 4), ("--perfd=off", "--perfd", 3)]
)
def test_steps_flag_comes_before_the_scripts(cluster, script, step, recorded):
    cluster.start(plugin="")
    job = cluster.submit(
        ["srun", step, *cluster.steps(MPICH, "barriers", 3)],
        ["srun", *cluster.steps(MPICH, "barriers", 4)],
        flags=[script, "-n1"],
    )
    cluster.finish(job)
    assert cluster.runs(job) == [(1, 1, recorded)]


@pytest.mark.parametrize("default, flag", [("off", "--perfd"), ("on", "--perfd=off")])
def test_scripts_flag_holds_without_its_environment(cluster, default, flag):
    cluster.start(plugin=f"default={default}")
    job = cluster.submit('echo "[${LD_PRELOAD##*/}]"', flags=["--export=NONE", flag, "-n1"])
    assert ("[libperfd.so.0]" if default == "off" else "[]") in cluster.finish(job)


def test_flag_profiles_whatever_slurm_can_run(cluster):
    cluster.start(plugin="")
    program = cluster.site.program(MPICH)
    (cluster.site.directory / "tasks").write_text(f"0 {program} barriers 3\n1 {program} barriers 4")
    cluster.run("srun", "--perfd", "--mpi=pmi2", "-n2", "--multi-prog", "tasks")
    assert cluster.runs(cluster.latest_job()) == [(2, 1, 7)]
    cluster.run("salloc", "--perfd", "srun", "--chdir=mpich", "steps", "barriers", 5)
    assert cluster.runs(cluster.latest_job()) == [(1, 1, 5)]


def test_scripts_store_holds_after_it_changes_directory(cluster):
    cluster.start(plugin="")
    step = ["srun", *cluster.steps(MPICH, "barriers", 3)]
    job = cluster.submit("cd stores", step, flags=["--perfd=--store results", "-n1"])
    cluster.finish(job)
    assert cluster.report.calls("--store", "results")["MPI_Barrier"] == 3


@pytest.mark.parametrize("broken", ["bin/perfd-wrap", "bin/perfd", "lib/perfd/spank_perfd.so"])
def test_broken_installation_fails_no_job_and_drains_no_node(cluster, scripts, broken):
    (cluster.site.prefix / broken).write_text("#!/bin/sh\nkill -SEGV $$\n")
    cluster.start(*scripts, plugin="default=on")
    result = cluster.run("srun", "-N2", "sh", "-c", "echo ran; exit 7", status=7)
    assert result.stdout == "ran\n" * 2
    wait_until(lambda: "completing" not in cluster.node_states(), "the epilogs")
    assert cluster.run("srun", "-N2", "echo", "again").stdout == "again\n" * 2


@needs_cgroups
def test_totals_are_exact_after_sigkill_of_a_step(cluster):
    cluster.start(cgroups=True, services=True)
    steps = cluster.steps(OPENMPI, "barriers", 1000, "hang", 5)
    job = cluster.submit([*cluster.launch(OPENMPI, 4), "perfd-wrap", *steps])
    cluster.wait_for(job, "hanging", 4)
    listed = f"job {job}: uid {KIM.uid}, 2 profiled processes, holds the pause"
    assert listed in status(cluster, "n2")
    cluster.run("scancel", "--signal=KILL", f"{job}.0")
    cluster.finish(job, "FAILED")
    report = cluster.from_login_node()
    cluster.box.wait_for_calls("MPI_Barrier", 4000, report)
    wait_until(lambda: report.states() == ["killed"] * 4, "both nodes' last word")
    assert [row["in_call"] for row in report.rows("ranks")] == ["MPI_Recv"] * 4
    wait_for_one_pause(cluster)


def test_prolog_starts_the_service_and_the_epilog_ends_the_pause(cluster, scripts):
    cluster.start(*scripts)
    job = cluster.submit(
        ["srun", "perfd-wrap", "sh", "-c", "sleep 0.1"],
        "sleep 1",
        ["srun", "perfd-wrap", "true"],
        flags=["-wn1", "-n1"],
    )
    cluster.finish(job)
    wait_for_one_pause(cluster, ["n1"])
    assert {run[3] for run in cluster.site.hook_runs()} == {"0"}
    wait_until(lambda: not any(line.startswith("job") for line in status(cluster, "n1")), "no job")


def test_two_jobs_share_a_node_and_one_is_cancelled(cluster):
    cluster.start(plugin="", services=True)
    wait = "echo began; until [ -e go ]; do sleep 0.1; done"
    first, second = (cluster.submit(wait, flags=["--perfd", "-wn1", "-n1"]) for _ in range(2))
    for job in (first, second):
        cluster.wait_for(job, "began")
    cluster.run("scancel", first)
    cluster.finish(first, "CANCELLED")
    assert [line.split(":")[0] for line in status(cluster, "n1") if "holds" in line] == [
        f"job {second}"
    ]
    assert cluster.site.actions() == ["pause"]
    cluster.box.release("go")
    wait_for_one_pause(cluster, ["n1"])


def test_each_part_of_a_heterogeneous_job_is_resumed_by_its_own_epilog(cluster):
    backfill = "SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1"
    cluster.configure(between_steps="1h")
    cluster.start(backfill, plugin="", services=True)
    part = ["--perfd", "-n1", *cluster.steps(MPICH, "barriers", 2)]
    cluster.run("srun", "--mpi=pmi2", "-wn1", *part, ":", "-wn2", *part)
    assert cluster.runs(cluster.latest_job()) == [(2, 2, 4)]
    wait_for_one_pause(cluster)
