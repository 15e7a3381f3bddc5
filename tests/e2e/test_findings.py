"""Each kind of finding, on a real program that has that fault.

A busy machine does share its CPUs, so oversubscription may be found in any of these runs.
test_findings_rules.py has the thresholds and the exact seconds.
"""

import os
import signal

import pytest

from processes import wait_until
from toolchain import MPICH, OPENMPI, PROGRAMS, line_of

SOURCE = "ailments.c"
# A rank that yields its CPU at each poll hardly polls at all on a busy machine.
SETTINGS = {"OMPI_MCA_mpi_yield_when_idle": "0", "OMP_WAIT_POLICY": "passive"}


def wrapped(scenario, *options, mpi=OPENMPI):
    return ["perfd-wrap", *options, mpi.build(SOURCE, "-fopenmp"), scenario]


def profile(box, ranks, scenario, *options, mpi=OPENMPI, before=(), env=None):
    command = mpi.launch(ranks, *before, *wrapped(scenario, *options, mpi=mpi))
    box.run(*command, env={**SETTINGS, **(env or {})})
    return findings(box)


def findings(box):
    """By kind. Each one's command must show something."""
    found = {finding["kind"]: finding for finding in box.report.json()["findings"]}
    for command in filter(None, (finding["command"] for finding in found.values())):
        assert box.run("sh", "-c", command, env={"PERFD_STORE": None}).stdout.startswith("Job ")
    return found


def usage(box):
    return box.report.rows("sql", "SELECT * FROM rank_usage ORDER BY rank")


def place(function, text):
    return f"{function} ({SOURCE}:{line_of(SOURCE, text)})"


def first_line(function):
    lines = (PROGRAMS / SOURCE).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"void {function}(" in line)


def test_healthy_program_has_none(box, mpi):
    found = profile(box, 2, "healthy", mpi=mpi)
    if found.pop("oversubscription", None):
        assert max(rank["queued_s"] for rank in usage(box)) > 0.03
    assert found == {}


def test_load_imbalance_names_the_rank_and_the_function(box):
    found = profile(box, 2, "uneven", mpi=MPICH)
    imbalance, wait = found["load_imbalance"], found["collective_wait"]
    assert (imbalance["evidence"]["rank"], imbalance["evidence"]["idle_rank"]) == (1, 0)
    line = first_line("extra_work")
    assert imbalance["site"] in (f"extra_work ({SOURCE}:{line + more})" for more in (0, 1))
    assert (wait["cause"], wait["seconds"]) == ("load_imbalance", None)
    assert wait["site"] == place("add_up", "the sum")


def test_slow_node_is_seen_though_the_others_wait_only_in_finalize(box):
    halves = [["-n", 2, "env", f"PERFD_NODE={node}", *wrapped("late_half")] for node in "ab"]
    box.run(OPENMPI.launcher, *halves[0], ":", *halves[1], env=SETTINGS)
    evidence = findings(box)["slow_node"]["evidence"]
    assert (evidence["node"], evidence["rank_list"]) == ("b", "2-3")


def test_collective_wait(box):
    wait = profile(box, 2, "late_in_turn")["collective_wait"]
    assert wait["site"] == place("add_up", "the sum") and wait["evidence"]["collectives"] == 2


def test_message_wait(box):
    found = profile(box, 2, "relay")
    assert found["message_wait"]["evidence"]["call"] == "MPI_Recv"
    assert "data_transfer" not in found


def test_small_messages_and_the_overhead_of_timing_them(box):
    found = profile(box, 1, "chatter", "--throttle", "off")
    assert found["small_messages"]["evidence"]["small_messages"] == 1_000_000
    assert found["small_messages"]["site"] == place("exchange", "the message")
    assert found["overhead"]["evidence"]["call_count"] == 500_000


