"""The loops of a selection file, by perfd-cc's plugin."""

import pytest

from instrumented import assert_runs_as_plain, instrument, loop, select, without
from probed import assert_times_add_up, tree
from toolchain import TOP, line_of

ALL = 'loops routine="#"'
LEVELS = pytest.mark.parametrize("flags", [["-O0"], ["-O3", "-g"], ["-O3", "-flto"]], ids=" ".join)


def c_loop(function, mark):
    return loop("loops.c", function, f"/* {mark} */")


@LEVELS
def test_each_way_out_of_a_loop_ends_it(box, flags):
    options = select(box, include_list=["inside", "after"], instrument_section=[ALL])
    instrument(box, "loops.c", *flags, "-fchecking", "-Wreturn-type", "-Werror", options=options)
    assert_runs_as_plain(box, "loops.c", *flags)
    expected = {"after": 6}
    for function, mark, runs, calls_inside in [
        ("kinds", "nest", 1, 9),
        ("kinds", "while", 1, 2),
        ("kinds", "do", 1, 2),
        ("breaks", "break", 1, 1),
        ("returns", "return", 2, 1),
        ("jumps_out", "goto", 1, 4),
        ("jumps_in", "entered", 1, 0),
        ("saxpy", "vector", 1, 0),
        ("in_parallel", "steps", 1, 0),
    ]:
        expected[c_loop(function, mark)] = runs
        if calls_inside:
            expected[f"{c_loop(function, mark)};inside"] = calls_inside
    expected[f"Loop: in_parallel (loops.c:{line_of('loops.c', '/* parallel */') + 1})"] = 1
    assert tree(box) == expected
    assert_times_add_up(box)


@pytest.mark.parametrize("options", [[], ["-u"]], ids=["loops", "functions"])
def test_a_loop_that_longjmp_left_is_no_parent_of_what_comes_later(box, options):
    options = options + select(box, instrument_section=[ALL])
    instrument(box, "jumped_loop.c", "-O2", options=options)
    box.run("./app")
    around, left, later = (
        loop("jumped_loop.c", function, f"/* {mark} */")
        for function, mark in [("catches", "around"), ("jumps", "left"), ("main", "later")]
    )
    loops = without(tree(box), "main", "catches", "jumps")
    assert loops == {around: 1, f"{around};{left}": 1, left: 1, later: 1}


# C gives an OpenMP loop the line of its directive, and C++ that of its "for".
@pytest.mark.parametrize("compiler, offset", [("gcc", 0), ("g++", 1)])
def test_each_thread_times_its_share_of_an_openmp_loop(box, compiler, offset):
    options = select(box, instrument_section=['loops routine="in_parallel"'])
    instrument(box, "loops.c", "-O2", "-fopenmp", "-fchecking", options=options, compiler=compiler)
    assert box.run("./app").stdout == "34 1 3 5250\n"
    shared = f"Loop: in_parallel (loops.c:{line_of('loops.c', '/* parallel */') + offset})"
    rows = [row for row in box.report.rows("timing", "--by", "thread") if row["group"] == "loop"]
    assert {(row["name"], row["thread"]): row["calls"] for row in rows} == {
        (shared, 0): 1,
        (shared, 1): 1,
        (c_loop("in_parallel", "steps"), 0): 1,
    }


def test_a_level_adds_the_loops_within(box):
    options = select(box, instrument_section=['loops routine="kinds" level=2'])
    instrument(box, "loops.c", "-O2", options=options)
    box.run("./app")
    nest = c_loop("kinds", "nest")
    assert tree(box, beneath=nest) == {c_loop("kinds", "inner"): 3}


def test_a_timed_loop_is_still_vectorised(box):
    options = ["-u", *select(box, instrument_section=[ALL])]
    instrument(box, "loops.c", "-O3", "-fopt-info-vec-optimized=vectorised", options=options)
    vectorised = (box.directory / "vectorised").read_text()
    assert f"loops.c:{line_of('loops.c', '/* vector */')}:" in vectorised


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-flto"]], ids=" ".join)
def test_an_exception_ends_a_loop_and_arrays_of_objects_make_none(box, flags):
    options = select(box, include_list=["inside", "after"], instrument_section=[ALL])
    instrument(box, "thrown_loop.cc", *flags, "-fchecking", options=options)
    assert box.run("./app").stdout == "13\n"
    thrown = loop("thrown_loop.cc", "main", "// thrown")
    assert tree(box) == {thrown: 1, f"{thrown};inside": 3, "after": 1}


@LEVELS
def test_fortran_do_loops_are_timed_and_array_syntax_is_not(box, flags):
    rules = ['loops routine="FOO"', 'loops routine="Relax"', 'loops routine="WEATHER"']
    options = select(box, instrument_section=rules)
    instrument(box, "loops.f90", *flags, "-fchecking", options=options)
    assert_runs_as_plain(box, "loops.f90", *flags)
    main = loop("loops.f90", "weather", "! main")
    marks = ("! stepped", "! while", "! exit", "! return")
    inner = [loop("loops.f90", "foo", mark) for mark in marks]
    inner.append(loop("loops.f90", "physics::relax", "! nest"))
    assert tree(box) == {main: 1, **{f"{main};{name}": 3 for name in inner}}


def test_the_example(box):
    source, rules = TOP / "examples/multiply.cc", TOP / "examples/multiply.tau"
    instrument(box, source, "-O3", options=["-u", "--select", rules])
    assert box.run("./app").stdout == "768 by columns, 768 by rows\n"
    rows = box.report.timing().values()
    assert {row["name"]: row["calls"] for row in rows if row["group"] == "loop"} == {
        "Loop: multiply_by_columns (multiply.cc:41)": 1,
        "Loop: multiply_by_rows (multiply.cc:53)": 1,
    }
