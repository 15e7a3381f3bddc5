"""perfd-cc in the compiler's place, as build systems use it."""

import shutil

import pytest

from instrumented import OPTIMISED, instrument, loop, said, select, without
from probed import tree
from toolchain import PROGRAMS, TOP

SOURCE = PROGRAMS / "optimised.c"
MAIN_LOOP = loop("optimised.c", "main", "5 * argc")


def script(box, name, text):
    path = box.directory / name
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_an_mpi_wrapper_gives_a_program_that_records_on_its_own(box, mpi, compiler):
    env = {"OMPI_CC": compiler, "MPICH_CC": compiler}
    command = ["perfd-cc", "-u", f"mpicc.{mpi.name}", "-Werror", "-Wl,--as-needed"]
    box.run(*command[:-1], "-c", PROGRAMS / "selected_regions.c", env=env)
    assert box.run(*command, "selected_regions.o", "-o", "app", env=env).stderr == ""
    box.run(*mpi.launch(2, "./app"))
    assert tree(box, beneath="main;solve;time step") == {"halo": 6, "MPI_Barrier": 6}


def test_a_fortran_mpi_program_finds_the_module_and_counts_once_under_perfd_wrap(box, mpi):
    instrument(box, TOP / "examples/ring.f90", compiler=f"mpifort.{mpi.name}")
    box.run(*mpi.launch(2, "perfd-wrap", "./app"))
    rows = box.report.timing()
    assert (rows["ring"]["calls"], rows["MPI_Init"]["calls"]) == (2, 2)


@pytest.mark.parametrize("compiler", ["gcc", "clang", "mpicc.openmpi", "mpicc.mpich"])
def test_questions_get_the_compilers_own_answers(box, compiler):
    (box.directory / "probe.c").write_text("int answer = __STDC__;\n")
    for question in ["-v", "--version", "-I home -print-search-dirs", "-E probe.c", "-c no.c", ""]:
        command = [compiler, *question.split()]
        assert box.run("perfd-cc", "-u", *command, status=None) == box.run(*command, status=None)


def test_configure_finds_a_working_compiler_and_no_mpi_in_the_agent(box):
    (box.directory / "configure.ac").write_text(
        "AC_INIT([probe], [1])\nAC_PROG_CC\nAC_PROG_CPP\nAC_CHECK_FUNCS([puts MPI_Init])\n"
    )
    box.run("autoconf")
    lines = box.run("./configure", "CC=perfd-cc -u gcc").stdout.splitlines()
    assert lines[-2:] == ["checking for puts... yes", "checking for MPI_Init... no"]
    assert "checking whether we are cross compiling... no" in lines


def test_response_files_and_standard_input(box):
    (box.directory / "compile").write_text("-O2 -c -x c - -o 'an object.o'\n")
    (box.directory / "link").write_text("'joined.o' -o app\n")
    with open(SOURCE) as stdin:
        assert box.run("perfd-cc", "-u", "gcc", "@compile", stdin=stdin).stderr == ""
    box.run("perfd-cc", "-u", "gcc", "-r", "an object.o", "-o", "joined.o")
    box.run("perfd-cc", "-u", "gcc", "@link")
    box.run("./app", status=3)
    assert tree(box) == OPTIMISED


@pytest.mark.parametrize("launchers", [["COMPILER"], ["COMPILER", "LINKER"]], ids="+".join)
def test_cmake_launchers(box, launchers):
    (box.directory / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(app C)\n"
        f"add_executable(app {SOURCE})\ntarget_compile_options(app PRIVATE -O2)\n"
    )
    select(box, instrument_section=['loops routine="main"'])
    launcher = f"perfd-cc;-u;--select;{box.directory}/select.tau"
    box.run("cmake", "-B", "out", *(f"-DCMAKE_C_{kind}_LAUNCHER={launcher}" for kind in launchers))
    box.run("cmake", "--build", "out")
    box.run(*([] if "LINKER" in launchers else ["perfd-wrap"]), "out/app", status=3)
    assert tree(box)[f"main;{MAIN_LOOP}"] == 1
    assert without(tree(box), MAIN_LOOP) == OPTIMISED


