"""One-sided calls and MPI-IO have bytes, and stay out of the matrix of messages."""

import pytest

from toolchain import MPICH, OPENMPI


@pytest.mark.parametrize(
    "scenario, sizes, calls",
    [
        ("fenced", {"Put": 12, "Get": 20, "Accumulate": 28}, {"allocate": 2, "fence": 4}),
        (
            "locked",
            {"Rput": 12, "Rget": 20, "Raccumulate": 28, "Get_accumulate": 8},
            {"lock": 1, "flush": 1, "unlock": 1},
        ),
        ("atomic", {"Fetch_and_op": 8}, {"lock_all": 2, "flush_all": 1, "unlock_all": 2}),
        ("posted", {"Put": 12}, {"post": 1, "start": 1, "complete": 1, "wait": 1, "free": 2}),
    ],
)
def test_one_sided_bytes_belong_to_the_origin(box, mpi, scenario, sizes, calls):
    box.profile(mpi, 2, "one_sided.c", scenario)
    assert box.report.bytes_by_rank(2) == {f"MPI_{name}": [n, 0] for name, n in sizes.items()}
    assert box.report.calls().items() >= {(f"MPI_Win_{name}", n) for name, n in calls.items()}
    assert box.report.matrix() == {}
    (pair,) = box.report.rows("commmatrix", "--kind", "rma")
    assert (pair["src"], pair["dst"], pair["bytes"]) == (0, 1, sum(sizes.values()))


def test_one_sided_targets_are_world_ranks_in_each_window(box, mpi):
    box.profile(mpi, 3, "one_sided.c", "reordered")
    query = "SELECT side, operation, src, dst, messages, bytes FROM peers ORDER BY 2, 4"
    assert box.report.lines("sql", query) == [
        "rma,get,0,0,2,8",
        "rma,get,0,1,2,8",
        "rma,get,0,2,2,8",
        "rma,put,0,0,1,8",
        "rma,put,0,1,1,4",
        "rma,put,0,2,1,12",
    ]
    grid = box.report.lines("commmatrix", "--kind", "rma", "--grid")
    assert grid[0] == "0,16,12,20,48"
    refusal = box.perfq("commmatrix", "--kind", "rma", "--side", "recv", status=2).stderr
    assert "only the origin" in refusal


@pytest.mark.parametrize(
    "mpi, env",
    [
        pytest.param(OPENMPI, {"OMPI_MCA_io": "ompio"}, id="openmpi-ompio"),
        pytest.param(OPENMPI, {"OMPI_MCA_io": "^ompio"}, id="openmpi-romio"),
        pytest.param(MPICH, {}, id="mpich-romio"),
    ],
)
def test_file_calls_count_without_the_calls_inside_them(box, mpi, env):
    box.profile(mpi, 2, "file_io.c", "write_and_read", env=env)
    sizes = {
        "MPI_File_write": 80,
        "MPI_File_write_all": 160,
        "MPI_File_write_at_all": 240,
        "MPI_File_iwrite_at": 320,
        "MPI_File_read_at": 40,
        "MPI_File_iread_at": 48,
        "MPI_File_read_at_all": 800,
    }
    others = "Init_thread Comm_rank Comm_size File_open File_set_view File_sync File_close Finalize"
    names = [*sizes, *(f"MPI_{name}" for name in others.split())]
    assert box.report.bytes() == sizes
    assert box.report.calls() == {**dict.fromkeys(names, 2), "MPI_Wait": 4}
    assert box.report.matrix() == {}


def test_short_read_counts_what_was_read(box, mpi):
    (box.directory / "data").write_bytes(bytes(28))
    box.profile(mpi, 1, "file_io.c", "read_past_the_end")
    assert box.report.bytes() == {"MPI_File_read": 28}
