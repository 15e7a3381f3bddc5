"""Choosing counters, and the totals of programs that have no probe."""

import os
import resource

import pytest

from counting import (CLOCK, FAULTS, needs_perf_events, needs_pmu, papi_without_cpu, path_counts,
                      played_pmu, software_papi, thread_counts, totals)
from harness import needs_user_namespaces
from probed import linked, losses
from processes import wait_until
from toolchain import build

pytestmark = needs_perf_events

# Under played_pmu, this is a hardware event that counts page faults.
HARDWARE = "PAPI_TOT_INS"
both_kinds = pytest.mark.parametrize("event", [FAULTS, HARDWARE])


def count(box, events, scenario="nothing", env=None, **options):
    program = build("counted_plain.c", "-fopenmp")
    flag = ["-c", events] if events else []
    env = played_pmu() if env is None else env
    return box.run("perfd-wrap", "-q", *flag, program, scenario, env=env, **options)


def assert_exact(total, least, slack=900):
    assert least <= total["value"] < least + slack
    assert (total["estimated"], total["note"]) == (0, None)


@both_kinds
@pytest.mark.parametrize("scenario, threads", [
    ("threads", [1000, 2000, 7000]),
    ("openmp", [4000, 3000, 3000]),
    ("pthread_exit", [1000, 9000]),
    ("_exit", [10000]),
])
def test_total_covers_all_threads_and_no_child(box, event, scenario, threads):
    count(box, event, scenario)
    if scenario == "_exit":
        wait_for_end(box)
    assert_exact(totals(box)[event], 10000)
    assert [pages // 1000 * 1000 for pages in thread_counts(box, event)] == threads


def wait_for_end(box):
    def has_ended():
        result = box.perfq("ranks", "--format", "csv", status=None)
        return ",ended," in result.stdout

    wait_until(has_ended, "the salvage")


def test_ten_thousand_short_threads(box):
    count(box, f"{FAULTS},{HARDWARE}", "short", preexec_fn=limit(256, 256))
    for event in (FAULTS, HARDWARE):
        assert_exact(totals(box)[event], 21000)
    assert len(thread_counts(box, FAULTS)) == 2 and not losses(box)


def limit(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_too_few_descriptors_are_said_and_leave_the_program_its_own(box):
    count(box, f"{FAULTS},{HARDWARE}", "crowd", preexec_fn=limit(64, 64))
    total = totals(box)
    assert_exact(total[FAULTS], 10000, slack=2000)
    assert total[HARDWARE]["estimated"] and "raise ulimit -n" in total[HARDWARE]["note"]
    assert 50 <= losses(box)["uncounted_threads"] <= 60


def test_a_low_soft_limit_loses_nothing(box):
    count(box, HARDWARE, "crowd", preexec_fn=limit(64, 1024))
    assert_exact(totals(box)[HARDWARE], 10000, slack=2000)
    assert len(thread_counts(box, HARDWARE)) == 61 and not losses(box)


def test_more_events_than_counters_are_all_counted(box):
    events = ["PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_MSP", "perf::CACHE-MISSES", "perf::LLC-LOADS"]
    count(box, ",".join(events))
    assert [total["value"] // 1000 for total in totals(box).values()] == [1] * 5


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_multiplexed_event_is_scaled_and_marked(box):
    """The cycles are the task clock, but only on one of the two CPUs that the program uses."""
    count(box, f"PAPI_TOT_CYC,{CLOCK}", "commute", env=played_pmu("turns"))
    cycles, clock = totals(box).values()
    assert cycles["estimated"] and "multiplexed" in cycles["note"] and not clock["estimated"]
    assert 0.75 < cycles["value"] / clock["value"] < 1.33
    query = "SELECT event FROM path_counts WHERE estimated"
    assert box.report.rows("sql", query) == [{"event": "PAPI_TOT_CYC"}]


@pytest.mark.parametrize("flag, variables, events", [
    ("perf::page-faults papi_fp_ops", {"PERFD_COUNTERS": "tlb"}, [FAULTS, "PAPI_FP_OPS"]),
    (None, {"PERFD_COUNTERS": "GPTL_FPI", "COUNTER1": CLOCK}, ["PAPI_FP_OPS", "PAPI_TOT_INS"]),
    (None, {"COUNTER1": "GET_TIME_OF_DAY", "COUNTER3": "PAPI_FP_INS", "COUNTER25": FAULTS},
     ["PAPI_FP_INS", FAULTS]),
    (None, {"PAT_RT_HWPC": "PAPI_L1_DCM,PAPI_L1_DCA"}, ["PAPI_L1_DCM", "PAPI_L1_DCA"]),
])
def test_ways_to_choose(box, flag, variables, events):
    assert count(box, flag, env={**software_papi(box), **variables}).stderr == ""
    total = totals(box)
    assert list(total) == events and all(row["value"] >= 1000 for row in total.values())


def test_group_by_number_counts_what_this_cpu_has(box):
    result = count(box, None, env={**software_papi(box), "PAT_RT_HWPC": "0"})
    total = totals(box)
    lacking = [event for event, row in total.items() if row["value"] is None]
    assert total["PAPI_FP_OPS"]["value"] >= 8000
    assert all(result.stderr.count(event) == 1 for event in lacking)


def test_linked_program_reads_the_variables_and_counts_from_its_start(box):
    program = linked(box, "counted_regions.c", "-Wl,-z,now")
    env = {"COUNTER2": FAULTS, "COUNTER3": "4", "PERFD_QUIET": "on"}
    (line,) = box.run(program, "pages", env=env).perfd_lines
    assert line.startswith("perfd: COUNTER1..25: ") and "retired" in line
    assert path_counts(box, FAULTS) == {"pages": (1000, 1000)}
    assert_exact(totals(box)[FAULTS], 6000)


def test_linked_program_names_a_broken_file_of_metrics(box):
    (box.directory / "counters.ini").write_text("[metric A]\nformula = (\n")
    env = {"PERFD_COUNTERS": FAULTS, "PERFD_QUIET": "on"}
    (line,) = box.run(linked(box, "counted_regions.c", "-Wl,-z,now"), "pages", env=env).perfd_lines
    assert "counters.ini:2: the formula of A" in line


def test_counting_goes_on_through_exec(box):
    box.run("perfd-wrap", "-c", FAULTS, "env", build("counted_plain.c", "-fopenmp"), "openmp")
    assert_exact(totals(box)[FAULTS], 10000)


@needs_user_namespaces
def test_program_may_still_enter_a_user_namespace(box):
    program = build("counted_plain.c", "-fopenmp")
    box.run("perfd-wrap", "-c", FAULTS, "unshare", "-U", program, "openmp")


def test_without_the_helper_events_are_missing(box):
    (box.copy_installation("broken") / "lib/perfd/perfd-events").unlink()
    (line,) = count(box, FAULTS).perfd_lines
    total = totals(box)[FAULTS]
    assert "perfd-events" in line and "perfd-events" in total["note"] and total["value"] is None


@pytest.mark.parametrize("arguments, variables, cause", [
    (["-c", ""], {}, "needs a list"),
    (["-c", "4"], {}, "retired"),
    (["-c", "99"], {}, "99"),
    (["-c", "PAPI_TOT_CYC;rm"], {}, "PAPI_TOT_CYC;rm"),
    (["-c", ",".join(f"E{i}" for i in range(13)), "-c", ",".join(f"F{i}" for i in range(13))], {},
     "25"),
    ([], {f"COUNTER{i}": f"E{i}" for i in range(1, 27)}, "COUNTER1..25: "),
    ([], {"PERFD_COUNTERS": "a," * 5000}, "PERFD_COUNTERS: "),
])
def test_bad_list_is_refused_before_the_program_starts(box, arguments, variables, cause):
    result = box.run("perfd-wrap", *arguments, "echo", "ran", env=variables, status=125)
    assert result.stdout == "" and cause in result.stderr and len(result.perfd_lines) == 1
    assert result.stderr.count("(see: ") == 1


def test_unknown_event_is_missing_and_the_rest_is_counted(box):
    result = count(box, f"PAPI_FP_OSP,{FAULTS}", env=software_papi(box))
    reason = "PAPI knows no such event here (did you mean PAPI_FP_OPS?)"
    assert result.perfd_lines == [
        f"perfd-wrap: PAPI_FP_OSP is not available: {reason}; running without it "
        "(see: perfq events)"
    ]
    total = totals(box)
    assert (total["PAPI_FP_OSP"]["value"], total["PAPI_FP_OSP"]["note"]) == (None, reason)
    assert_exact(total[FAULTS], 1000)
    assert not thread_counts(box, "PAPI_FP_OSP")


def test_kernel_counts_where_papi_does_not_know_the_cpu(box):
    count(box, f"PAPI_FP_OPS,{FAULTS}", env=papi_without_cpu())
    flops, faults = totals(box).values()
    assert flops["value"] is None and "PAPI does not work on this CPU" in flops["note"]
    assert_exact(faults, 1000)


def test_forbidden_counters_are_missing_with_the_reason(box):
    result = count(box, f"{FAULTS},PAPI_TOT_CYC", env=played_pmu("forbidden"))
    assert [row["value"] for row in totals(box).values()] == [None, None]
    assert all("forbidden" in row["note"] for row in totals(box).values())
    assert len(result.perfd_lines) == 1 and box.report.rows("ranks")[0]["state"] == "exited"


@needs_pmu
def test_real_instructions_are_counted(box):
    program = linked(box, "counted_regions.c", "-Wl,-z,now")
    box.run("perfd-wrap", "-c", "PAPI_TOT_INS", program, "pages")
    assert 4000 < path_counts(box, "PAPI_TOT_INS")["pages"][0] < 50000
