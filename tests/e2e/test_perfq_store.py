"""Which run perfq shows, and what it says about data that falls short."""

import os
import re
import time

import pytest

from synthetic_store import START, Node, write_ring, write_serial_run


def shown(box, *arguments, **options):
    run = box.report_with(**options).json("timing", *arguments)["run"]
    return run["job"], run["run"], run["program"]


def write_three_runs(store):
    write_serial_run(store, run="c", program="first", start=START, elapsed_s=1)
    write_serial_run(store, run="b", program="longest", start=START + 10, elapsed_s=5)
    write_serial_run(store, run="a", program="last", start=START + 20, elapsed_s=2)


def test_latest_job_is_the_one_that_started_last(box):
    write_serial_run(box.store, "new", start=START + 60)
    write_serial_run(box.store, "old")
    os.utime(box.store / "new", (START + 61, START + 61))
    assert shown(box)[0] == "new"
    assert shown(box, env={"PERFD_JOB": "old"})[0] == "old"
    assert shown(box, "--job", "new", env={"PERFD_JOB": "old"})[0] == "new"


def test_older_jobs_are_not_opened(box):
    write_serial_run(box.store, "new")
    write_serial_run(box.store, "old").write_bytes(b"")
    os.utime(box.store / "old", (START - 60, START - 60))
    assert box.perfq("timing").stderr == ""


def test_longest_run_from_outside_and_latest_from_inside(box):
    write_three_runs(box.store)
    assert shown(box) == ("1234", 2, "longest")
    assert shown(box, env={"PERFD_JOB": "1234"}) == ("1234", 3, "last")
    assert shown(box, "--job", "1234.1") == ("1234", 1, "first")
    assert "1234.1 (first), 1234.3 (last)" in box.perfq("timing").stderr
    assert box.perfq("timing", "--job", "1234.1").stderr == ""


def test_jobs_lists_runs_newest_first(box):
    write_three_runs(box.store)
    assert box.perfq("jobs", "--format", "csv").stdout.splitlines()[1:] == [
        "1234,3,last,kim,2023-11-14T22:13:40Z,2,1,1,exited",
        "1234,2,longest,kim,2023-11-14T22:13:30Z,5,1,1,exited",
        "1234,1,first,kim,2023-11-14T22:13:20Z,1,1,1,exited",
    ]
    assert [row["run"] for row in box.report.rows("jobs", "--job", "1234.2")] == [2]


@pytest.mark.parametrize(
    "filters, jobs",
    [
        (["--user", "lee"], "recent"),
        (["--program", "./bin/lmp"], "night"),
        (["--program", "lmp*"], "morning night"),
        (["--program", "lmp*", "--user", "lee"], ""),
        (["--since", "3d"], "recent"),
        (["--since", "47h"], ""),
        (["--until", "1w"], "morning night"),
        (["--until", "today", "--since", "2023-11-15"], "recent morning"),
        (["--until", "2023-11-14"], "night"),
        (["--until", "2023-11-14 23:13"], "night"),
        (["--until", "2023-11-14T23:13:19"], ""),
        (["--since", "2023-11-14T22:13:20Z", "--until", "2023-11-14T23:13:20+01:00"], "night"),
    ],
)
def test_jobs_filters(box, filters, jobs):
    write_serial_run(box.store, "night", program="lmp", start=START)
    write_serial_run(box.store, "morning", program="lmp_mpi", start=START + 3600)
    with Node(box.store, "recent", user="lee") as node:
        node.rank(0, start=time.time() - 2 * 86400)
    rows = box.report_with(env={"TZ": "CET-1"}).rows("jobs", *filters)
    assert [row["job"] for row in rows] == jobs.split()


def test_launcher_is_not_a_run(box):
    write_serial_run(box.store, run="shell", program="bash", elapsed_s=99)
    write_serial_run(box.store, run="app", start=START + 1, launchers=["shell"])
    assert shown(box) == ("1234", 1, "app")
    assert len(box.report.rows("jobs")) == 1


def test_job_id_is_any_text(box):
    for job in ("7", "7.1", "a/b c'%"):
        write_serial_run(box.store, job)
    assert shown(box, "--job", "7.1")[0] == "7.1"
    assert shown(box, "--job", "7.1.1")[0] == "7.1"
    assert shown(box, "--job", "a/b c'%")[0] == "a/b c'%"


def test_missing_job_names_the_latest(box):
    assert "no jobs in" in box.perfq(status=1).stderr
    assert box.report.rows("jobs") == []
    write_ring(box.store)
    assert box.perfq("--job", "1243", status=1).stderr == (
        f"perfq: no job 1243 in {box.store}; the latest is 1234 (see: perfq jobs)\n"
    )
    assert "has no run 2" in box.perfq("--job", "1234.2", status=1).stderr


