"""perfq fleet: sums over the runs of a store, or of all the stores that a user may read."""

import shutil
import time

import pytest

from fleet_history import HOUR, write_history, write_run
from site_service import KIM, LEE
from synthetic_store import Node
from toolchain import OPENMPI, TOP

COLUMNS = "jobs,node_hours,mpi_percent,load_balance,mpi_hours,imbalance_hours,runs,elapsed_avg_s"


@pytest.fixture
def history(box):
    write_history(box.store)
    box.env["TZ"] = "UTC"
    return box


def lines(box, *arguments, **options):
    return box.perfq("fleet", *arguments, "--format", "csv", **options).stdout.splitlines()


def picked(box, columns, *arguments, **options):
    return lines(box, "--columns", columns, *arguments, **options)[1:]


def test_programs_are_weighted_by_node_hours(history):
    assert lines(history) == [
        f"program,{COLUMNS}",
        "lmp,2,8,37.5,0.75,3,2,2,5400",
        "wrf,1,4,37.5,0.8333333333,1.5,0.5,2,3600",
        "python,1,0.5,,,,,1,1800",
    ]


def test_runs_without_mpi_do_not_water_down_a_users_share(history):
    assert lines(history, "--by", "user") == [
        f"user,{COLUMNS}",
        "kim,2,8,37.5,0.75,3,2,2,5400",
        "lee,2,4.5,37.5,0.8333333333,1.5,0.5,3,3000",
    ]


def test_node_that_is_slow_again_and_again_comes_first(history):
    columns = "node,jobs,node_hours,mpi_percent,compared_runs,slow_runs,compute_ratio,last_slow"
    assert picked(history, columns, "--by", "node") == [
        "n3,2,4,12.5,3,3,1.666666667,2023-12-05T22:13:20Z",
        "n1,4,5.5,50,4,0,1,",
        "n2,2,3,50,2,0,1,",
    ]


@pytest.mark.parametrize(
    "busy_hours, is_slow",
    [
        ({"n1": [0.5, 0.5], "n2": [0.9, 0.9]}, True),
        ({"n1": [0.5], "n2": [0.9], "n3": [0.5]}, True),
        ({"n1": [0.5, 0.5], "n2": [0.5, 0.9]}, False),  # one rank has more work
        ({"n1": [0.5], "n2": [0.9]}, False),  # which could be so here
        ({"n1": [0.1, 0.1], "n2": [0.9, 0.9]}, False),  # no node is nine times as slow
        ({"n1": [0.1, 0.1], "n2": [0.2, 0.2]}, False),  # it costs little
    ],
)
def test_node_is_slow_when_summary_says_so(box, busy_hours, is_slow):
    write_run(box.store, "1", 1, busy_hours)
    kinds = [each["kind"] for each in box.report.json("summary")["findings"] if not each["cause"]]
    slow = [row["node"] for row in box.report.rows("fleet", "--by", "node") if row["slow_runs"]]
    assert ("slow_node" in kinds, slow) == (is_slow, ["n2"] * is_slow)


def test_one_program_over_time(history):
    def course(period, *arguments, **options):
        return picked(history, f"{period},jobs,load_balance", "--by", period, *arguments, **options)

    assert course("week", "--program", "lmp") == ["2023-11-13,1,1", "2023-11-20,1,0.6666666667"]
    assert course("month") == ["2023-11-01,3,0.75", "2023-12-01,1,0.8333333333"]
    assert course("day", "--program", "wrf", env={"TZ": "JST-9"}) == [
        "2023-12-05,1,0.8333333333",
        "2023-12-06,1,0.8333333333",
    ]


def test_filters_and_order(history):
    assert picked(history, "program,runs", "--user", "l*", "--until", "2023-12-04") == [
        "wrf,1",
        "python,1",
    ]
    assert picked(history, "program,node_hours", "--since", "2023-11-21") == ["lmp,6", "wrf,4"]
    assert picked(history, "program", "--sort", "load_balance", "--limit", 1) == ["wrf"]
    assert "pass the filters" in history.perfq("fleet", "--program", "none").stderr


