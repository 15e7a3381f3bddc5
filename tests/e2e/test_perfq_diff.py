"""perfq diff, on stores with chosen values and on real runs."""

import pytest

from synthetic_store import START, Node
from toolchain import OPENMPI


@pytest.fixture
def runs(box):
    """Job a: 2 ranks for 10 s. Job b, the later one: 4 ranks of a renamed program for 12 s."""
    with Node(box.store, job="a", world_size=2) as node:
        for number in range(2):
            rank = node.rank(number, 10)
            rank.call("MPI_Send", 1, calls=100)
            rank.call("solve", 4)
        rank.call("MPI_Bcast", 0.5)
    with Node(box.store, job="b", world_size=4) as node:
        for number in range(4):
            rank = node.rank(number, 12, program="app2", start=START + 50)
            rank.call("MPI_Send", 5, calls=100)
            rank.call("solve", 2)
            rank.call("new's", 0.125)
    return box


def test_changes_come_largest_first_for_the_average_rank(runs):
    assert runs.report.lines("diff", "a", "b") == [
        "MPI_Send,1,5,4,400,200,400,mpi",
        "solve,4,2,-2,-50,2,4,user",
        "MPI_Bcast,0.25,0,-0.25,-100,1,0,mpi",
        "app2,4.75,4.875,0.125,2.631578947,2,4,program",
        "new's,0,0.125,0.125,,0,4,user",
    ]
    assert runs.report.lines("diff", "a") == runs.report.lines("diff", "a.1", "b")
    answer = runs.report.json("diff", "a", "b")
    assert (answer["a"]["job"], answer["run"]["job"]) == ("a", "b")
    assert answer["elapsed"] == pytest.approx({"a_s": 10, "b_s": 12, "delta_percent": 20})


def test_table_says_how_the_wall_time_and_the_scaling_changed(runs):
    text = runs.perfq("diff", "a", "b").stdout
    assert "B took 2.000 s more than A (+20.0%)." in text
    assert "With 2 times the ranks it is 0.833 times as fast: 42% of ideal" in text


def test_what_one_run_did_not_measure_is_missing_and_not_zero(runs):
    with Node(runs.store, job="plain") as node:
        node.rank(0, 10)
    rows = {row["name"]: row for row in runs.report.rows("diff", "plain", "a")}
    assert (rows["solve"]["a_s"], rows["solve"]["delta_s"], rows["MPI_Send"]["a_s"]) == (
        None, None, 0
    )


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["a", "b", "--fail-above", "19.9%"], 3, "20.0% longer than A, which is above 19.9%"),
        (["a", "b", "--fail-above", "20.1"], 0, ""),
        (["b", "a", "--fail-above", "0%"], 0, ""),
        (["a", "dead", "--fail-above", "5%"], 3, "B did not end by itself"),
        (["dead", "a"], 0, "warning: in A, rank 0 was killed"),
        (["a", "b", "--fail-above", "lots"], 2, "takes a percentage"),
        (["nobody", "b"], 1, "no job nobody"),
        (["a", "nobody"], 1, "no job nobody"),
        (["a", "b", "c"], 2, "diff takes A [B]"),
        ([], 2, "diff needs A [B]"),
    ],
)
def test_exit_status(runs, arguments, status, message):
    with Node(runs.store, job="dead") as node:
        node.rank(0, 1, state="killed")
    assert message in runs.perfq("diff", *arguments, status=status).stderr


def test_real_runs_of_different_sizes(box):
    box.profile(OPENMPI, 1, "steps.c", "barriers", 7, env={"PERFD_JOB": "small"})
    box.profile(OPENMPI, 2, "steps.c", "barriers", 5, "ring", 3, env={"PERFD_JOB": "large"})
    rows = box.report.rows("diff", "small", "large")
    calls = {row["name"]: (row["a_calls"], row["b_calls"]) for row in rows}
    assert (calls["MPI_Barrier"], calls["MPI_Sendrecv"]) == ((7, 10), (0, 6))
