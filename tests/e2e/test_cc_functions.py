"""perfd-cc -u times the functions that are left after inlining."""

import pytest

from instrumented import OPTIMISED, SHAPES, assert_runs_as_plain, instrument
from probed import by_trail, tree
from toolchain import line_of


@pytest.mark.parametrize("flags", [["-O2"], ["-O3", "-flto", "-g"]], ids=" ".join)
def test_clones_twins_and_tail_calls_are_counted_as_the_source_has_them(box, flags):
    assert instrument(box, "optimised.c", *flags, "-fchecking") == []
    assert_runs_as_plain(box, "optimised.c", *flags)
    assert "cloned.constprop" in box.run("nm", "app").stdout
    assert tree(box) == OPTIMISED


def test_without_optimisation_nothing_is_inlined_and_nothing_counts_twice(box):
    instrument(box, "optimised.c", "-O0", "-finstrument-functions")
    box.run("./app", status=3)
    assert tree(box) == {**OPTIMISED, "main;jumps;inlined": 5}


def test_the_part_of_an_inline_function_that_was_split_off_stands_for_it(box):
    instrument(box, "split.c", "-O2")
    assert "rarely.part" in box.run("nm", "app").stdout
    box.run("./app")
    assert tree(box) == {"main": 1, "main;rarely": 3}


def test_an_exception_ends_the_functions_that_it_leaves(box):
    instrument(box, "shapes.cc", "-O2", "-fchecking")
    assert_runs_as_plain(box, "shapes.cc", "-O2")
    assert tree(box) == SHAPES
    # The handler in main sleeps twice for 0.1 s, before any other probe could notice.
    assert by_trail(box)["main"]["excl_s"] >= 0.2


def test_system_headers_and_static_initialisers_are_left_alone_without_optimisation(box):
    instrument(box, "shapes.cc", "-O0")
    box.run("./app")
    calls = tree(box)
    assert calls.pop("main;geometry::Grid::sum;geometry::Grid::at") == 1210
    assert calls == {**SHAPES, "main;geometry::Grid::Grid": 1}


@pytest.mark.parametrize("flags", [["-O2"], ["-O2", "-flto"]], ids=" ".join)
def test_clang_times_what_it_has_not_inlined(box, flags):
    assert instrument(box, "shapes.cc", *flags, "-Werror", compiler="clang++") == []
    box.run("./app")
    assert {trail: calls for trail, calls in tree(box).items() if "std::" not in trail} == SHAPES


def test_fortran_has_the_names_of_its_source(box):
    instrument(box, "loops.f90", "-O1", "-fno-inline")
    box.run("./app")
    assert tree(box) == {"weather": 1, "weather;physics::relax": 3, "weather;foo": 3}


def test_a_parallel_region_is_timed_in_each_thread_under_a_name_of_its_own(box):
    instrument(box, "loops.c", "-O2", "-fopenmp")
    box.run("./app")
    rows = box.report.timing()
    region = f"OpenMP: in_parallel (loops.c:{line_of('loops.c', 'each step')})"
    assert (rows["in_parallel"]["calls"], rows[region]["calls"]) == (1, 6)


def test_fortrans_entries_are_timed_and_its_hidden_helpers_are_not(box):
    instrument(box, "entries.f90", "-O0")
    assert box.run("./app").stdout.split() == ["4"]
    assert tree(box, beneath="entries") == {"twice": 1, "once": 1, "cells::drop": 1}