def test_table_has_the_total(history):
    table = history.perfq("fleet").stdout.splitlines()
    assert table[0] == f"12.500 node hours in {history.store}"
    assert table[3].split() == ["lmp", "2", "8.000", "37.5%", "75.0%", "3.000", "2.000"]


@pytest.mark.parametrize("hours, shown", [(1e-5, "<0.001"), (0.002, "0.002"), (12345, "12,345")])
def test_table_has_hours_without_an_exponent(box, hours, shown):
    write_run(box.store, "1", hours, {"n1": [hours / 2, hours / 2]})
    table = box.perfq("fleet").stdout.splitlines()
    assert (table[0].split()[0], table[3].split()[2]) == (shown, shown)


def test_what_is_left_out_is_named(history):
    with Node(history.store, "5", due=time.time() + HOUR) as node:
        node.rank(0, program="busy", state="running")
    (damaged,) = history.store.glob("4/*/*.db")
    damaged.write_bytes(b"damaged")
    result = history.perfq("fleet", "--format", "csv", "--columns", "program")
    assert result.stdout.split() == ["program", "lmp", "wrf"]
    assert "left out 1 run that is still running" in result.stderr
    assert f"warning: cannot read {damaged}" in result.stderr


def test_empty_store_and_wrong_usage(box):
    assert lines(box) == [f"program,{COLUMNS}"]
    assert "did you mean" in box.perfq("fleet", "--by", "nodes", status=2).stderr
    assert "--job" in box.perfq("fleet", "--job", "1", status=2).stderr


def test_index_serves_every_question_in_any_order(box):
    write_history(box.store)
    for copy in range(20):
        shutil.copytree(box.store / "2", box.store / f"copy{copy}")
    box.perfq("jobs")
    assert picked(box, "program,jobs,node_hours", "--program", "wrf") == ["wrf,1,4"]
    assert picked(box, "program,jobs,node_hours")[0] == "lmp,22,128"
    shutil.rmtree(box.store / "1")
    assert picked(box, "node,slow_runs,node_hours", "--by", "node")[::2] == ["n3,23,44", "n2,0,42"]


def test_real_run_has_the_figures_of_its_summary(box):
    box.run(*OPENMPI.launch(2, "perfd-wrap", "lmp", "-in", TOP / "examples/melt.in"))
    summary, (run,) = box.report.json("summary"), box.report.rows("jobs")
    (row,) = box.report.rows("fleet")
    assert (row["program"], row["jobs"]) == ("lmp", 1)
    assert row["node_hours"] == pytest.approx(run["elapsed_s"] / HOUR, abs=1e-9)
    assert row["load_balance"] == pytest.approx(summary["efficiency"]["load_balance"])
    split = summary["split"]
    assert row["mpi_percent"] == pytest.approx(100 * split["mpi_s"] / split["run_s"])


def test_users_see_what_the_permissions_allow(site):
    box = site.box
    for user in (KIM, LEE):
        box.run("perfd-wrap", "--job", "1", "true", **user.options())

    def seen_by(user, *groups):
        result = box.perfq("fleet", "--by", "user", "--format", "csv", "--columns", "user",
                           **user.options(*groups))
        return sorted(result.stdout.split()[1:]), result.stderr

    closed = "perfq: left out 1 store that you may not read\n"
    assert sorted(picked(box, "user,jobs", "--by", "user")) == ["bin,1", "daemon,1"]
    assert seen_by(KIM) == (["daemon"], closed)
    assert seen_by(LEE) == (["bin"], closed)
    box.run("chmod", "-R", "g+rX", site.stores / LEE.name)
    assert seen_by(KIM) == (["daemon"], closed)
    assert seen_by(KIM, LEE.options()["group"]) == (["bin", "daemon"], "")
