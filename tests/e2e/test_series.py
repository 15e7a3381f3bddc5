"""Time series, of real programs and as perfq draws them."""

import os
from collections import defaultdict

import pytest

import processes
from processes import wait_until
from synthetic_store import Node
from toolchain import OPENMPI, build

QUICK = {"PERFD_INTERVAL": "0.05"}


def sums(box, column="value"):
    """{(rank, metric): the sum over its points}"""
    found = defaultdict(int)
    for row in box.report.rows("series"):
        found[row["rank"], row["metric"]] += row[column]
    return found


def wait_for_points(box, metric, count):
    sql = f"SELECT count(*) AS n FROM series WHERE rank = 0 AND metric = '{metric}'"
    return wait_until(
        lambda: (n := box.report.rows("sql", sql)[0]["n"]) >= count and n, f"{count} points"
    )


def test_series_add_up_to_the_totals_across_a_killed_collector_and_a_killed_job(box):
    steps = ["ring", 30, "pause", "first", "ring", 12, "hang", 0]
    job = box.start_profile(OPENMPI, 2, "steps.c", *steps, env=QUICK)
    job.wait_for("first", 2)
    box.wait_for_calls("MPI_Sendrecv", 60)
    seen = wait_for_points(box, "messages", 1)
    seen = wait_for_points(box, "messages", seen + 3)
    processes.kill(box.collector())
    box.release("first")
    pids = job.wait_for("hanging", 2)
    box.wait_for_calls("MPI_Recv", 2)
    wait_until(lambda: {0, 1} <= {rank for rank, name in sums(box) if name == "MPI_Recv"}, "Recv")
    os.kill(int(pids[0]), 9)
    job.finish(None)

    values, durations = sums(box), sums(box, "duration_s")
    waits = {row["rank"]: row["excl_s"] for row in box.report.rows("timing", "--by", "rank")
             if row["name"] == "MPI_Recv"}
    for rank in box.report.rows("ranks"):
        number = rank["rank"]
        assert (values[number, "messages"], values[number, "bytes"]) == (42, 4200)
        assert values[number, "mpi_s"] == pytest.approx(rank["mpi_s"], abs=0.03)
        assert values[number, "MPI_Recv"] == pytest.approx(waits[number], abs=0.03)
        assert durations[number, "messages"] == pytest.approx(rank["elapsed_s"], abs=1e-3)
    points = box.report.rows("series", "--metric", "messages", "--rank", 0)
    assert sum(point["value"] for point in points[:seen]) == 30


def test_program_without_a_thread_of_ours_has_series_and_a_brief_peak_shows(box):
    pages = (64 << 20) // os.sysconf("SC_PAGE_SIZE")
    steps = ["pause", "first", "touch", pages, "pause", "second"]
    job = box.start("perfd-wrap", "env", build("phases.c"), *steps, env=QUICK)
    (pid,) = job.wait_for("first")
    before = wait_for_points(box, "rss_bytes", 2)
    box.release("first")
    job.wait_for("second")
    wait_for_points(box, "rss_bytes", wait_for_points(box, "rss_bytes", 1) + 2)
    assert os.listdir(f"/proc/{pid}/task") == [pid]
    box.release("second")
    job.finish()

    levels = [row["value"] for row in box.report.rows("series", "--metric", "memory")]
    assert max(levels[:before] + levels[-1:]) < 16 << 20
    assert max(levels) == pytest.approx(66 << 20, abs=4 << 20)
    (rank,) = box.report.rows("ranks")
    assert 0 < sums(box)[0, "cpu_s"] < rank["elapsed_s"] + 1
    assert (0, "mpi_s") not in sums(box)


@pytest.fixture
def ramp(box):
    """For 8 s, rank 0 is in MPI for i/8 of second i, and rank 1 always. Only rank 1 solves."""
    with Node(box.store, world_size=2) as node:
        first, second = node.rank(0, 8), node.rank(1, 8)
        first.series("mpi_s", "s", [125000 * i for i in range(1, 9)])
        second.series("mpi_s", "s", [1000000] * 8)
        first.series("rss_bytes", "bytes", [1 << 20] * 4 + [4 << 20] * 4, is_level=1)
        second.series("so,lve\x1b[31m'", "s", [0] * 6 + [500000] * 2, kind="region")
        first.call("light", 0.001)
    return box


def test_window_and_metric_choose_the_points(ramp):
    lines = ramp.report.lines("series", "--metric", "MPI", "--rank", 0, "--from", 2, "--to", "4s")
    assert lines == ["3,0,mpi_s,0.375,1,0.375,process,s", "4,0,mpi_s,0.5,1,0.5,process,s"]
    assert len(ramp.report.rows("series", "--metric", "mpi_s, rss")) == 24
    assert len(ramp.report.rows("series", "--metric", "so,lve\x1b[31m'")) == 8
    assert "The series end at 8.000 s" in ramp.perfq("series", "--from", "1min").stdout


def test_overview_draws_the_mean_and_the_spread(ramp):
    lines = ramp.perfq("series", env={"COLUMNS": 54}).stdout.splitlines()
    assert lines[3:10] == [
        "Metric        0 s          8 s        Mean        Peak",
        "mpi_s         ▅▅▅▅▆▆▆▆▇▇▇▇████       78.1%      100.0%",
        "  spread      ▇▇▆▆▅▅▄▄▃▃▂▂▁▁··",
        "rss_bytes     ▂▂▂▂▂▂▂▂████████    2.50 MiB       4 MiB",
        "  on 1 of 2 ranks",
        "so,lve?[31m'  ············████       12.5%       50.0%",
        "  on 1 of 2 ranks",
    ]


def test_chart_draws_the_lowest_the_mean_and_the_highest_rank(ramp):
    lines = ramp.perfq("series", "--metric", "mpi_s", env={"COLUMNS": 29}).stdout.splitlines()
    chart = [line[13:] for line in lines if "│" in line or "┤" in line]
    assert [chart[0], chart[3], chart[7]] == ["░░░░░░░░░░░░▓▓██", "▓▓▓▓▓▓▓▓████████", "█" * 16]
    assert "Mean 78.1%, from 56.2% on rank 0 to 100.0% on rank 1." in " ".join(lines)


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["--metric", "mpi_z"], 2, "did you mean 'mpi_s'?"),
        (["--metric", "light"], 1, "only the heaviest regions have one"),
        (["--metric", "heap"], 1, "perfd-wrap -g heap"),
        (["--from", "soon"], 2, "--from takes a time since the start"),
        (["--from", "5", "--to", "3"], 2, "--to must be later than --from"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_the_reason(ramp, arguments, status, message):
    assert message in ramp.perfq("series", *arguments, status=status).stderr
