"""Real programs keep their results, and their matrix equals an independent count."""

import re

import pytest

from toolchain import OPENMPI, TOP

MONITORING = {
    "OMPI_MCA_pml": "ob1,monitoring",
    "OMPI_MCA_pml_monitoring_enable": 2,
    "OMPI_MCA_pml_monitoring_enable_output": 3,
    "OMPI_MCA_pml_monitoring_filename": "monitored",
    # The default all-to-all algorithms send messages that monitoring takes for the program's.
    "OMPI_MCA_coll_tuned_use_dynamic_rules": 1,
    "OMPI_MCA_coll_tuned_alltoall_algorithm": 2,
    "OMPI_MCA_coll_tuned_alltoallv_algorithm": 2,
}

# ADAPTOR's hydflo example: messages, then total, smallest and largest size. Its MiB are KiB here.
HYDFLO = {
    (0, 1): (839, 1916.688, 0.004, 11.25),
    (0, 2): (592, 1149.883, 0.004, 11.25),
    (1, 0): (589, 1915.688, 0.008, 11.25),
    (1, 3): (348, 1148.930, 0.008, 11.25),
    (2, 0): (909, 1119.680, 0.008, 11.25),
    (2, 3): (839, 1916.688, 0.004, 11.25),
    (3, 1): (909, 1119.680, 0.008, 11.25),
    (3, 2): (589, 1915.688, 0.008, 11.25),
}


def monitored_matrix(box):
    text = "".join(path.read_text() for path in box.directory.glob("monitored.*.prof"))
    cells = re.findall(r"^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", text, re.MULTILINE)
    return {(int(src), int(dst)): (int(count), int(size)) for src, dst, size, count in cells}


def test_lammps_matrix_equals_open_mpis_monitoring(box):
    def thermodynamics(result):
        return re.search(r"Step +Temp.*?(?=Loop time)", result.stdout, re.DOTALL).group()

    command = ["lmp", "-in", TOP / "examples/melt.in"]
    bare = box.run(*OPENMPI.launch(4, *command))
    wrapped = box.run(*OPENMPI.launch(4, "perfd-wrap", *command), env=MONITORING)
    assert thermodynamics(wrapped) == thermodynamics(bare)
    expected = monitored_matrix(box)
    assert sum(messages for messages, _ in expected.values()) == 3720
    assert box.report.matrix() == expected
    assert box.report.timing()["lmp"]["ranks"] == 4
    assert box.report.warnings() == []


def test_hpcc_passes_its_checks_and_its_matrix_equals_the_monitoring(box):
    # Two lines of title, then one setting a line: a problem of order 200 on a 2 by 2 grid.
    settings = "HPL.out 8 1 200 1 40 0 1 2 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 # 0 0 0 0"
    (box.directory / "hpccinf.txt").write_text("\n".join(["#", "#", *settings.split(), ""]))
    box.run(*OPENMPI.launch(4, "perfd-wrap", "hpcc"), env=MONITORING, timeout=300)
    output = (box.directory / "hpccoutf.txt").read_text()
    assert "Success=1" in output
    assert "FAILED" not in output
    expected = monitored_matrix(box)
    assert len(expected) >= 12
    assert box.report.side("send") == expected


def test_fortran_solver_mumps_finds_the_same_solution(box):
    with open("/usr/lib/mumps/input_simpletest_real") as problem:
        result = box.run(
            *OPENMPI.launch(3, "perfd-wrap", "/usr/lib/mumps/dsimpletest"), stdin=problem
        )
    solution = result.stdout.partition("Solution is")[2].split()[:5]
    assert [float(value) for value in solution] == pytest.approx([1, 2, 3, 4, 5])
    assert box.report.states() == ["exited"] * 3
    assert box.report.matrix() != {}


def test_replay_of_adaptors_example_gives_its_counts(box, mpi):
    expected = {
        pair: (messages, *(round(size * 1024) for size in sizes))
        for pair, (messages, *sizes) in HYDFLO.items()
    }
    arguments = [",".join(map(str, pair + values)) for pair, values in expected.items()]
    box.profile(mpi, 4, "replay.c", *arguments)
    columns = ("messages", "bytes", "min_bytes", "max_bytes")
    for side in ("send", "recv"):
        rows = box.report.rows("commmatrix", "--side", side)
        found = {(row["src"], row["dst"]): tuple(row[name] for name in columns) for row in rows}
        assert found == expected
        assert sum(row["messages"] for row in rows) == 5614
    assert re.search(r"\b5,?614\b", box.perfq("commmatrix").stdout)