def test_reading_leaves_the_store_as_it_was(box):
    write_ring(box.store)

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in box.store.rglob("*")}

    before = snapshot()
    box.perfq("commmatrix")
    assert snapshot() == before


def test_missing_ranks_are_counted_and_named(box):
    write_ring(box.store)[1].unlink()
    warning = "data from 2 of 4 ranks: ranks 2-3 are missing"
    assert box.perfq("timing").stderr == f"perfq: warning: {warning}\n"
    summary = box.report.json()
    assert (summary["run"]["ranks_expected"], summary["run"]["ranks_reported"]) == (4, 2)
    assert summary["run"]["warnings"] == [warning]
    assert [(finding["kind"], finding["text"]) for finding in summary["findings"]] == [
        ("incomplete", f"The data is incomplete: {warning}.")
    ]


def test_rank_reported_twice(box):
    write_ring(box.store)
    with Node(box.store, name="n3", world_size=4) as node:
        node.rank(2)
    (warning,) = box.report.warnings()
    assert warning.startswith("rank 2 was reported twice")


def test_killed_ranks_and_losses(box):
    with Node(box.store, world_size=4) as node:
        node.rank(0, state="killed", in_call="MPI_Recv", peer=3, site="main (a.c:7)")
        node.rank(1, state="killed", in_call="MPI_Barrier").loss("full", 5, "calls were folded")
        node.rank(2, state="killed", in_call="MPI_Barrier")
        node.rank(3).loss("full", 7, "calls were folded")
    assert box.report.warnings() == [
        "rank 0 was killed in MPI_Recv with peer 3 at main (a.c:7)",
        "ranks 1-2 were killed in MPI_Barrier",
        "12 calls were folded (ranks 1,3)",
    ]
    assert box.report.rows("jobs")[0]["state"] == "killed"


@pytest.mark.parametrize("overdue_s, state", [(10, "running"), (35, "lost")])
def test_overdue_node_is_lost(box, overdue_s, state):
    now = time.time()
    with Node(box.store, world_size=2, updated=now - 1230, due=now - overdue_s) as node:
        node.rank(0)
        node.rank(1, state="running")
    assert box.report.states() == ["exited", state]
    assert box.report.rows("jobs")[0]["state"] == state
    (warning,) = box.report.warnings()
    assert re.fullmatch(f"rank 1 is (still )?{state}; .* 20 minutes ago", warning)
    assert ("last published state" in warning) == (state == "lost")


def write_state(store, calls, **facts):
    with Node(store, **facts) as node:
        node.rank(0).call("MPI_Send", 1, calls=calls)
    return node.path


def test_newer_digest_gives_totals_and_the_whole_file_gives_detail(box):
    write_state(box.store, 20, digest=True, updated=START + 12)
    assert "only totals from n1" in box.perfq("mpi").stderr

    write_state(box.store, 10, updated=START)
    assert box.report.calls() == {"MPI_Send": 20}
    detail = box.report.json("mpi")
    assert detail["rows"][0]["calls"] == 10
    assert detail["run"]["warnings"] == ["the detail from n1 is up to 12.0 s older than the totals"]

    write_state(box.store, 30, updated=START + 13)
    assert box.report.calls() == {"MPI_Send": 30}
    assert box.perfq("mpi").stderr == ""


@pytest.mark.parametrize("report", [
    "commmatrix", "commmatrix --pairs", "commmatrix --by node", "commmatrix --kind rma", "locks",
    "omp", "heap", "io", "callers MPI_Send", "timing --metric PAPI_TOT_CYC"])
def test_digests_alone_do_not_say_that_there_is_nothing(box, report):
    write_state(box.store, 20, digest=True)
    done = box.perfq(*report.split(), status=None)
    said = done.stdout + done.stderr
    assert "is not in the totals" in said
    assert not re.search(r"were seen|were traced|not recorded|was recorded|no routine|has no", said)


def test_grid_of_digests_alone_has_no_totals(box):
    write_state(box.store, 20, digest=True)
    for side in ("send", "recv"):
        grid = box.perfq("commmatrix", "--grid", "--side", side, "--format", "csv").stdout
        assert grid.split() == ["src,0,total", "0,,", "total,,"]


def test_damaged_digest_leaves_the_whole_file(box):
    write_state(box.store, 10)
    digest = write_state(box.store, 20, digest=True)
    digest.write_bytes(b"")
    assert box.report.calls() == {"MPI_Send": 10}
    assert str(digest) in box.perfq("timing").stderr


def test_unfinished_copies_are_ignored(box):
    first, _ = write_ring(box.store)
    (first.parent / f".{first.name}").write_bytes(b"")
    (box.store / "notes.txt").write_text("mine")
    assert box.perfq("timing").stderr == box.perfq("jobs").stderr == ""
