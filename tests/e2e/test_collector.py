"""The private collector: one for a node's ranks, and no burden when it is slow or dies."""

import contextlib
import os
import signal
import sqlite3
import threading
import time

import pytest

import processes
from processes import wait_until
from toolchain import MPICH, OPENMPI

OFTEN = {"PERFD_INTERVAL": 0.05}
CROWD_TIMEOUT = 300
# MPI_Finalize waits only briefly for mpirun's answer. Among so many ranks mpirun can be too late,
# and would then fail the job for a rank that "did not finalize".
CROWD = {"OMPI_MCA_orte_allowed_exit_without_sync": 1}


@contextlib.contextmanager
def watching_final_publishes(store):
    """Yields a set that gathers the moment of each publish that claims to be a node's last."""
    moments, done = set(), threading.Event()

    def look():
        # The run from before MPI_Init is withdrawn meanwhile.
        with contextlib.suppress(FileNotFoundError, sqlite3.OperationalError):
            for path in store.glob("*/*/*.db"):
                uri = f"{path.as_uri()}?immutable=1&mode=ro"
                with contextlib.closing(sqlite3.connect(uri, uri=True)) as db:
                    moments.update(db.execute("SELECT updated FROM nodes WHERE due IS NULL"))

    def watch():
        while not done.wait(0.005):
            look()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield moments
    finally:
        done.set()
        watcher.join()
    look()


def test_collector_leaves_and_cleans_up_after_its_last_client(box):
    job = box.start_profile(MPICH, 2, "steps.c", "pause", "go")
    job.wait_for("go", 2)
    collector = box.collector()
    box.release("go")
    job.finish()
    wait_until(lambda: not processes.is_alive(collector), "the collector to leave")
    assert box.sockets() == []
    assert list(box.runtime.rglob("*.db*")) == []


def test_collector_keeps_nothing_of_the_rank(box):
    cores = os.sched_getaffinity(0)
    with open(box.directory / "inherited", "w") as inherited:
        command = ["taskset", "-c", min(cores), "perfd-wrap", MPICH.build("steps.c"), "pause", "go"]
        job = box.start(*command, pass_fds=[inherited.fileno()])
    job.wait_for("go")
    collector = box.collector()
    held = [os.path.realpath(entry) for entry in os.scandir(f"/proc/{collector}/fd")]
    assert [path for path in held if path.endswith(("/inherited", ".out"))] == []
    with open(f"/proc/{collector}/maps") as maps:
        assert [line for line in maps if "libperfd" in line and " r-x" in line] == []
    assert os.getsid(collector) != os.getsid(job.process.pid)
    assert os.sched_getaffinity(collector) >= cores


def test_collector_that_is_slow_to_load_holds_none_of_the_launchers_pipes(box):
    daemon = box.copy_installation("slow") / "bin/perfd"
    daemon.unlink()
    daemon.write_text("#!/bin/sh\nexec sleep 600\n")
    daemon.chmod(0o755)
    result = box.run(*MPICH.launch(1, "perfd-wrap", "-q", "sh", "-c", "kill -9 $$"), status=None)
    assert result.status == signal.SIGKILL
    wait_until(lambda: processes.children_named("sleep"), "the collector's stand-in")


def test_128_ranks_share_one_collector_and_one_final_publish(box):
    with watching_final_publishes(box.store) as publishes:
        job = box.start_profile(OPENMPI, 128, "steps.c", "barriers", 10, "pause", "go", env=CROWD)
        job.wait_for("go", 128, timeout=CROWD_TIMEOUT)
        collector = box.collector()
        assert processes.children_named("perfd") == {collector}
        box.release("go")
        assert len(job.finish(timeout=CROWD_TIMEOUT).perfd_lines) == 1
        wait_until(lambda: not processes.is_alive(collector), "the collector to leave")
    assert len(publishes) == 1
    assert box.report.states() == ["exited"] * 128
    assert box.report.calls()["MPI_Barrier"] == 1280