def test_cmake_takes_it_as_the_fortran_compiler(box):
    (box.directory / "app.f90").write_text("subroutine work\nend\ncall work\ncall work\nend\n")
    (box.directory / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(app Fortran)\nadd_executable(app app.f90)\n"
    )
    box.run("cmake", "-B", "out", env={"FC": "perfd-cc -u gfortran"})
    box.run("cmake", "--build", "out")
    box.run("out/app")
    assert box.report.timing()["work"]["calls"] == 2


def test_ccache_sees_that_the_selection_has_changed(box):
    for name in ("jumps", "cloned", "cloned"):
        options = select(box, include_list=[name])
        box.run("perfd-cc", *options, "ccache", "gcc", "-O2", "-c", SOURCE)
    assert "direct_cache_hit\t1\n" in box.run("ccache", "--print-stats").stdout
    box.run("perfd-cc", "ccache", "gcc", "optimised.o", "-o", "app")
    box.run("./app", status=3)
    assert tree(box) == {"cloned": 5}


def test_a_static_program_runs_and_perfd_cc_says_that_it_will_not_record(box):
    options = ["-u", *select(box, instrument_section=['loops routine="#"'])]
    (line,) = instrument(box, "loops.c", "-O2", "-static", options=options)
    assert "static" in line and "record nothing" in line
    assert box.run("./app").stdout == "34 1 3 5250\n"


def test_another_gcc_times_functions_without_the_plugin(box):
    relabel = "sed 's/^gcc version [0-9.]*/gcc version 7.5.0/' >&2"
    other = script(box, "gcc-7", f'[ "$1" = "-###" ] || exec gcc "$@"\ngcc "$@" 2>&1 | {relabel}')
    options = select(box, exclude_list=["jumps", "pick"], instrument_section=['loops routine="#"'])
    (line,) = instrument(box, "optimised.c", "-O2", options=options, compiler=other)
    assert "7.5.0" in line and "inlined functions are timed too" in line and "loops are not" in line
    box.run("./app", status=3)
    assert tree(box) == {**without(OPTIMISED, "jumps"), "main;inlined": 5}


def test_clang_says_that_it_cannot_time_loops(box):
    options = ["-u", *select(box, instrument_section=['loops routine="#"'])]
    (line,) = instrument(box, "loops.c", "-Werror", options=options, compiler="clang")
    assert "only GCC can time loops" in line


def test_an_unknown_compiler_runs_unchanged(box):
    other = script(box, "ftn", 'echo "$@"; exit 4')
    result = box.run("perfd-cc", "-u", other, "-c", "a b.f", status=4)
    assert result.stdout == "-c a b.f\n"
    (line,) = said(result)
    assert "neither GCC nor clang" in line


def test_an_installation_with_blanks_and_commas_in_its_path(box):
    box.copy_installation("my tools, new")
    shutil.copy(SOURCE, box.directory / 'the "source".c')
    box.run("perfd-cc", "-u", "gcc", "-O2", "-DWORDS=a -E b", 'the "source".c', "-o", "app")
    box.run("./app", status=3)
    assert tree(box) == OPTIMISED


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ([], 125, "no compiler was named"),
        (["--selct", "x", "gcc"], 125, "did you mean --select?"),
        (["--select", "missing.tau", "gcc"], 125, "missing.tau: No such file"),
        (["--select", "home", "gcc"], 125, "not a regular file"),
        (["--unmatched", "app"], 125, "needs --select"),
        (["--select", "select.tau", "--unmatched", "select.tau"], 125, "is no program"),
        (["-u", "no-such-cc", "a.c"], 127, "cannot run no-such-cc"),
    ],
)
def test_wrong_use_is_explained(box, arguments, status, words):
    select(box, exclude_list=["main"])
    (line,) = said(box.run("perfd-cc", *arguments, status=status))
    assert words in line
