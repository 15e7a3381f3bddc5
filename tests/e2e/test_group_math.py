"""The trace group `math`."""

from probed import assert_times_add_up, by_trail, tree
from toolchain import build, line_of


def maths():
    return build("maths.c", "-fno-builtin", "-lm")


def test_results_errno_and_flags_stay_bit_for_bit(box):
    plain = box.run(maths(), "values").stdout
    assert box.run("perfd-wrap", "-g", "math", maths(), "values").stdout == plain
    once = "sin cosf exp pow powf frexp lround cexp csqrtf lgamma".split()
    assert tree(box) == {**dict.fromkeys(once, 11), "log": 22}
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
