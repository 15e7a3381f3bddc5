"""GPTL's interface: what its calls return, the files that it writes, and what reaches the store."""

import pytest

from probed import HOOKS, by_trail, losses, package_flags, tree
from toolchain import MPICH, OPENMPI, TOP, build

FIRST_PARENT, LAST_PARENT, MOST_FREQUENT, FULL_TREE = 1, 2, 3, 4
NAMELIST = (TOP / "examples/gptlnl").read_text()


def built(box, source, *flags, mpi=None):
    return build(source, *flags, *package_flags(box.prefix, "perfd-gptl"), mpi=mpi)


def run(box, scenario, *flags, **options):
    return box.run(built(box, "gptl_timers.c", "-fopenmp", *flags), scenario, **options)


def section(box, title, file="timing.0"):
    """The lines from the one after `title` to the next empty one."""
    return (box.directory / file).read_text().split(f"{title}\n")[1].split("\n\n")[0].splitlines()


def stats(box, file="timing.0", thread=0):
    """[(mark and indent and name, {heading: text})], found as GPTL's own scripts do."""
    headings, *lines = section(box, f"Stats for thread {thread}:", file)
    headings = headings.split()
    rows = [line.rsplit(None, len(headings)) for line in lines]
    return [(name, dict(zip(headings, values))) for name, *values in rows]


def outline(box, file="timing.0", thread=0):
    return [f"{name} {row['Called']}" for name, row in stats(box, file, thread)]


def summary(box, file="timing.summary"):
    lines = (box.directory / file).read_text().split("\n\n")[1].splitlines()
    return [" ".join(line.split()) for line in lines]


def test_file_and_store_have_the_same_timers(box):
    run(box, "tree")
    assert outline(box, "timing.7") == [
        "  total 1", "    a 1", "    b 1", "*     leaf 33", "    c 1", "    walk 5",
    ]
    rows = dict(stats(box, "timing.7"))
    assert list(rows["  total"])[:5] == ["Called", "Recurse", "Wallclock", "max", "min"]
    assert (rows["    walk"]["Recurse"], rows["  total"]["Recurse"]) == ("4", "-")
    assert section(box, "Multiple parent info for thread 0:", "timing.7") == [
        "       2 a", "      30 b", "       1 c", "      33   leaf",
    ]
    assert tree(box) == {
        "total": 1, "total;a": 1, "total;a;leaf": 2, "total;b": 1, "total;b;leaf": 30,
        "total;c": 1, "total;c;leaf": 1, "total;walk": 5,
    }
    assert by_trail(box)["total;walk"]["recurse"] == 4


@pytest.mark.parametrize(
    "method, names",
    [
        (FIRST_PARENT, "total a leaf b c walk"),
        (LAST_PARENT, "total a b c leaf walk"),
        (FULL_TREE, "total a leaf b leaf c leaf walk"),
    ],
)
def test_print_methods(box, method, names):
    run(box, "tree", env={"METHOD": method})
    assert [name.split()[-1] for name, _ in stats(box, "timing.7")] == names.split()


@pytest.mark.parametrize("method, more", [(MOST_FREQUENT, []), (FULL_TREE, ["* b 10"])])
def test_timers_that_call_each_other_make_no_loop(box, method, more):
    run(box, "mutual", env={"METHOD": method})
    assert outline(box) == ["* a 10", "*   b 10", *more]


def test_names_go_by_content(box):
    run(box, "reused_buffer")
    assert outline(box, "named.txt") == ["  step 0 4", "  step 1 2", "  two?lines 1"]
    assert tree(box) == {"step 0": 4, "step 1": 2, "two\nlines": 1}


def test_queries_and_given_values(box):
    run(box, "queries")
    given = dict(stats(box))["  given"]
    assert [given[key] for key in ("Wallclock", "max", "min")] == [
        "1.750000", "1.500000", "0.250000",
    ]
    assert "usr+sys" in given
    assert by_trail(box)["given"]["incl_s"] == pytest.approx(1.75, rel=1e-3)


