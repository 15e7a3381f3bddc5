"""C++, the three Fortran bindings and mpi4py, and the call sites of each language."""

import shutil
import sys

import pytest

from toolchain import OPENMPI, PROGRAMS, line_of


@pytest.fixture(params=["MPIF_H", "USE_MPI", "USE_MPI_F08"])
def fortran(request, box, mpi):
    """Profiles a scenario of bindings.F90 through one binding."""
    flags = [f"-D{request.param}", "-fallow-argument-mismatch", "-w"]
    return lambda scenario: box.profile(mpi, 2, "bindings.F90", scenario, flags=flags)


def sites(box, name):
    """{site: (calls, bytes)} of one MPI call."""
    rows = box.report.rows("mpi")
    return {row["site"]: (row["calls"], row["bytes"]) for row in rows if row["name"] == name}


def site(function, source, text):
    return f"{function} ({source}:{line_of(source, text)})"


def test_fortran_sends_count_once_at_the_users_line(box, fortran):
    fortran("ten_sends")
    assert box.report.calls() == {
        "MPI_Init": 2,
        "MPI_Comm_rank": 2,
        "MPI_Send": 10,
        "MPI_Irecv": 10,
        "MPI_Wait": 10,
        "MPI_Finalize": 2,
    }
    assert box.report.matrix() == {(0, 1): (10, 120)}
    for name, text in (("MPI_Send", "! ten times"), ("MPI_Wait", "! has no buffer")):
        (label,) = sites(box, name)
        assert label.endswith(site("ten_sends", "bindings.F90", text))


def test_fortran_special_values_keep_their_meaning(box, fortran):
    assert fortran("special_values").stdout == "3 3 3 1 1 1 2 2 2 42\n"
    assert box.report.bytes_by_rank(2) == {
        "MPI_Allreduce": [12, 12],
        "MPI_Allgather": [12, 12],
        "MPI_Send": [0, 8],
        "MPI_Recv": [4, 0],
        "MPI_Irecv": [4, 0],
    }
    assert box.report.matrix() == {(1, 0): (2, 8)}


def test_calls_of_the_fortran_binding_itself_do_not_count(box, fortran):
    fortran("helped_by_the_binding")
    names = ["Init", "Comm_rank", "Gatherv", "Alltoallw", "Bcast", "Finalize"]
    assert box.report.calls() == {f"MPI_{name}": 2 for name in names}
    assert box.report.bytes() == {"MPI_Gatherv": 8, "MPI_Alltoallw": 16, "MPI_Bcast": 32}


def test_c_sites_have_function_file_and_line(box, mpi):
    box.profile(mpi, 2, "sites.c")
    assert sites(box, "MPI_Send") == {
        site("send_often", "sites.c", "/* often */"): (3, 12),
        site("send_once", "sites.c", "/* once */"): (1, 0),
    }
    assert sites(box, "MPI_Recv") == {site("main", "sites.c", "MPI_Recv"): (4, 12)}


def test_site_without_debug_information_is_function_and_offset(box, mpi):
    box.profile(mpi, 2, "sites.c", flags=["-g0"])
    assert sorted(label.partition("+")[0] for label in sites(box, "MPI_Send")) == [
        "main",
        "send_often",
    ]


def test_sites_are_resolved_though_the_binary_is_deleted_early(box, mpi):
    program = shutil.copy(mpi.build("steps.c"), box.directory)
    job = box.start(*mpi.launch(1, "perfd-wrap", program, "pause", "go", "barriers", 3))
    job.wait_for("go")
    (box.directory / "steps").unlink()
    box.release("go")
    job.finish()
    assert sites(box, "MPI_Barrier") == {site("main", "steps.c", "MPI_Barrier("): (3, 0)}


def test_cxx_sites_are_demangled(box, mpi):
    box.profile(mpi, 2, "halo.cc")
    assert box.report.calls()["MPI_Finalize"] == 2
    assert box.report.matrix() == {(0, 1): (10, 640)}
    (label,) = sites(box, "MPI_Send")
    assert label.startswith("grid::Halo::exchange")
    assert label.endswith(f" (halo.cc:{line_of('halo.cc', 'MPI_Send')})")


def test_mpi4py_is_profiled_with_unchanged_results(box):
    result = box.run(*OPENMPI.launch(3, "perfd-wrap", sys.executable, PROGRAMS / "ring.py"))
    *values, pickled = result.stdout.splitlines()
    assert values == ["2.0 {'from': 2} 3.0"]
    assert box.report.calls()["MPI_Init_thread"] == 3
    each = (11, 10 * 32 + int(pickled))
    assert box.report.matrix() == {(0, 1): each, (1, 2): each, (2, 0): each}
