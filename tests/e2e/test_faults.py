"""A short run of the fault harness, and proof that its oracle sees what is wrong."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from faults import ledger, oracle
from faults.kinds import KINDS
from faults.plan import draw
from faults.trial import build_program
from harness import Result, Sandbox, needs_user_namespaces
from toolchain import MPICH


@pytest.mark.slow
@needs_user_namespaces
def test_each_kind_of_fault_harms_neither_the_job_nor_the_truth(box):
    command = [sys.executable, "-B", "-m", "faults", box.prefix, f"0-{len(KINDS) - 1}"]
    options = {"cwd": Path(__file__).parent, "env": {"TMPDIR": None}, "timeout": 600}
    summary = json.loads(box.run(*command, **options).stdout)
    assert summary["outcomes"]["violated"] == 0
    assert summary["struck"] == {kind.name: 1 for kind in KINDS}


def test_the_short_run_has_both_libraries_with_and_without_the_service():
    assert len({(plan.mpi, plan.with_service) for plan in map(draw, range(len(KINDS)))}) == 4


def test_a_seed_gives_the_same_plan_in_another_process(box):
    code = "from faults.plan import draw; print(*map(draw, range(100)))"
    printed = box.run(sys.executable, "-B", "-c", code, cwd=Path(__file__).parent).stdout
    assert printed == " ".join(str(draw(seed)) for seed in range(100)) + "\n"


@pytest.fixture(scope="module")
def clean(prefix, tmp_path_factory):
    """A run without a fault."""
    with Sandbox(prefix, tmp_path_factory.mktemp("clean")) as box:
        book = ledger.create(box.directory / "ledger")
        book.steps_allowed = ledger.STEPS + 1
        box.run(*MPICH.launch(2, "perfd-wrap", build_program(MPICH), "ledger", 0))
        matrix = box.perfq("commmatrix", "--format", "json").stdout
        (file,) = box.store.glob("*/*/*.db")
        return SimpleNamespace(pages=book.pages[:2], matrix=matrix, file=file.read_bytes())


STALE = "ranks 0-1 are lost; this is the last published state, from 3 s ago"
TORN = "1 row was being updated when the process died, and may be off by one call (rank 1)"


@pytest.mark.parametrize(
    "column, error, warning, passes",
    [
        ("messages", 0, "", True),
        ("messages", -1, "", False),
        ("messages", 1, "", False),
        ("bytes", -1, "", False),
        ("bytes", 1, "", False),
        ("messages", -1, STALE, True),
        ("messages", 1, STALE, False),
        ("messages", -1, "data from 1 of 2 ranks: rank 0 is missing", False),
        ("messages", -1, "rank 1 was killed", False),
        ("messages", 1, TORN, True),
        ("messages", 2, TORN, False),
    ],
)
def test_oracle_takes_a_wrong_figure_only_with_its_own_mark(clean, column, error, warning, passes):
    report = json.loads(clean.matrix)
    (row,) = [row for row in report["rows"] if (row["src"], row["dst"]) == (1, 0)]
    assert (row["messages"], row["bytes"]) == (8, 64)
    row[column] += error
    report["run"]["warnings"].append(warning)
    if passes:
        assert oracle.check_report(report, "send", clean.pages) == ({0, 1} if error < 0 else set())
    else:
        with pytest.raises(oracle.Violation, match="rank 1 has send 0"):
            oracle.check_report(report, "send", clean.pages)


def test_oracle_finds_a_row_that_is_left_out(clean):
    report = json.loads(clean.matrix)
    report["rows"].pop()
    with pytest.raises(oracle.Violation, match=r"= \(0, 0\)"):
        oracle.check_report(report, "send", clean.pages)


@pytest.mark.parametrize("part", [0, 0.5])
@pytest.mark.parametrize("padding", [b"", b"\0"], ids=["cut", "zeroed"])
def test_oracle_finds_a_damaged_file(clean, box, part, padding):
    file = box.store / "job/run/node.db"
    file.parent.mkdir(parents=True)
    file.write_bytes(clean.file)
    oracle.check_files(box)
    kept = int(part * len(clean.file))
    file.write_bytes(clean.file[:kept] + padding * (len(clean.file) - kept))
    with pytest.raises(oracle.Violation, match="node.db fails integrity_check"):
        oracle.check_files(box)


@pytest.mark.parametrize(
    "result",
    [Result(1, "ledger: 1\n", ""), Result(0, "ledger: 2\n", ""), Result(0, "ledger: 1\n", "oh\n")],
    ids=["status", "stdout", "stderr"],
)
def test_oracle_finds_a_program_that_ended_otherwise(result):
    plain = Result(0, "ledger: 1\n", "")
    oracle.check_program(None, Result(0, "ledger: 1\n", "perfd: a line of ours\n"), plain)
    with pytest.raises(oracle.Violation):
        oracle.check_program(None, result, plain)