def test_data_transfer(box):
    found = profile(box, 1, "haul")
    assert found["data_transfer"]["evidence"]["moved_bytes"] == sum(box.report.bytes().values())
    assert not {"message_wait", "small_messages"} & set(found)


def test_busy_polling(box):
    polling = profile(box, 1, "poll_in_vain")["busy_polling"]
    assert polling["evidence"]["polls"] == 1_000_000
    assert polling["site"] == place("poll_in_vain", "MPI_Iprobe")


def test_serial_io_from_the_kernels_counts(box):
    found = profile(box, 2, "write_alone")["serial_io"]
    assert found["evidence"]["rank"] == 0 and "-g io" in found["text"]
    # A collector that is kept from its CPU starts late, and misses some.
    size = (box.directory / "results.txt").stat().st_size
    assert size / 4 < usage(box)[0]["write_bytes"] < size + 65536
    assert box.report.json()["split"]["io_s"] is None


def test_serial_io_from_traced_calls(box):
    # An estimate from throttled calls leaves out the time that they were queued for a CPU.
    found = profile(box, 2, "write_alone", "-g", "io", "--throttle", "off")["serial_io"]
    assert found["evidence"]["file"] == str(box.directory / "results.txt")
    assert found["site"] == place("write_results", "the output")
    assert box.report.json()["split"]["io_s"] > 0


def test_serial_io_of_ranks_that_take_turns(box):
    found = profile(box, 2, "write_in_turn", "-g", "io", "--throttle", "off")["serial_io"]
    assert found["evidence"]["io_ranks"] == 2
    assert found["site"] == place("write_results", "the output")


def test_memory_growth(box):
    growth = profile(box, 1, "leak", "-g", "heap")["memory_growth"]
    assert growth["site"] == place("leak", "the leak") and growth["seconds"] is None
    assert growth["evidence"]["held_bytes"] == 64 << 20


def test_oversubscription_by_ranks(box):
    cpu = min(os.sched_getaffinity(0))
    found = profile(box, 2, "healthy", before=("taskset", "-c", cpu))["oversubscription"]
    assert found["title"] == "Oversubscription: 2 ranks share 1 CPU"
    assert [rank["cpus"] for rank in usage(box)] == [str(cpu)] * 2


def test_oversubscription_by_threads(box):
    cpu = min(os.sched_getaffinity(0))
    found = profile(box, 1, "crowd", before=("taskset", "-c", cpu))["oversubscription"]
    assert found["title"] == "Oversubscription: 3 threads of 1 rank share 1 CPU"


@pytest.mark.parametrize(
    "scenario, group, kind",
    [
        ("uneven_loop", "omp", "omp_imbalance"),
        ("mostly_serial", "omp", "omp_serial"),
        ("hog_lock", "pthreads", "lock_contention"),
    ],
)
def test_faults_of_threads(box, scenario, group, kind):
    found = profile(box, 1, scenario, "-g", group)
    assert set(found) - {"oversubscription"} == {kind}
    assert kind == "omp_serial" or found[kind]["site"].startswith(f"{scenario} ({SOURCE}:")


def test_idle_threads_need_no_option(box):
    assert profile(box, 1, "idle_team")["idle_threads"]["evidence"]["threads"] == 2


def test_hung_job_is_stalled_and_incomplete_before_and_after_its_death(box):
    job = box.start(*OPENMPI.launch(1, *wrapped("hang")))
    box.wait_for_calls("MPI_Recv", 1)
    wait_until(lambda: "stalled" in findings(box), "a stall")
    assert "still running" in findings(box)["incomplete"]["text"]
    os.kill(box.report.rows("ranks")[0]["pid"], signal.SIGKILL)
    job.finish(status=None)
    wait_until(lambda: box.report.states() == ["killed"], "the death")
    found = findings(box)
    assert "killed in MPI_Recv" in found["incomplete"]["text"]
    assert found["stalled"]["site"] == place("hang", "7, MPI_COMM_WORLD")
