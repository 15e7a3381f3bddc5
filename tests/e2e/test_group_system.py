"""The trace group `system`, and through it the ways in which a traced call can be left."""

import pytest

from probed import assert_times_add_up, by_trail, tree
from toolchain import build, line_of


def run(box, scenario, **options):
    return box.run("perfd-wrap", "-g", "system", build("system_calls.c"), scenario, **options)


# Inside Slurm the agent wraps some of the same calls, and makes them itself.
@pytest.mark.parametrize("env", [{}, {"SLURM_JOB_ID": 7}], ids=["alone", "slurm"])
def test_calls_have_their_counts_bytes_and_sites(box, env):
    run(box, "calls", env=env)
    once = "nanosleep poll sigaction raise raise;sched_yield kill execv sched_yield".split()
    assert tree(box) == {"mmap": 11, "mprotect": 10, "munmap": 10, **dict.fromkeys(once, 1)}
    timing = box.report.timing()
    assert (timing["mmap"]["bytes"], timing["mprotect"]["bytes"]) == (81920, 40960)
    assert timing["nanosleep"]["group"] == "system" and timing["nanosleep"]["excl_avg_s"] >= 0.03
    line = line_of("system_calls.c", "CHECK(sigaction(")
    assert by_trail(box)["sigaction"]["site"] == f"calls (system_calls.c:{line})"


@pytest.mark.parametrize(
    "scenario, expected",
    [
        ("children", {"fork": 1, "waitpid": 4, "sched_yield": 3, "posix_spawn": 1, "system": 1}),
        ("jumps", {"signal": 1, "raise": 5, "sched_yield": 5}),
        ("cancels", {"pause": 5, "sched_yield": 5}),
        ("fiber", {"signal": 1, "raise": 1, "sched_yield": 3}),
    ],
)
def test_later_calls_have_the_right_parent(box, scenario, expected):
    run(box, scenario)
    assert tree(box) == expected
    assert_times_add_up(box)
    assert len(box.runs()) == 1


def test_an_exception_closes_the_call_that_it_leaves(box):
    box.run("perfd-wrap", "-g", "system", build("thrown_call.cc"))
    assert tree(box) == {"sigaction": 1, "raise": 5, "sched_yield": 10}
    box.run("perfd-wrap", "-g", "system,heap", build("thrown_call.cc"))
    assert (tree(box)["operator new"], tree(box)["sched_yield"]) == (5, 10)


def test_calls_from_signal_handlers_are_all_counted(box):
    calls, handled = map(int, run(box, "storm").stdout.split())
    timing = box.report.timing()
    assert (timing["sbrk"]["calls"], timing["alarm"]["calls"]) == (calls, handled)


def test_a_long_call_at_a_throttled_site_keeps_its_time(box):
    run(box, "long_call")
    row = by_trail(box)["poll"]
    assert row["calls"] == 200000 and row["max_s"] >= 0.19 and row["incl_s"] >= 0.19


def test_a_call_that_never_returns_is_counted(box):
    run(box, "never_returns", status=-9)
    assert tree(box) == {"sched_yield": 1, "kill": 1}


def test_sigterm_under_slurm_still_ends_the_program_with_its_profile(box):
    script = "trap - TERM; kill -TERM $$"
    box.run("perfd-wrap", "-g", "system", "sh", "-c", script, env={"SLURM_JOB_ID": 7}, status=-15)
    assert tree(box, "--job", "7")["kill"] == 1
