"""Sampling by a signal, which happens only on request: on PAPI's overflow, or by a timer."""

import pytest

import sampled
from counting import CLOCK, FAULTS, needs_perf_events, needs_pmu, papi_without_cpu, software_papi
from sampled import RATE, about, folded, hotspots
from toolchain import build


def run(box, scenario, *options, env=None, under=()):
    return box.run(*under, "perfd-wrap", "-q", *options, sampled.program(), scenario, env=env)


def forbidding(how="refuse"):
    return [build("forbid_events.c"), how]


def by_signals(box):
    (row,) = box.report.rows("sql", "SELECT by_signals FROM rank_samples")
    return bool(row["by_signals"])


def warnings(box):
    return " ".join(box.report.json("hotspots")["run"]["warnings"])


@pytest.fixture(params=["timer", pytest.param("overflow", marks=needs_perf_events)])
def with_signals(request, box):
    """Runs a scenario with about 500 samples a second, each taken by a signal."""

    def profile(scenario):
        if request.param == "timer":
            result = run(box, scenario, *RATE, under=forbidding())
        else:
            options = ["--sample-on", "PAPI_TOT_CYC@2000000"]
            result = run(box, scenario, *options, env=software_papi(box))
        assert result.stderr == "" and by_signals(box)

    return profile


@needs_perf_events
def test_papi_overflow_finds_the_function_that_faults_in_each_thread(box):
    run(box, "faults", "--sample-on", "PAPI_L1_DCM@100", env=software_papi(box))
    assert by_signals(box)
    top = box.report.rows("hotspots")[0]
    assert (top["function"], top["event"], top["time_s"]) == ("touch", "PAPI_L1_DCM", None)
    # Each sample also faults in some of the arena, which counts towards the next.
    assert 95 <= top["samples"] <= 110 and top["events"] == 100 * top["samples"]
    paths = folded(box, "--sampled")
    assert paths["sampled;(other threads);fault_pages;touch"] * 1e6 == about(5000)
    assert list(box.report.timing("--sampled")) == ["sampled"], "events are not seconds"


@needs_perf_events
def test_generic_event_is_sampled_where_papi_does_not_know_the_cpu(box):
    sampled.profile(box, "faults", "--sample-on", f"{FAULTS}@100", env=papi_without_cpu())
    assert not by_signals(box)
    paths = folded(box, "--sampled")
    assert paths[sampled.below(paths, "faults;fault_pages;touch")] * 1e6 == about(5000)


@needs_pmu
def test_hardware_cycles_are_sampled(box):
    run(box, "shares", "--sample-on", "PAPI_TOT_CYC")
    assert [row["function"] for row in box.report.rows("hotspots")[:2]] == ["heavy", "light"]


@needs_perf_events
@pytest.mark.parametrize(
    "event, reason",
    [("PAPI_NONSENSE", "PAPI knows no such event"), ("PAPI_FP_OPS", "it is derived")],
)
def test_event_that_cannot_be_sampled_costs_only_the_samples(box, event, reason):
    result = box.run("perfd-wrap", "-q", "--sample-on", event, "true", env=software_papi(box))
    (line,) = result.perfd_lines
    assert f"{event}: {reason}" in line and f"{event}: {reason}" in warnings(box)
    assert box.report.rows("hotspots") == [] and box.report.states() == ["exited"]


@pytest.mark.parametrize("how", ["refuse", "kill"])
def test_without_perf_events_or_a_request_reports_say_why_there_are_no_samples(box, how):
    script = "grep SigCgt /proc/$$/status; true"
    command = ["perfd-wrap", "-q", "sh", "-c", script]
    job = box.start(*forbidding(how), *command, env={"PERFD_SAMPLE_DEFAULT": 500})
    assert job.finish().stdout == box.run("sh", "-c", script).stdout
    assert box.report.rows("hotspots") == [] and box.report.warnings() == []
    reason = "no samples were taken: perf_event_open is forbidden"
    assert reason in warnings(box) and "--sample HZ" in warnings(box)
    assert reason in box.perfq("timing").stdout and reason in box.perfq().stdout


def test_timer_samples_all_threads_with_their_stacks(box):
    run(box, "threads", *RATE, under=forbidding("kill"))
    paths = folded(box)
    assert paths["sampled;(other threads);outer_thread;heavy"] == pytest.approx(0.3, abs=0.2)
    assert paths["sampled;(other threads);inner_thread;light"] == pytest.approx(0.3, abs=0.2)


def test_signals_interrupt_no_call(box, with_signals):
    with_signals("waits")
    assert {"heavy", "light"} <= set(hotspots(box.report))


@needs_perf_events
@pytest.mark.parametrize("options", [("--sample", 10000), ("--sample-on", f"{CLOCK}@100000")])
def test_rings_interrupt_no_call(box, options):
    sampled.profile(box, "waits", *options, env=papi_without_cpu())
    assert {"heavy", "light"} <= set(hotspots(box.report))


def test_program_that_wants_the_signal_gets_it_and_none_of_ours(box, with_signals):
    with_signals("takes_signals")
    rows = hotspots(box.report)
    assert "heavy" in rows and "light" not in rows
    assert "sampling ended when the program took its signal" in warnings(box)


def test_ignored_signal_is_not_taken(box):
    script = "trap '' URG; exec perfd-wrap --sample 500 grep SigCgt /proc/self/status"
    result = box.run(*forbidding(), "sh", "-c", script)
    assert not int(result.stdout.split()[1], 16) & 1 << 22
    assert "its own use for SIGURG" in warnings(box)
