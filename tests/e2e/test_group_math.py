"""The trace group `math`."""

import platform
from pathlib import Path

import pytest

from probed import assert_times_add_up, by_trail, tree
from toolchain import build, line_of


def maths():
    return build("maths.c", "-fno-builtin", "-lm")


def test_results_errno_and_flags_stay_bit_for_bit(box):
    plain = box.run(maths(), "values").stdout
    assert box.run("perfd-wrap", "-g", "math", maths(), "values").stdout == plain
    once = "sin cosf pow powf frexp lround cexp csqrtf lgamma".split()
    assert tree(box) == {**dict.fromkeys(once, 11), "log": 22, "exp": 22}
    assert box.report.timing()["sin"]["group"] == "math"
    assert by_trail(box)["sin"]["site"].endswith(f"maths.c:{line_of('maths.c', 'SHOW(sin(x')})")


def test_a_throttled_call_is_counted_exactly_and_needs_no_thread(box):
    box.run("perfd-wrap", "-g", "math", maths(), "many")
    row = box.report.timing()["sin"]
    assert (row["calls"], row["estimated"]) == (1000000, True)
    assert_times_add_up(box)
    box.run("perfd-wrap", "-g", "math", "--throttle", "off", maths(), "many")
    row = box.report.timing()["sin"]
    assert (row["calls"], row["estimated"]) == (1000000, False)


@pytest.mark.parametrize("throttle", ["on", "off"])
def test_signals_inside_the_quickest_wrappers_lose_no_call(box, throttle):
    result = box.run("perfd-wrap", "-g", "math", "--throttle", throttle, maths(), "storm")
    timing = box.report.timing()
    assert f"{timing['sin']['calls']} {timing['cos']['calls']}\n" == result.stdout


@pytest.mark.skipif(platform.machine() != "x86_64", reason="libmvec is traced on x86-64 only")
@pytest.mark.parametrize("feature, width", [("sse2", 2), ("avx", 4), ("avx2", 4), ("avx512f", 8)])
def test_the_calls_of_vectorised_loops_are_counted(box, feature, width):
    if feature not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this CPU has no {feature}")
    program = build("vectors.c", "-O3", "-ffast-math", f"-m{feature}", "-lm")
    assert box.run("perfd-wrap", "-g", "math", program).stdout == box.run(program).stdout
    calls = 1024 // width
    assert tree(box) == {"vector_sin": calls, "vector_pow": calls, "vector_expf": calls // 2}
