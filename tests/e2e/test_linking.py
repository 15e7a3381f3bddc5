"""Building against an installation, wherever it lies, and the examples that show how."""

import shutil

import pytest

from probed import linked, tree
from toolchain import OPENMPI, PROGRAMS, TOP

RING = {"lap": 100, "lap;compute": 200, "lap;pass": 200, "lap;pass;MPI_Sendrecv_replace": 200}


@pytest.mark.parametrize("example", ["ring.c", "ring.f90"])
def test_ring_example_records_regions_and_mpi_without_the_wrapper(box, mpi, example):
    program = linked(box, TOP / "examples" / example, "-Wl,--as-needed", mpi=mpi)
    result = box.run(*mpi.launch(2, program), env={"PERFD_JOB": "round"})
    assert result.stdout.startswith("50 laps added 150 to each element")
    assert result.perfd_lines == ["perfd: job round (see: perfq --job round)"]
    assert {trail: calls for trail, calls in tree(box).items() if trail.startswith("lap")} == RING
    assert box.report.matrix() == {(0, 1): (100, 80_000_000), (1, 0): (100, 80_000_000)}
    assert box.runs() == ["round.1"]


def test_mpi_linked_ahead_of_perfd_is_pointed_out(box):
    program = linked(box, TOP / "examples/ring.c", "-lmpi", mpi=OPENMPI)
    (line,) = box.run(*OPENMPI.launch(2, program), env={"PERFD_QUIET": 1}).perfd_lines
    assert "link -lperfd first, or run it under perfd-wrap" in line
    assert tree(box) == {"lap": 100, "lap;compute": 200, "lap;pass": 200}
    (warning,) = box.report.warnings()
    assert "2 of the processes had MPI calls that perfd could not see" in warning
    assert [row["mpi_s"] for row in box.report.rows("ranks")] == [None, None]
    assert "no MPI calls were seen" in box.perfq("series", "--metric", "mpi", status=1).stderr


def test_pkg_config_works_from_a_moved_installation(box):
    moved = box.copy_installation("moved")
    box.run(
        "sh", "-c", f"gcc -std=c89 -pedantic -Werror {PROGRAMS}/one_region.c -o app"
        " $(pkg-config --cflags --libs perfd)",
        env={"PKG_CONFIG_PATH": moved / "lib/pkgconfig"},
    )
    assert f"libperfd.so.0 => {moved}/" in box.run("ldd", "./app").stdout
    box.run("./app")
    assert tree(box) == {"only": 1}


CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.13)
project(app C Fortran)
find_package(perfd 0.1 REQUIRED COMPONENTS fortran)
add_executable(in_c one_region.c)
add_executable(in_fortran regions.f90)
target_link_libraries(in_c perfd::perfd)
target_link_libraries(in_fortran perfd::fortran)
install(TARGETS in_c in_fortran DESTINATION bin)
"""


def test_cmake_finds_a_moved_installation_and_installs_programs_that_run(box):
    moved = box.copy_installation("moved")
    (box.directory / "CMakeLists.txt").write_text(CMAKE_LISTS)
    for source in ("one_region.c", "regions.f90"):
        shutil.copy(PROGRAMS / source, box.directory)
    box.run("cmake", "-B", "b", "-DCMAKE_INSTALL_PREFIX=out", env={"CMAKE_PREFIX_PATH": moved})
    box.run("cmake", "--build", "b", "--target", "install")
    box.run("out/bin/in_c")
    assert tree(box) == {"only": 1}
    box.run("out/bin/in_fortran")
    assert tree(box)["outer"] == 1
