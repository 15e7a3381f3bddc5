"""The trace group `omp`, with GCC's runtime and LLVM's, and the report `omp`."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from probed import assert_times_add_up, linked
from toolchain import SHARED, build, line_of

LIBOMP = "-l:libomp.so.5"
BUILDS = {
    "gcc": ("gcc", "-fopenmp"),
    "clang": ("clang", "-fopenmp"),
    "gcc-on-libomp": ("gcc", "-fopenmp", LIBOMP),
}
QUIET_WAITS = {"OMP_WAIT_POLICY": "passive"}
both = pytest.mark.parametrize("way", ["gcc", "clang"])


def run(box, way, scenario, *flags, env=None):
    compiler, *own = BUILDS[way]
    program = build("openmp.c", *own, *flags, compiler=compiler)
    env = {**QUIET_WAITS, **(env or {})}
    return box.run("perfd-wrap", "-g", "omp,system", program, scenario, env=env)


def kinds(box):
    """{path: calls} in the tree of parallel regions, without places, nor the runtime's calls."""
    calls = Counter()
    for row in box.report.rows("calltree"):
        steps = [re.sub("^omp |: .*", "", step) for step in row["path"].split(";")[1:]]
        if steps[:1] == ["parallel"] and (row["name"].startswith("omp") or steps[-1] == "usleep"):
            calls[";".join(steps)] += row["calls"]
    return calls


def calls_at(box, kind, mark):
    place = f"openmp.c:{line_of('openmp.c', mark)}"
    rows = box.report.timing().items()
    return sum(row["calls"] for name, row in rows if name.startswith(kind) and place in name)


def regions(box):
    return {row["region"]: (row["threads"], row["calls"]) for row in box.report.rows("omp")}


def region(function, mark):
    return f"{function} (openmp.c:{line_of('openmp.c', mark)})"


@pytest.mark.parametrize("way", BUILDS)
def test_each_construct_is_counted_once_for_each_thread(box, way):
    run(box, way, "constructs")
    found = kinds(box)
    if way == "gcc-on-libomp":  # which takes GCC's sections for a loop
        found.update({"parallel;loop": -15, "parallel;sections": 15})
    assert found == {
        "parallel": 30,
        "parallel;loop": 45,
        "parallel;loop;usleep": 50,
        "parallel;loop;ordered": 50,
        "parallel;sections": 15,
        "parallel;critical": 30,
        "parallel;barrier": 90,
        "parallel;omp_set_lock": 15,
        "parallel;omp_unset_lock": 15,
        "parallel;omp_set_nest_lock": 15,
        "parallel;omp_test_nest_lock": 15,
        "parallel;omp_unset_nest_lock": 30,
    }
    assert list(regions(box).values()) == [(3, 5), (3, 5)]
    locks = Counter()
    for row in box.report.rows("locks"):
        locks[row["name"]] += row["calls"]
    assert locks == {
        "omp critical": 30,
        "omp ordered": 50,
        "omp_set_lock": 15,
        "omp_set_nest_lock": 15,
    }
    assert_times_add_up(box)


