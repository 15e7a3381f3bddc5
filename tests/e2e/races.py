"""Threaded programs for ./dev races, with all of perfd's own threads at work at once.

Their usual tests check page faults and stacks, which ThreadSanitizer changes. Each runs under
perfd-wrap, since the sanitizer calls our sigaction before it is ready if it is loaded first."""

import pytest

import sampled
from counting import totals
from probed import HOOKS, linked, package_flags, tree
from toolchain import build

BUSY = ("perfd-wrap", "-q", "--interval", 0.01, "--sample", 500)
WAYS = {"plain": [], "traced": ["--trace"], "counted": ["-c", "perf::PAGE-FAULTS"]}


@pytest.mark.parametrize("way", WAYS)
def test_regions_in_short_threads(box, way):
    box.run(*BUSY, *WAYS[way], linked(box, "regions.c", "-fopenmp"), "short_threads", timeout=300)
    assert tree(box) == {"abandoned": 1, "task": 10_000}
    if way == "counted":
        assert totals(box)["perf::PAGE-FAULTS"]["value"] > 0


def test_functions_in_short_threads(box):
    box.run(*BUSY, build("functions.c", HOOKS), "short_threads", timeout=300)
    assert box.report.timing()["leaf"]["calls"] == 10_000


def test_timers_in_short_threads(box):
    program = build("gptl_timers.c", "-fopenmp", *package_flags(box.prefix, "perfd-gptl"))
    box.run(*BUSY, program, "short_threads", timeout=300)
    assert tree(box) == {"brief": 5000}


def test_a_trace_that_is_switched_off_and_on(box):
    box.run(*BUSY, "--trace", linked(box, "tracing.c"), "switched")
    assert box.report.timing()["hidden"]["calls"] == 6


def test_locks(box):
    box.run(*BUSY, "-g", "pthreads", build("pthreads.c"), "counts")
    assert box.report.timing()["pthread_mutex_lock"]["calls"] == 3002


@pytest.mark.parametrize("by_signals", [False, True], ids=["perf events", "signals"])
def test_samples_of_threads(box, by_signals):
    under = [build("forbid_events.c"), "refuse"] if by_signals else []
    box.run(*under, *BUSY, sampled.program(), "threads")
    assert {"heavy", "light"} <= set(sampled.hotspots(box.report))
