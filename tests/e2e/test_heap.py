"""perfd-wrap -g heap, and perfq heap."""

import re
import signal
from collections import defaultdict

import pytest

from toolchain import SHARED, build, line_of

JEMALLOC = "libjemalloc.so.2"
START_UP = "(libraries: start-up and threads)"
FIGURES = ("allocations", "bytes", "peak_bytes", "leaked_bytes")


def record(box, *command, **options):
    return box.run("perfd-wrap", "-g", "heap", *command, **options)


def by_function(box, figures=FIGURES):
    """{function: its figures, summed over its lines}"""
    sums = defaultdict(lambda: [0] * len(figures))
    for row in box.report.rows("heap"):
        name = re.split(r" \(|\+0x", row["site"])[0]
        sums[name] = [total + row[figure] for total, figure in zip(sums[name], figures)]
    return {name: tuple(values) for name, values in sums.items()}


def assert_sites_add_up(box):
    (rank,) = box.report.rows("heap", "--by", "rank")
    rows = box.report.rows("heap")
    assert [sum(row[name] for row in rows) for name in FIGURES] == [rank[name] for name in FIGURES]


C_SITES = {
    "thousand": (1000, 64000, 0, 0),
    "zeroed": (1, 300, 0, 0),
    "aligned": (4, 1546, 0, 0),
    "grown": (3, 2300, 0, 0),
    "first_of_failed": (1, 777, 0, 0),
    "copied": (4, 35, 5, 5),
    "leaky": (10, 1000, 1000, 1000),
    "freed_late": (2, 30, 30, 0),
    "before_peak": (1, 3000000, 0, 0),
    "at_peak": (3, 4500100, 4500000, 0),
}


@pytest.mark.parametrize("allocator", [None, JEMALLOC])
def test_each_function_of_the_c_library(box, allocator):
    result = record(box, build("heap.c"), "forms", env={"LD_PRELOAD": allocator})
    assert result.stdout == "done\n"
    sites = by_function(box)
    assert {name: sites.get(name) for name in C_SITES} == C_SITES
    # The buffer of stdout is the library's own, and not a leak of the line that printed first.
    assert not sites.keys() & {"failed", "in_child", "forms", "wrapped"}
    assert sites["xmalloc"] == (1, 55, 0, 0)
    assert_sites_add_up(box)
    site = f"thousand (heap.c:{line_of('heap.c', 'malloc(64)')})"
    query = f"SELECT name, \"group\", calls, bytes FROM paths WHERE site = '{site}'"
    assert box.report.lines("sql", query) == ["malloc,heap,1000,64000"]
    assert box.report.json("heap")["run"]["warnings"] == []
    assert box.perfq("-O", "heap").stdout == box.perfq("heap").stdout
    assert box.report.rows("-O", "heap_leaks")[0]["leaked_bytes"] >= 1000


def test_totals_equal_valgrinds(box):
    (box.directory / "lines").write_text("".join(f"{n * 7919 % 1000}\n" for n in range(3000)))
    command = ["sed", "-E", r"s/([0-9])([0-9]+)/\2\1/", "lines"]
    checked = box.run("valgrind", "--run-libc-freeres=no", *command, env={"LC_ALL": "C"})
    assert record(box, *command, env={"LC_ALL": "C"}).stdout == checked.stdout
    text = checked.stderr.replace(",", "")
    left = re.search(r"in use at exit: (\d+) bytes in (\d+) blocks", text).groups()
    total = re.search(r"usage: (\d+) allocs \d+ frees (\d+) bytes", text).groups()
    (rank,) = box.report.rows("heap", "--by", "rank")
    names = ("leaked_bytes", "leaked_blocks", "allocations", "bytes")
    assert [rank[name] for name in names] == [int(number) for number in left + total]
    assert rank["allocations"] > 3000


def test_threads_that_free_for_others_and_end(box):
    record(box, build("heap.c"), "threads")
    sites = by_function(box)
    assert sites["churn"] == (1200000, 28800000, 0, 0)
    assert sites["produce"] == (4000, 4000000, 4000000, 4000)
    assert sites["brief"] == (2000, 100000, 0, 0)
    assert_sites_add_up(box)
    assert box.report.timing()["malloc"]["bytes"] == 32900000
    (rank,) = box.report.rows("heap", "--by", "rank")
    points = box.report.rows("series", "--metric", "heap")
    assert max(point["value"] for point in points) == rank["peak_bytes"]
    assert box.report.rows("sql", "SELECT max(thread) AS n FROM paths")[0]["n"] <= 5


def test_killed_process_has_its_live_blocks_and_a_warning(box):
    record(box, build("heap.c"), "killed", status=-signal.SIGKILL)
    assert by_function(box) == {"thousand": (1000, 64000, 64000, 0), "leaky": (10, 1000, 0, 1000)}
    assert "was live when they were last seen" in box.perfq("heap").stderr


def test_named_functions_are_looked_past(box):
    record(box, build("heap.c"), "forms", env={"PERFD_HEAP_SKIP": "malloc, xmalloc,peak"})
    sites = by_function(box)
    assert sites["wrapped"] == (1, 55, 0, 0) and "xmalloc" not in sites
    assert sites["at_peak"] == C_SITES["at_peak"]