@pytest.mark.parametrize("way, flag", [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0")])
def test_a_region_has_the_line_of_its_directive(box, way, flag):
    run(box, way, "constructs", flag)
    assert set(regions(box)) == {region("shares", "of shares"), region("constructs", "of locks")}


def test_every_entry_point_of_libgomp_is_taken(box, prefix):
    def entries(library):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
        return set(re.findall(r" (GOMP_parallel\w*|GOMP_loop\w*_start)\b", listing))

    gomp = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()
    assert entries(Path(gomp)) == entries(prefix / "lib/perfd/libperfd-group-omp.so")
    run(box, "gcc", "entries")
    assert list(regions(box).values()) == [(3, 1)] * 10
    assert (kinds(box)["parallel;loop"], kinds(box)["parallel;sections"]) == (7 * 3, 3)
    run(box, "gcc", "old_abi")
    assert kinds(box) == {"parallel": 15, "parallel;usleep": 15, "parallel;barrier": 15}


@both
def test_tasks_are_counted_where_they_run_and_recursion_adds_no_rows(box, way):
    # Even without perfd, libomp 14 now and then hangs on tasks if its threads sleep at once.
    run(box, way, "tasks", env={"OMP_WAIT_POLICY": None})
    assert calls_at(box, "omp task:", "/* first */") == 986
    assert calls_at(box, "omp task:", "/* second */") == 986
    assert calls_at(box, "omp task:", "left to the last") == 20
    tree = kinds(box)
    assert sum(count for path, count in tree.items() if path.endswith("task;usleep")) == 20
    assert max(path.count(";") for path in tree) <= 8


@both
def test_the_workers_of_nested_regions_hang_beneath_their_forks(box, way):
    run(box, way, "nested")
    assert kinds(box) == {
        "parallel": 10,
        "parallel;barrier": 10,
        "parallel;parallel": 30,
        "parallel;parallel;usleep": 30,
        "parallel;parallel;barrier": 30,
    }
    assert sorted(regions(box).values()) == [(2, 5), (3, 10)]


@both
def test_a_cancelled_region_ends_in_all_threads(box, way):
    run(box, way, "cancelled", env={"OMP_CANCELLATION": "true"})
    assert kinds(box)["parallel"] == 15
    assert "openmp;usleep" in [row["path"] for row in box.report.rows("calltree")]


@both
def test_work_and_waits_agree_with_the_programs_clock_and_idle_time_is_left_out(box, way):
    *work, whole = map(float, run(box, way, "uneven").stdout.split())
    threads = box.report.rows("omp", "--by", "thread")
    assert [(row["omp_thread"], row["calls"]) for row in threads] == [(0, 2), (1, 2), (2, 2)]
    for row, own in zip(threads, work):
        assert own <= row["work_s"] + 1e-4 and row["time_s"] <= whole + 1e-4
        assert row["work_s"] + row["barrier_s"] == pytest.approx(row["time_s"], abs=1e-6)
    assert threads[0]["work_s"] + threads[0]["barrier_s"] >= work[1]
    (row,) = box.report.rows("omp")
    works = [thread["work_s"] for thread in threads]
    assert row["imbalance_s"] == pytest.approx(max(works) - sum(works) / 3, abs=1e-6)
    assert row["imbalance_percent"] == pytest.approx(100 * row["imbalance_s"] / max(works), 1e-4)
    assert box.report.timing()["(thread)"]["excl_avg_s"] == 0


def test_instrumented_functions_of_workers_hang_beneath_the_forking_function(box):
    program = linked(box, "openmp.c", "-fopenmp", "-finstrument-functions")
    box.run("perfd-wrap", "-g", "omp", program, "constructs", env=QUIET_WAITS)
    (row,) = [row for row in box.report.rows("calltree") if row["name"] == "mark"]
    assert row["calls"] == 50
    assert row["path"].startswith("openmp;main;constructs;shares;omp parallel: shares (")


def test_fortran_regions_and_locks(box):
    program = build("team.f90", "-fopenmp")
    plain = box.run(program, env=QUIET_WAITS).stdout
    assert box.run("perfd-wrap", "-g", "omp,math", program, env=QUIET_WAITS).stdout == plain
    ((name, counts),) = regions(box).items()
    assert name.endswith(f"(team.f90:{line_of('team.f90', 'parallel do')})") and counts == (3, 1)
    timing = box.report.timing()
    assert (timing["omp_set_lock"]["calls"], timing["sin"]["calls"]) == (60, 1830)


def test_libraries_that_python_loads_each_keep_their_own_runtime(box):
    libraries = [build("team_plugin.cc", *SHARED, "-fopenmp", *more) for more in ([], [LIBOMP])]
    script = "import ctypes, sys; print([ctypes.CDLL(x).add_numbers() for x in sys.argv[1:]])"
    command = ["perfd-wrap", "-g", "omp,math,pthreads", "python3", "-c", script, *libraries]
    assert box.run(*command, env=QUIET_WAITS).stdout == "[7, 7]\n"
    assert kinds(box)["parallel"] == 12
    line = line_of("team_plugin.cc", "omp parallel")
    assert f"grid::add_numbers (team_plugin.cc:{line})" in regions(box)


def test_another_ompt_tool_comes_first(box):
    result = run(box, "clang", "nested", env={"OMP_TOOL_LIBRARIES": "libtheirs.so"})
    assert "the runtime has another tool" in result.stderr and regions(box) == {}