def test_timers_work_when_perfd_cannot_record(box):
    result = run(box, "queries", env={"PERFD_STORE": None, "HOME": None})
    assert "no default store" in result.stderr
    assert dict(stats(box))["  nap"]["Called"] == "1"


def test_resets_leave_the_store_its_totals(box):
    run(box, "controls")
    assert tree(box) == {"shallow": 7, "other": 2, "shallow;deep": 3}
    assert losses(box) == {}


def test_overlapping_timers_keep_their_times(box):
    result = run(box, "overlapping")
    assert '"a" was stopped while "b" was on' in result.stderr
    assert outline(box) == ["  a 2", "  b 1", "! open 0"]
    stored = box.report.timing()
    assert (stored["a"]["calls"], stored["b"]["calls"]) == (2, 1)
    assert stored["b"]["incl_avg_s"] > 0.0199 and losses(box) == {}


def test_mistakes_are_named(box):
    stderr = run(box, "mistakes").stderr
    errors = [line for line in stderr.splitlines() if line.startswith("GPTL error: ")]
    causes = [
        "GPTLinitialize has not been called", "there is no option 999", "already",
        "before GPTLinitialize", '"never" has not been started', '"once" is already off',
        'not the handle of timer "once"', "more than 63 characters", "No space left on device",
        "further ones are only counted",
    ]
    assert [cause for cause, error in zip(causes, errors, strict=True) if cause not in error] == []
    assert "cannot write no/such/folder" in stderr and "Stats for thread 0:" in stderr
    run(box, "aborting", status=255)


def test_threads_have_their_openmp_numbers(box):
    run(box, "openmp")
    assert [outline(box, thread=t) for t in range(3)] == [[f"  work {n}"] for n in (1, 2, 3)]
    side_by_side = section(box, "Same stats sorted by timer for threaded regions:")
    assert side_by_side[-1].split()[:5] == ["SUM", "work", "6", "-", "6.000000"]
    assert summary(box)[1] == "work 6 1 3.000 0.000 3.000 ( 0 2) 1.000 ( 0 0)"


def test_short_threads_share_a_table(box):
    run(box, "short_threads")
    assert tree(box) == {"brief": 5000}


@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_instrumented_functions_are_timers_too(box, linking):
    run(box, "tree", HOOKS, linking)
    lines = [" ".join(line.split()) for line in outline(box, "timing.7")]
    assert lines[0] == "! main 0"
    assert {"call_in 3", "leaf 33", "recurse 5"} <= {line.lstrip("* ") for line in lines}


def test_timers_among_functions_keep_their_own_names_parents_and_numbers(box):
    run(box, "among_functions", HOOKS, "-O0")
    rows = stats(box)
    assert [(name.strip(), row["Called"]) for name, row in rows[-5:]] == [
        ("start_timer", "3"), ("phase", "3"), ("solve()", "3"), ("solve", "3"), ("stop_timer", "3"),
    ]
    assert "Multiple parent" not in (box.directory / "timing.0").read_text()
    assert [line.split()[:2] for line in summary(box) if line.startswith("solve")] == [
        ["solve()", "3"], ["solve", "3"],
    ]


def test_functions_whose_long_names_start_alike_stay_apart(box):
    run(box, "long_names", HOOKS, "-O0")
    rows = [line.split() for line in summary(box) if line.startswith("a_name_as_long")]
    assert [(len(name), calls) for name, calls, *_ in rows] == [(63, "2"), (63, "1")]


def test_throttled_calls_are_charged_what_perfq_charges(box):
    run(box, "throttled", HOOKS, "-O0")
    row = {name.strip(): row for name, row in stats(box)}["tiny"]
    (probes,) = box.report.rows("sql", "SELECT probe_s FROM ranks")
    assert row["Called"] == "2000000"
    charged = float(row["self_OH"]) + float(row["parent_OH"])
    assert charged == pytest.approx(probes["probe_s"], rel=0.05)


