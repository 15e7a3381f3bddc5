"""The load generator: its jobs have the values that its model gives."""

import pytest
from pytest import approx

from load import CALLS, EVENTS, PROGRAM, LoadJob, perfd_load, play
from processes import wait_until

JOB = LoadJob(nodes=3, ranks_per_node=10, paths=30, peers=5, seconds=100)


def assert_timing(box, job):
    rows, expected = box.report.timing(), job.timing()
    assert rows.keys() == expected.keys()
    for name, row in expected.items():
        assert (rows[name]["calls"], rows[name]["bytes"]) == (row["calls"], row["bytes"])
        assert {column: rows[name][column] for column in row} == approx(row, rel=1e-8, abs=1e-6)


def assert_matrix(box, job):
    expected = {(r["src"], r["dst"]): (r["messages"], r["bytes"]) for r in job.commmatrix()}
    assert len(expected) == job.ranks * job.peers
    assert box.report.matrix() == expected


def test_reports_have_the_values_of_the_model(box):
    play(box, JOB)
    assert box.report.warnings() == []
    assert_timing(box, JOB)
    assert_matrix(box, JOB)
    assert [(r["rank"], r["node"], r["state"], r["elapsed_s"], r["mpi_s"])
            for r in box.report.rows("ranks")] == [
        (rank, JOB.node_of(rank), "exited", approx(100), approx(JOB.mpi_s(rank)))
        for rank in range(30)
    ]
    assert {row["path"] for row in box.report.rows("calltree")} == {
        JOB.call_path(name) for name in JOB.timing()
    }
    counts = {(row["name"], row["event"]): row["value"] for row in box.report.rows("counters")}
    for event in EVENTS:
        assert counts["(total)", event] == JOB.count(PROGRAM, event)
        for name in (*CALLS, "region_1", "region_23"):
            assert counts[name, event] == JOB.count(name, event)
    sizes = box.report.rows(
        "sql", "SELECT name, min_bytes, sum(messages) AS messages FROM sizes GROUP BY 1, 2")
    assert {(row["name"], row["min_bytes"]): row["messages"] for row in sizes} == {
        (name, least): count for name in CALLS for least, count in JOB.sizes(name).items()
    }
    assert not list(box.runtime.rglob("load-*"))


def test_the_model_follows_its_documented_formulas():
    assert (JOB.slow_node, JOB.outlier) == ("n0001", 10)
    assert [JOB.work(rank) for rank in (0, 9, 10, 11)] == [100, 104, 160, 121]
    assert JOB.paths_of(0)["region_1"].excl_ns == 100 * 2_500_001 * 100
    assert JOB.call_path("region_21") == "load;region_1;region_5;region_21"
    assert [row["dst"] for row in JOB.sent_by(29)] == [0, 3, 8, 15, 24]
    assert JOB.sent_by(3)[0] == {"src": 3, "dst": 4, "messages": 10_000, "bytes": 175_000,
                                 "min_bytes": 16, "max_bytes": 19}
    assert sum(size for _, size in JOB.node_matrix().values()) == JOB.total_bytes("MPI_Isend")


@pytest.mark.parametrize("job", [
    LoadJob(1, 1, 1, 0, 1),
    LoadJob(2, 2, 4, 3, 2),
    LoadJob(1, 300, 8, 299, 3),
    LoadJob(2, 1, 3000, 1, 86400),
], ids=["least", "few paths", "all to all", "many paths for a day"])
def test_odd_shapes(box, job):
    play(box, job)
    assert_timing(box, job)
    assert_matrix(box, job)


def test_real_time_gives_the_same_values(box):
    job = LoadJob(2, 3, 12, 2, 2)
    play(box, job, "--real-time")
    assert_timing(box, job)
    assert_matrix(box, job)


def test_collectors_leave_when_the_generator_is_killed(box):
    job = LoadJob(2, 2, 12, 2, 1000)
    command = box.start(perfd_load(box), "--job", "load", *job.arguments(), "--real-time")
    wait_until(lambda: len(list(box.store.rglob("*.db"))) == 2, "both nodes' files")
    command.process.kill()
    wait_until(lambda: not list(box.runtime.rglob("*.sock")), "the collectors' end")
    assert box.report.states() == ["killed"] * 4


def test_nodes_that_are_not_played_are_missing(box):
    play(box, JOB, "--only", "2")
    assert any("20 of 30 ranks" in warning for warning in box.report.warnings())


def test_a_job_that_is_played_twice_has_two_runs(box):
    for _ in range(2):
        play(box, LoadJob(1, 2, 8, 1), name="it's 7")
    assert sorted(box.runs()) == ["it's 7.1", "it's 7.2"]


@pytest.mark.parametrize("options, cause", [
    (["--nodes", "0"], "--nodes takes a whole number from 1 to 1000000, not '0'"),
    (["--paths", "1e3"], "--paths takes a whole number from 1 to 50000, not '1e3'"),
    (["--seconds", "-1"], "--seconds takes a whole number from 1"),
    (["--peers", "30"], "--peers 30 needs at least 31 ranks, and the job has 30"),
    (["--nodes", "1000000", "--ranks-per-node", "17"], "17000000 ranks are more than the limit"),
    (["--only", "4"], "--only 4 is more than the job's 3 nodes"),
    (["--nodes", "65", "--real-time"], "--real-time plays at most 64 nodes"),
    (["--real-time", "--batches", "2"], "takes no --batches"),
    (["--job", ""], "--job takes an id of 1 to 64 bytes"),
    (["--store", ""], "--store needs a directory"),
    (["--preers", "2"], "did you mean --peers?"),
    (["--paths"], "--paths needs a value"),
    (["extra"], "'extra' is not an option"),
])
def test_bad_arguments_are_refused(box, options, cause):
    assert cause in play(box, JOB, *options, status=2).stderr
    assert not box.store.exists()


def test_a_missing_option_is_named(box):
    assert "--job is missing" in box.run(perfd_load(box), status=2).stderr
    assert "--nodes is missing" in box.run(perfd_load(box), "--job", "1", status=2).stderr


def test_a_store_that_cannot_be_written_is_an_error(box):
    box.store.touch()
    assert f"cannot write to the store {box.store}" in play(box, JOB, status=1).stderr
    box.store.unlink()
    box.store.mkdir()
    (box.store / "load").touch()
    assert "Not a directory" in play(box, JOB, status=1).stderr
