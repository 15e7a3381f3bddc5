"""From a running program to each report, with real PAPI whose presets count page faults."""

import pytest

from counting import FAULTS, needs_perf_events, software_papi
from probed import linked
from toolchain import OPENMPI

pytestmark = needs_perf_events

OWN_METRICS = """\
[group mine]
number = 100
metrics = KIB
[metric KIB]
formula = 4 * {perf::PAGE-FAULTS}
"""


def test_groups_and_metrics_reach_every_report(box):
    (box.directory / "counters.ini").write_text(OWN_METRICS)
    program = linked(box, "counted_solver.c", "-Wl,-z,now", mpi=OPENMPI)
    command = OPENMPI.launch(2, "perfd-wrap", "-c", "Mine,2,gptl_ci,FPI,L3MRT", program)
    box.run(*command, env=software_papi(box))

    rows = {(row["name"], row["event"]): row for row in box.report.rows("counters")}
    solve = {event: row["value"] for (name, event), row in rows.items() if name == "solve"}
    expected = {
        FAULTS: 3800, "KIB": 15200, "PAPI_FP_OPS": 30400, "CI": 0.5, "FPI": 0.2, "LSTPI": 0.4,
        "DCMRT": 0.05, "LSTPDCM": 16, "L2MRT": 0.2, "LSTPL2M": 8, "L3MRT": None,
    }
    assert {name: solve[name] for name in expected} == expected
    assert "PAPI_L3_TCM was not counted: PAPI does not have it" in rows["solve", "L3MRT"]["note"]
    assert (rows["idle", FAULTS]["value"], rows["idle", "CI"]["note"]) == (0, "division by zero")
    assert rows["(total)", FAULTS]["value"] > 3800
    seconds = 2 * box.report.timing()["solve"]["incl_avg_s"]
    assert solve["MFLOPS"] == pytest.approx(30400 / seconds / 1e6, rel=1e-4)

    threads = box.report.rows("counters", "--by", "thread")
    faults = [row["value"] for row in threads if (row["name"], row["event"]) == ("solve", FAULTS)]
    assert faults == [1100, 300, 2100, 300]
    ranks = box.report.rows("timing", "--by", "rank", "--metric", "PAPI_FP_OPS")
    assert [(row["excl_s"], row["incl_s"]) for row in ranks if row["name"] == "solve"] == [
        (8 * 1300, 8 * 1400), (8 * 2300, 8 * 2400)
    ]
    tree = {row["path"].partition(";")[2]: row for row in box.report.rows("calltree")}
    assert [tree[path][FAULTS] for path in ("solve", "solve;halo", "(thread);solve")] == [
        3200, 200, 600
    ]
    assert tree["solve;halo"]["CI"] == 0.5


def test_a_broken_site_file_harms_no_job(box):
    (box.directory / "counters.ini").write_text(OWN_METRICS + "formula = (\n")
    command = "perfd-wrap", "-c", "software,mine,100,GPTL_KIB", "sh", "-c", "exit 7"
    assert box.run(*command, status=7).stderr.count("counters.ini:6: the formula of KIB") == 1
    rows = {row["event"]: row["value"] for row in box.report.rows("counters")}
    assert rows[FAULTS] > 0 and rows["mine"] is None and "KIB" not in rows
    assert "counters.ini:6: the formula of KIB" in box.perfq("counters").stderr


def test_every_group_runs_with_what_there_is(box):
    env = software_papi(box)
    groups = [row for row in box.report_with(env=env).rows("events") if row["kind"] == "group"]
    assert len(groups) == 22
    for group in (group for group in groups if group["definition"]):
        box.run("perfd-wrap", "-q", "--job", group["name"], "-c", group["name"], "true", env=env)
        rows = box.report.rows("counters", "--job", group["name"])
        events = [row for row in rows if (row["name"], row["kind"]) == ("(total)", "event")]
        assert ",".join(row["event"] for row in events) == group["definition"]
        lacking = [row["event"] for row in events if row["value"] is None and row["note"]]
        assert group["note"] == (f"lacks {', '.join(lacking)}" if lacking else None)
