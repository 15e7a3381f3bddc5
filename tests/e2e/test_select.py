"""The lists of a selection file, when compiling and when running."""

import pytest

from instrumented import OPTIMISED, SHAPES, instrument, said, select, without
from probed import linked, tree
from toolchain import PROGRAMS


@pytest.fixture(params=["plugin", "clang", "perfd-wrap", "variable"])
def apply(request, box):
    """Builds and runs a program, with the selection applied in each of the ways."""

    def run(source, options, status=0):
        way = request.param
        clang = "clang++" if source.endswith(".cc") else "clang"
        when_building = options if way in ("plugin", "clang") else ["-u"]
        instrument(box, source, "-O2", options=when_building, compiler=way == "clang" and clang)
        wrapper = ["perfd-wrap", *options] if way == "perfd-wrap" else []
        env = {"PERFD_SELECT": options[1]} if way == "variable" else {}
        box.run(*wrapper, "./app", status=status, env=env)
        return tree(box)

    return run


def test_what_an_excluded_function_calls_hangs_beneath_its_caller(box, apply):
    rules = ["void scale(int)", '"#_another"', "twice<int>", "geometry::Grid::#", "std::#"]
    expected = without(SHAPES, "catches_another", "twice<int>", "geometry::Grid::sum")
    assert apply("shapes.cc", select(box, exclude_list=rules)) == {**expected, "main;scale": 2}


def test_an_include_list_has_static_functions_and_clones(box, apply):
    options = select(box, include_list=["twin_#", "void cloned(int, int) C"], exclude_list=["*two"])
    assert apply("optimised.c", options, status=3) == {"twin_one": 6, "cloned": 5}


def test_a_file_list_goes_by_where_a_function_is(box, apply):
    options = select(box, file_include_list=["programs/shapes.*"])
    assert apply("shapes.cc", options) == SHAPES


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_fortran_names_match_in_any_case_at_run_time(box, debug):
    box.run("gfortran", debug, "-finstrument-functions", PROGRAMS / "loops.f90", "-o", "app")
    box.run("perfd-wrap", *select(box, include_list=["RELAX", "Foo"]), "./app")
    calls = {trail.rstrip("_"): count for trail, count in tree(box).items()}
    assert calls == {"physics::relax": 3, "foo": 3}


def test_a_function_that_the_include_list_names_is_not_inlined(box):
    instrument(box, "optimised.c", "-O2", options=select(box, include_list=["int inlined(int)"]))
    box.run("./app", status=3)
    assert tree(box) == {"inlined": 5}


def test_regions_are_selected_at_run_time_and_mpi_calls_stay(box, mpi):
    program = linked(box, "selected_regions.c", mpi=mpi)
    options = select(box, exclude_list=["time step", "MPI_Barrier", "halo?"])
    result = box.run(*mpi.launch(2, "perfd-wrap", "-q", *options, "sh", "-c", f"cd / && {program}"))
    assert tree(box, beneath="solve") == {"MPI_Barrier": 6, "halo": 6}
    assert [line.split("select.tau")[1] for line in result.perfd_lines] == [
        ":3: nothing matched MPI_Barrier",
        ":4: nothing matched halo?",
    ]


def test_a_shared_library_has_its_own_selection(box):
    options = select(box, include_list=["jumps"])
    library = ["-O2", "-shared", "-fPIC", "-Dmain=work", "-o", "libwork.so"]
    box.run("perfd-cc", *options, "clang", PROGRAMS / "optimised.c", *library)
    (box.directory / "main.c").write_text(
        "int work(int, char **); int main(int count, char **words) { return work(count, words); }"
    )
    box.run("perfd-cc", "-u", "gcc", "main.c", box.directory / "libwork.so", "-o", "app")
    box.run("./app", status=3)
    assert tree(box) == {"main": 1, "main;jumps": 5}


@pytest.mark.parametrize("flags", [["-O2"], ["-flto", "-s", "-Wl,--gc-sections"]], ids=" ".join)
def test_rules_that_matched_in_no_file_of_a_build_are_listed(box, flags):
    options = select(
        box,
        exclude_list=["inlined", "void twin_one(int)", "other"],
        file_exclude_list=["missing.c"],
        instrument_section=['loops routine="main"', 'loops routine="main" file="other.c"'],
    )
    (box.directory / "other.c").write_text("__attribute__((used)) int other(void) { return 1; }")
    box.run("perfd-cc", *options, "gcc", *flags, "-c", "other.c", PROGRAMS / "optimised.c")
    box.run("perfd-cc", *options, "gcc", *flags, "other.o", "optimised.o", "-o", "app")
    assert box.run("perfd-cc", *options, "--unmatched", "app", status=1).stdout.splitlines() == [
        "select.tau:3: nothing matched void twin_one(int)",
        "select.tau:7: nothing matched missing.c",
        'select.tau:11: nothing matched loops routine="main" file="other.c"',
    ]


def test_rules_that_the_build_never_saw_are_tried_on_its_symbols(box):
    instrument(box, "optimised.c", "-O2", compiler="clang")
    box.run("perfd-cc", *select(box, exclude_list=["twin_one"]), "--unmatched", "app")
    options = select(box, exclude_list=["twin"])
    result = box.run("perfd-cc", *options, "--unmatched", "app", status=1)
    assert result.stdout == "select.tau:2: nothing matched twin\n"


def test_a_fault_in_the_file_stops_commands_but_not_a_linked_program(box):
    instrument(box, "optimised.c", "-O2")
    (box.directory / "bad.tau").write_text("\nBEGIN_EXCLUDE_LIST\nmain\n")
    fault = "bad.tau:2: BEGIN_EXCLUDE_LIST has no END_EXCLUDE_LIST after it"
    for command in (["perfd-cc", "gcc", "--version"], ["perfd-wrap", "./app"]):
        result = box.run(command[0], "--select", "bad.tau", *command[1:], status=125)
        assert fault in result.stderr and result.stdout == ""
    result = box.run("./app", status=3, env={"PERFD_SELECT": "bad.tau", "PERFD_QUIET": 1})
    assert result.perfd_lines == [f"perfd: {fault}; timing without the selection"]
    assert tree(box) == OPTIMISED


def test_without_the_sieve_all_functions_are_timed(box):
    (box.copy_installation("broken") / "lib/perfd/perfd-sieve").unlink()
    instrument(box, "optimised.c", "-O2")
    result = box.run("perfd-wrap", "-q", *select(box, include_list=["main"]), "./app", status=3)
    (line,) = result.perfd_lines
    assert "cannot select among the functions of app, so all are timed" in line
    assert tree(box) == OPTIMISED


def test_other_commands_of_tau_are_named_and_the_rest_applies(box):
    options = select(box, include_list=["main"], instrument_section=['io routine="main"'])
    result = box.run("perfd-cc", *options, "gcc", PROGRAMS / "optimised.c", "-o", "app")
    (line,) = said(result)
    assert "select.tau:5" in line and "no effect" in line
    box.run("./app", status=3)
    assert tree(box) == {"main": 1}