CXX_SITES = {
    "scalars": (7, 63, 0),
    "arrays": (6, 6300, 0),
    "leaky": (1, 400, 400),
    "vectors": (12, 360, 0),
    "maps": (100, 4000, 0),
    "strings": (1, 1000, 0),
    "in_callback": (1, 44, 0),
}


@pytest.mark.parametrize(
    "flags, allocator",
    [((), None), (("-O2",), None), (("-O2",), JEMALLOC), (("-DREPLACED",), None)],
)
def test_every_operator_and_container_counts_for_the_users_function(box, flags, allocator):
    record(box, build("heap_new.cc", *flags), env={"LD_PRELOAD": allocator})
    sites = by_function(box, ("allocations", "bytes", "leaked_bytes"))
    expected = dict(CXX_SITES)
    if "-DREPLACED" in flags:  # its operator asks for a byte in place of none
        expected["scalars"] = (7, 64, 0)
    assert sites.pop("refused")[2] == 0  # its exceptions
    assert sites.pop(START_UP)[0] == 1  # the C++ library's reserve for exceptions
    assert sites == expected
    if "-DREPLACED" not in flags:
        timing = box.report.timing()
        assert timing["operator new"]["calls"] == 7 + 12 + 100 + 1
        assert timing["operator new[]"]["bytes"] == 6300 + 400 + 44


def test_fortran_allocate_in_threads(box):
    result = record(box, build("heap_and_files.f90", "-fopenmp"))
    assert result.stdout == "165500.0 ten chars.\n"
    sites = by_function(box, ("allocations", "bytes", "leaked_bytes"))
    assert sites["work::scratch"] == (30, 240000, 0)
    assert sites["work::keep"] == (1, 4000, 4000)
    assert sites["work::intrinsic_result"] == (2, 4000 + 500, 0)  # PACK's result, and the mask
    assert sites.get("work::save", (0, 0, 0))[1] < 100  # the units' buffers are the library's


@pytest.mark.parametrize("how", ["linked", "preloaded with a dlsym that calls calloc"])
def test_another_allocator_gets_its_own_blocks_back(box, how):
    if how == "linked":
        library = build("heap_allocator.c", *SHARED, "-fno-builtin")
        record(box, build("heap.c", "-Wl,--no-as-needed", library), "thousand")
    else:
        library = build("heap_allocator.c", *SHARED, "-fno-builtin", "-O2", "-DALLOCATING_DLSYM")
        record(box, build("heap.c"), "thousand", env={"LD_PRELOAD": library})
    assert by_function(box) == {"thousand": (1000, 64000, 64000, 0)}


def test_allocator_inside_the_program_is_named_as_unseen(box):
    source = build("heap_allocator.c", "-c", "-fno-builtin")
    record(box, build("heap.c", source), "thousand")
    assert "an allocator linked into the program" in box.perfq("heap").stderr


def test_sanitized_programs_run(box):
    record(box, build("heap.c", "-fsanitize=address"), "thousand")
    assert by_function(box)["thousand"] == (1000, 64000, 64000, 0)
    result = record(box, build("files.c", "-fsanitize=thread"), "unlocked")
    assert "not recorded in a program with ThreadSanitizer" in result.perfd_lines[-1]


def test_ranks_have_their_own_marks_and_mpi_its_own_rows(box, mpi):
    box.run(*mpi.launch(2, "perfd-wrap", "-g", "heap", mpi.build("heap_mpi.c"), "field"))
    assert by_function(box, ("allocations", "bytes", "leaked_bytes"))["field"] == (4, 3000200, 200)
    marks = [row["peak_bytes"] for row in box.report.rows("heap", "--by", "rank")]
    assert marks[0] >= 1000000 and marks[1] >= 2000000
    sites = {row["site"] for row in box.report.rows("heap", "--rank", "1")}
    assert "(inside MPI_Init_thread)" in sites
    # Nothing of perfd's is a call, nor of what MPI does when perfd asks it something.
    query = "SELECT DISTINCT function FROM paths WHERE \"group\" = 'heap' AND name != 'free'"
    assert box.report.lines("sql", query) == ["field"]


def test_ranks_of_a_wrapped_launcher_keep_what_they_allocated_before_mpi(box, mpi):
    record(box, *mpi.launch(2, mpi.build("heap_mpi.c"), "field"), env={"EARLY": "1"})
    marks = [row["peak_bytes"] for row in box.report.rows("heap", "--by", "rank")]
    assert [mark // 200000000 for mark in marks] == [1, 1]
    assert "before they began to record" in box.perfq("heap").stderr


def test_run_without_the_group_says_how_to_record_it(box):
    box.run("perfd-wrap", "true")
    for report in ("heap", "io"):
        assert f"perfd-wrap -g {report} PROGRAM" in box.perfq(report, status=1).stderr
        assert "--by value" in box.perfq(report, "--by", "site", status=2).stderr


def test_the_allocator_is_not_looked_up_from_inside_dlerror(box):
    valgrind = ["valgrind", "-q", "--soname-synonyms=somalloc=nouserintercepts"]
    program = build("plain.c", "-Wl,--no-as-needed", build("early_dlerror.c", *SHARED))
    result = box.run("perfd-wrap", "-q", "-g", "heap", *valgrind, program, status=3)
    assert "dlerror" not in result.stderr