def test_144_ranks_do_not_wait_for_a_stopped_or_slow_collector(box):
    steps = ["pause", "stopped", "busy", 1000, "barriers", 4000, "ring", 3]
    steps += ["pause", "slow", "busy", 500, "barriers", 1000]
    traced = {**CROWD, **OFTEN, "PERFD_TRACE": "on", "PERFD_TRACE_BUFFER": "256K"}
    job = box.start_profile(OPENMPI, 144, "steps.c", *steps, env=traced)
    job.wait_for("stopped", 144, timeout=CROWD_TIMEOUT)
    collector = box.collector()
    os.kill(collector, signal.SIGSTOP)
    box.release("stopped")
    job.wait_for("slow", 144, timeout=CROWD_TIMEOUT)

    box.release("slow")
    for _ in range(5):
        os.kill(collector, signal.SIGSTOP)
        time.sleep(0.09)
        os.kill(collector, signal.SIGCONT)
        time.sleep(0.01)
    job.finish(timeout=CROWD_TIMEOUT)
    assert box.report.states() == ["exited"] * 144
    assert box.report.calls()["MPI_Iprobe"] == 144 * 75
    assert box.report.matrix() == {(rank, (rank + 1) % 144): (3, 300) for rank in range(144)}
    # Each call has an entry and an exit. A barrier has one more event, and a Sendrecv two.
    produced = 2 * (75 + 5) + 3 * 5000 + 4 * 3
    threads = box.report.rows("sql", "SELECT stored, dropped FROM trace_threads")
    assert [row["stored"] + row["dropped"] for row in threads] == [produced] * 144
    assert all(row["stored"] and row["dropped"] for row in threads)


def test_program_ends_though_the_collector_stays_stopped(box):
    job = box.start_profile(MPICH, 2, "steps.c", "pause", "go", "barriers", 10, "exit", 3)
    job.wait_for("go", 2)
    box.wait_for_calls("MPI_Init", 2)
    collector = box.collector()
    os.kill(collector, signal.SIGSTOP)
    box.release("go")
    job.finish(status=3)
    os.kill(collector, signal.SIGCONT)
    box.wait_for_calls("MPI_Finalize", 2)
    assert box.report.calls()["MPI_Barrier"] == 20


def test_killed_collector_is_replaced_unseen_and_totals_stay_exact(box, mpi):
    job = box.start_profile(mpi, 2, "children.c", "childless", env=OFTEN)
    box.wait_for_calls("MPI_Barrier", 20)
    processes.kill(box.collector())
    box.release("first")
    box.collector()
    box.wait_for_calls("MPI_Barrier", 30)
    box.release("second")
    job.finish()
    assert len(box.runs()) == 1
    assert box.report.calls()["MPI_Barrier"] == 30
    assert box.report.states() == ["exited", "exited"]
    assert box.report.warnings() == []


def test_collector_killed_just_before_the_end_costs_nothing(box):
    steps = ["ring", 10, "pause", "go"]
    job = box.start_profile(MPICH, 2, "steps.c", *steps, env={"PERFD_INTERVAL": 3600})
    job.wait_for("go", 2)
    processes.kill(box.collector())
    box.release("go")
    job.finish()
    assert box.from_login_node().matrix() == {(0, 1): (10, 1000), (1, 0): (10, 1000)}


@pytest.mark.parametrize("signum", [signal.SIGTERM, signal.SIGHUP], ids=lambda s: s.name)
def test_collector_outlasts_a_signal_to_the_whole_job(box, signum):
    command = [MPICH.build("steps.c"), "barriers", 10, "pause", "go"]
    job = box.start("perfd-wrap", "--interval", 3600, *command)
    job.wait_for("go")
    collector = box.collector()
    os.kill(collector, signum)
    job.process.terminate()
    job.finish(status=-signal.SIGTERM)
    wait_until(lambda: not processes.is_alive(collector), "the collector to leave")
    assert box.from_login_node().states() == ["killed"]
    assert box.from_login_node().calls()["MPI_Barrier"] == 10


def test_job_killed_with_its_collector_shows_the_last_state_and_says_so(box):
    job = box.start("perfd-wrap", MPICH.build("steps.c"), "barriers", 10, "pause", "go", env=OFTEN)
    box.wait_for_calls("MPI_Barrier", 10)
    collector = box.collector()
    os.kill(collector, signal.SIGSTOP)
    processes.kill(job.process.pid)
    processes.kill(collector)
    assert box.report.states() == ["lost"]
    assert box.report.calls()["MPI_Barrier"] == 10
    assert "lost" in box.perfq("timing").stderr
