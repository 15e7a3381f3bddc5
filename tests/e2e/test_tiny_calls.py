"""Throttled MPI calls: counts stay exact, long calls are caught, and estimates are marked."""

import os
import signal
from collections import Counter
from pathlib import Path

import pytest

from counting import FAULTS, needs_perf_events
from harness import wait_for_report
from probed import package_flags
from toolchain import MPICH, OPENMPI, arena_flags, line_of

TICK_S = 0.01  # the kernel's, at most

pytestmark = pytest.mark.skipif(
    " [vvar]" not in Path("/proc/self/maps").read_text(), reason="needs the vDSO's data"
)


def start(box, scenario, mpi=MPICH, ranks=1, **options):
    return box.start_profile(mpi, ranks, "tiny_calls.c", scenario, flags=arena_flags(), **options)


def told(job, word, count=1):
    return [int(number) for number in job.wait_for(word, count)]


def run(box, scenario, *words, **options):
    job = start(box, scenario, **options)
    job.finish()
    return [told(job, word)[0] for word in words]


def total(box, name):
    query = (
        "SELECT sum(calls) AS calls, sum(untimed) AS untimed, total(incl_s) AS incl_s,"
        f" max(max_s) AS max_s FROM paths WHERE name = '{name}'"
    )
    return box.report.rows("sql", query)[0]


def test_counts_bytes_sizes_and_peers_stay_exact(box, mpi):
    (steps,) = run(box, "messages", "steps", mpi=mpi)
    for name in ("MPI_Irecv", "MPI_Send", "MPI_Wait"):
        row = total(box, name)
        assert row["calls"] == 2 * steps and row["untimed"] > 0
    assert box.report.bytes() == {"MPI_Irecv": 101 * steps, "MPI_Send": 101 * steps}
    assert box.report.matrix() == {(0, 0): (2 * steps, 101 * steps)}
    assert sorted(box.report.lines("mpi", "--sizes")) == [
        f"MPI_{name},{sizes},{steps}" for name in ("Irecv", "Send") for sizes in ("1,1", "64,127")
    ]


def test_every_report_marks_the_estimates(box):
    run(box, "messages")
    tiny = {"MPI_Irecv", "MPI_Send", "MPI_Wait"}
    for report in ("timing", "timing --by rank", "balance", "calltree", "mpi", "-O mpi"):
        marked = {row["name"] for row in box.report.rows(*report.split()) if row["estimated"]}
        assert marked - {"tiny_calls"} == tiny
        assert "~ has estimated times" in box.perfq(*report.split()).stdout
    assert [row["estimated"] for row in box.report.csv("ranks")] == ["true"]
    for view in ("ranks", "mpi WHERE name = 'MPI_Send'", "series WHERE metric = 'mpi_s'"):
        assert box.report.lines("sql", f"SELECT DISTINCT estimated AS mark FROM {view}") == ["1"]

    points = box.report.rows("series", "--metric", "mpi_s,messages")
    assert {(row["metric"], row["estimated"]) for row in points} == {
        ("mpi_s", True), ("messages", False)
    }
    assert "~ has estimated times" in box.perfq("series").stdout
    assert box.report.json("summary")["split"]["estimated"]
    assert "MPI ~" in box.perfq("summary").stdout

    untimed = sum(total(box, name)["untimed"] for name in tiny)
    warning = f"{untimed} tiny calls were counted but not timed"
    assert warning in box.perfq("export", "--to", "folded").stderr
    assert box.report.warnings()[0].startswith(warning)


def test_one_long_wait_keeps_its_time_and_ends_the_throttling(box):
    (calls,) = run(box, "one_wait", "calls")
    row = total(box, "MPI_Wait")
    assert row["calls"] == calls and row["untimed"] > 0
    assert 0.2 - TICK_S <= row["max_s"] <= row["incl_s"]


def test_waits_shorter_than_a_tick_are_soon_timed(box):
    calls, waited_us = run(box, "many_waits", "calls", "waited_us")
    row = total(box, "MPI_Wait")
    assert row["calls"] == calls and row["untimed"] > 0
    assert row["incl_s"] >= waited_us / 1e6 / 2


def test_samples_fall_into_step_with_no_period(box):
    job = start(box, "samples")
    job.finish()
    places = told(job, "sampled", 5000)
    for period in range(2, 300):
        mean = len(places) / period
        counts = Counter(place % period for place in places)
        assert all(abs(counts[place] - mean) < 8 * mean**0.5 for place in range(period)), period


def test_a_hang_in_an_untimed_call_is_seen_and_salvaged(box):
    job = start(box, "hang", OPENMPI, 2)
    calls = sum(told(job, "hanging", 2))

    def waits(report):
        return [(row["in_call"], row["peer"], row["tag"]) for row in report["rows"]]

    stuck = wait_for_report(box.report, "stuck", lambda it: any(c["proven"] for c in it["cycles"]))
    assert waits(stuck) == [("MPI_Recv", 1, 42), ("MPI_Recv", 0, 42)]
    site = f"receive (tiny_calls.c:{line_of('tiny_calls.c', 'the receive')})"
    assert {row["site"] for row in stuck["rows"]} == {site}
    top = box.report.rows("top", "--once")
    assert [(row["in_call"], row["estimated"]) for row in top] == [("MPI_Recv", True)] * 2

    for rank in box.report.rows("ranks"):
        try:
            os.kill(rank["pid"], signal.SIGKILL)
        except ProcessLookupError:
            pass  # the launcher was faster
    job.finish(status=None)
    wait_for_report(box.report, "ranks", lambda it: {r["state"] for r in it["rows"]} == {"killed"})
    assert waits(box.report.json("stuck")) == waits(stuck)
    assert total(box, "MPI_Recv")["calls"] == calls
    for rank in box.report.rows("ranks", "--columns", "waiting_s,elapsed_s"):
        assert 0 < rank["waiting_s"] < rank["elapsed_s"]


def test_threads_and_a_child_keep_their_own_counts(box):
    asked, waits = run(box, "threads_and_child", "asked", "waits")
    calls = box.report.calls()
    assert (calls["MPI_Comm_rank"], calls["MPI_Comm_size"]) == (asked + 1, 3 * 500000 + 1)
    assert calls["MPI_Wait"] == waits


@pytest.mark.parametrize(
    "variable, value",
    [
        ("PERFD_THROTTLE", "off"),
        ("PERFD_TRACE", "1"),
        pytest.param("PERFD_COUNTERS", FAULTS, marks=needs_perf_events),
    ],
)
def test_all_are_timed_when_each_call_matters(box, variable, value):
    run(box, "fixed", env={variable: value})
    row = total(box, "MPI_Wait")
    assert (row["calls"], row["untimed"]) == (200000, 0)
    assert not box.report.rows("ranks")[0]["estimated"]


@pytest.mark.parametrize("scenario", ["allocator", "cancelled"])
def test_no_thread_is_stopped_with_the_agents_lock(box, scenario):
    box.profile(MPICH, 1, "held_locks.c", scenario, flags=package_flags(box.prefix))
    assert box.report.calls()["MPI_Comm_rank"] == 100001


def test_valgrind_finds_no_fault_in_a_busy_site(box):
    program = MPICH.build("tiny_calls.c", *arena_flags())
    result = box.run("perfd-wrap", "valgrind", "-q", program, "fixed")
    assert "libperfd" not in result.stderr and "coarse" not in result.stderr
    assert total(box, "MPI_Wait")["calls"] == 200000
