"""The counters that every process gets, with no option."""

import sys

import pytest

import processes
from counting import CLOCK, FAULTS, HAS_PMU, needs_perf_events, needs_pmu
from processes import wait_until
from toolchain import OPENMPI, build

pytestmark = needs_perf_events
HARDWARE = ["PAPI_TOT_CYC", "PAPI_TOT_INS", "perf::CACHE-MISSES", "PAPI_BR_MSP"]
YIELDED = "the program, or --sample-on, uses PAPI or perf events"


def counts(box, *arguments):
    rows = box.report.rows("sql", "SELECT * FROM rank_counts ORDER BY position", *arguments)
    return {row["event"]: row for row in rows}


def settled(box, *arguments):
    """The counts, once counting has begun or has been given up."""

    def now():
        found = counts(box, *arguments)
        return FAULTS in found and "not yet" not in (found[FAULTS]["note"] or "") and found

    return wait_until(now, "counting to begin")


def start(box, *steps, flags=(), wrapper=()):
    job = box.start(*wrapper, "perfd-wrap", build("phases.c", *flags), "pause", "first", *steps)
    (pid,) = job.wait_for("first")
    return job, int(pid)


def test_all_threads_count_and_children_do_not_even_after_kill(box):
    steps = ["touch", 10000, "thread", 5000, "child", 20000, "pause", "second"]
    job, pid = start(box, *steps)
    before = settled(box)[FAULTS]["value"]
    assert 20 < before < 1000  # those of loading it, before any counter was open
    box.release("first")
    job.wait_for("second")
    assert not any("perf_event" in str(fd.readlink()) for fd in processes.descriptors(pid))
    processes.kill(pid)
    job.finish(-9)

    found = counts(box)
    assert list(found) == [*HARDWARE, CLOCK, FAULTS]
    assert 15000 <= found[FAULTS]["value"] - before < 15200
    assert found[CLOCK]["value"] > 0
    assert (found[FAULTS]["estimated"], found[FAULTS]["note"]) == (0, None)
    over_time = box.report.rows("series", "--metric", "page-faults")
    assert sum(row["value"] for row in over_time) == found[FAULTS]["value"]
    if not HAS_PMU:
        assert {(found[event]["value"], found[event]["note"]) for event in HARDWARE} == {
            (None, "this CPU or virtual machine has no such hardware counter")
        }


@needs_pmu
def test_cycles_and_instructions_are_counted_where_there_is_a_pmu(box):
    job, _ = start(box, "touch", 10000)
    before = settled(box)
    box.release("first")
    job.finish()
    after = counts(box)
    for event in HARDWARE[:2]:
        assert after[event]["value"] - before[event]["value"] > 10000


def test_each_rank_has_its_own_counts_from_before_mpi_init(box):
    job = box.start_profile(OPENMPI, 2, "steps.c", "pause", "first")
    pids = job.wait_for("first", 2)
    for row in box.report.rows("ranks"):
        assert str(row["pid"]) in pids
        counted = settled(box, "--rank", row["rank"])[FAULTS]["value"]
        assert counted == pytest.approx(processes.page_faults(row["pid"]), rel=0.1)
    box.release("first")
    job.finish()


def test_it_yields_to_a_program_that_is_linked_with_papi(box):
    job, _ = start(box, flags=["-Wl,--no-as-needed", "-lpapi"])
    assert {(row["value"], row["note"]) for row in settled(box).values()} == {(None, YIELDED)}
    box.release("first")
    job.finish()


def test_it_yields_when_the_program_loads_papi_later(box):
    script = """if True:
        import ctypes, ctypes.util, os, time
        papi = ctypes.util.find_library("papi")
        print("first", flush=True)
        while not os.path.exists("load"):
            time.sleep(0.02)
        ctypes.CDLL(papi)
        time.sleep(600)"""
    box.start("perfd-wrap", sys.executable, "-c", script).wait_for("first")
    assert settled(box)[FAULTS]["value"] > 0
    (box.directory / "load").touch()
    wait_until(lambda: counts(box)[FAULTS]["note"] == YIELDED, "the set to yield")


def test_it_yields_when_the_program_opens_a_counter_later(box):
    job, _ = start(box, "counter", 0, "pause", "second")
    assert settled(box)[FAULTS]["value"] > 0
    box.release("first")
    wait_until(lambda: counts(box)[FAULTS]["note"] == YIELDED, "the set to yield")
    box.release("second")
    job.finish()
    assert {row["value"] for row in counts(box).values()} == {None}
    assert "counter" not in {row["kind"] for row in box.report.rows("series")}


def test_where_perf_events_are_forbidden_it_says_so_and_the_rest_is_recorded(box):
    forbid = ["strace", "-f", "-o", "/dev/null", "-e", "trace=perf_event_open"]
    job, _ = start(box, wrapper=[*forbid, "-e", "inject=perf_event_open:error=EPERM"])
    assert {(row["value"], row["note"]) for row in settled(box).values()} == {
        (None, "perf_event_open is forbidden here, as by a container's rules")
    }
    box.release("first")
    job.finish()
    assert {row["metric"] for row in box.report.rows("series")} == {"cpu_s", "rss_bytes"}


@pytest.mark.parametrize("variable, events", [(None, 0), ("on", 6)])
def test_a_site_can_turn_it_off_and_a_user_on_again(box, variable, events):
    with open(box.env["PERFD_CONFIG"], "a") as config:
        config.write("summary_counters = Off\n")
    box.run("perfd-wrap", build("phases.c"), env={"PERFD_SUMMARY_COUNTERS": variable})
    assert len(counts(box)) == events


def test_chosen_counters_take_its_place_also_over_time(box):
    box.run("perfd-wrap", "-c", "perf::MAJOR-FAULTS,perf::MINOR-FAULTS,PAPI_NO_SUCH",
            build("phases.c"), "touch", 3000)
    totals = {event: row["value"] for event, row in counts(box).items()}
    assert 3000 <= totals["perf::MINOR-FAULTS"] < 4000 and totals.pop("PAPI_NO_SUCH") is None
    over_time = dict.fromkeys(totals, None)
    for row in box.report.rows("series"):
        if row["kind"] == "counter":
            over_time[row["metric"]] = (over_time[row["metric"]] or 0) + row["value"]
    assert over_time == totals


def test_set_yields_to_sampling_by_an_event_and_says_so(box):
    start(box, wrapper=("env", f"PERFD_SAMPLE_ON={FAULTS}"))
    wait_until(lambda: settled(box)[FAULTS]["note"] == YIELDED, "the set to yield")