@pytest.mark.parametrize(
    "mpi, flags", [(OPENMPI, ["-DHAVE_MPI"]), (MPICH, [])], ids=["declared", "undeclared"]
)
def test_summary_over_ranks(box, mpi, flags):
    result = box.run(*mpi.launch(3, built(box, "gptl_ranks.c", *flags, mpi=mpi)))
    assert result.stderr.count("before MPI_Finalize") == 3
    lines = summary(box)
    assert lines[0] == "name ncalls nranks mean_time std_dev wallmax (rank ) wallmin (rank )"
    assert lines[2] == "work 3 3 4.667 3.055 8.000 ( 2) 2.000 ( 0)"
    assert lines[4:] == [f"own{i} 1 1 {i}.000 0.000 {i}.000 ( 2) {i}.000 ( 2)" for i in range(64)]
    assert outline(box, "timing.1") == ["  total 1", "    work 1", "    wait 1"]
    assert box.report.states() == ["exited"] * 3 and len(box.runs()) == 1
    assert tree(box)["total;wait;MPI_Barrier"] == 3
    assert box.report.matrix() == {} and "MPI_Comm_dup" not in box.report.calls()


@pytest.mark.parametrize(
    "mpi, flags", [(OPENMPI, []), (MPICH, ["-DINCLUDED"])], ids=["module", "include"]
)
def test_fortran_with_its_own_communicators(box, mpi, flags):
    box.run(*mpi.launch(3, built(box, "gptl_fortran.F90", *flags, mpi=mpi)))
    assert summary(box, "others.txt")[4] == "given 2 2 2.500 0.707 3.000 ( 1) 2.000 ( 0)"
    assert outline(box, "timing.2") == [
        "  solve 1", "    inner 1", "      wait 1", "  given 1", "  loop_OUT 1", "    loop_INN 1",
        "      loop_FNL 1", "  loop_imbal 1", "  loop_thdovr 1",
    ]
    assert stats(box)[0][1]["%_of_solve"] == "100.00"
    assert tree(box)["solve;inner;wait;MPI_Barrier"] == 3


def run_namelist(box, text, **options):
    (box.directory / "gptlnl").write_bytes(text.encode())
    return box.run(built(box, TOP / "examples/namelist.f90"), **options)


@pytest.mark.parametrize(
    "text",
    [
        NAMELIST,
        "\ufeff" + NAMELIST.replace("\n", "\r\n"),
        "&model steps=3 /\n&GPTLNL Percent=T, overhead=F, print_method='FULL_TREE' /",
    ],
    ids=["example", "windows", "one line"],
)
def test_namelist_sets_options(box, text):
    assert "GPTL" not in run_namelist(box, text).stderr
    assert [name.split()[-1] for name, _ in stats(box)].count("boundary") == 2
    assert list(stats(box)[0][1])[-2:] == ["min", "%_of_total"]


@pytest.mark.parametrize(
    "text, message, status",
    [
        ("&other a=1 /\n", "no whole group", 1),
        ("&gptlnl pecrent=T /\n", "pecrent", 1),
        ("&gptlnl eventlist(\n1)='IPC' /\n", "a subscript of eventlist must be like", 1),
        ("&gptlnl eventlist(- 1)='IPC' /\n", "a subscript of eventlist must be like", 1),
        pytest.param("&gptlnl /" + " " * 2**20, "larger than 1 MiB", 1, id="large"),
        ("&gptlnl percent=T\n", "gptlnl: ", 1),
        ("&gptlnl print_method='fulltree' /\n", 'print_method cannot be "fulltree"', 0),
        ("&gptlnl eventlist='PAPI_NONSENSE' /\n", "no code for PAPI_NONSENSE", 0),
    ],
)
def test_namelist_faults_are_named(box, text, message, status):
    assert message in run_namelist(box, text, status=status).stderr


def test_the_agent_does_not_stand_in_for_a_real_gptl(box):
    names = box.run("nm", "--dynamic", box.prefix / "lib/libperfd.so.0").stdout
    assert "perfd_begin" in names and "gptl" not in names.lower()
