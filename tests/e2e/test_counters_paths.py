"""Counts go to the right region, function and MPI call. Each fresh page is one page fault."""

import resource
import signal

import pytest

from counting import (CLOCK, FAULTS, needs_perf_events, path_counts, played_pmu, software_papi,
                      thread_counts, totals)
from probed import HOOKS, by_trail, linked
from processes import wait_until
from toolchain import build

pytestmark = needs_perf_events

BOUND = "-Wl,-z,now"


@pytest.fixture
def program(box):
    return linked(box, "counted_regions.c", HOOKS, BOUND)


SHAPES = {
    "pages": (10000, 10000),
    "sibling": (0, 0),
    "outer": (1000, 300),
    "outer;inner": (700, 700),
    "ping": (340, 40),
    "ping;pong": (330, 300),
    "descend": (35, 35),
    "jump": (90, 0),
    "jump;jumped_over": (50, 20),
    "jump;jumped_over;jumper": (30, 30),
    "jump;after_jump": (40, 40),
    "begins_region": (3, 1),
    "begins_region;outlives": (2, 2),
    "outlives": (4, 4),
    "work": (1100, 1100),
}


@pytest.mark.parametrize("event, factor", [(FAULTS, 1), ("PAPI_FP_OPS", 8), ("PAPI_TOT_INS", 1)],
                         ids=["kernel", "preset", "hardware"])
def test_each_path_gets_its_own_pages(box, program, event, factor):
    env = played_pmu() if event == "PAPI_TOT_INS" else software_papi(box)
    box.run("perfd-wrap", "-c", f"{CLOCK},{event},{FAULTS}", program, "shapes", env=env)
    counts = path_counts(box, event)
    unended, _ = counts.pop("unended")
    assert counts == {trail: (factor * a, factor * b) for trail, (a, b) in SHAPES.items()}
    assert all(isinstance(incl, int) for incl, _ in counts.values())
    assert 50 <= unended / factor < 100
    assert path_counts(box, FAULTS)["pages"] == (10000, 10000)

    threads, total = thread_counts(box, event), totals(box)[event]
    assert (total["estimated"], total["note"]) == (0, None) and len(threads) == 2
    assert 17622 * factor <= sum(threads) <= total["value"] < 18500 * factor
    clock = path_counts(box, CLOCK)
    assert clock["pages"][0] > 1_000_000 and clock["sibling"][0] > 0


def test_program_counts_one_loop_nest(box, program):
    result = box.run(program, "asks", env=software_papi(box))
    assert result.perfd_lines[1:] == [
        "perfd: PAPI_L3_TCM is not available: PAPI does not have it on this CPU; "
        "running without it (see: perfq events)"
    ]
    assert list(totals(box)) == [FAULTS, "PAPI_FP_OPS", "PAPI_TOT_INS", "PAPI_L3_TCM"]
    faults, flops = path_counts(box, FAULTS), path_counts(box, "PAPI_FP_OPS")
    assert faults["around;nest"] == (500, 500) and flops["around;nest"] == (2400, 2400)
    assert 500 <= faults["around"][0] < 550 and faults["work"] == (70, 70)
    assert "before" not in faults


def test_throttled_function_is_estimated_and_its_caller_stays_whole(box, program):
    box.run("perfd-wrap", "-c", FAULTS, program, "throttled")
    assert by_trail(box)["calls_tiny;tiny"]["calls"] == 1_250_000
    counts = path_counts(box, FAULTS)
    (incl, excl), (tiny, _) = counts["calls_tiny"], counts["calls_tiny;tiny"]
    assert 1000 <= incl < 1010 and tiny < 10 and incl == excl + tiny
    was_throttled = by_trail(box)["calls_tiny;tiny"]["untimed"] > 0
    assert isinstance(tiny, float) == was_throttled


def test_probes_in_signal_handlers_lose_nothing(box, program):
    box.run("perfd-wrap", "-c", FAULTS, program, "interrupted")
    calls = by_trail(box)["loop;busy"]["calls"]
    assert calls <= path_counts(box, FAULTS)["loop;busy"][0] <= calls + 10
    assert len(thread_counts(box, FAULTS)) == 1


def test_forked_child_counts_for_itself(box, program):
    box.run(program, "forks", env={"PERFD_COUNTERS": FAULTS})
    parent, child = box.runs()
    assert path_counts(box, FAULTS, "--job", parent) == {"parent": (100, 100)}
    assert path_counts(box, FAULTS, "--job", child)["child's"] == (3000, 3000)
    assert 5100 <= totals(box, "--job", parent)[FAULTS]["value"] < 6000
    assert 3000 <= totals(box, "--job", child)[FAULTS]["value"] < 4000


def test_open_regions_have_their_counts_live_and_after_kill(box, program):
    command = box.start("perfd-wrap", "-c", FAULTS, "--interval", "0.1", program, "killed")
    command.wait_for("touched")
    wait_until(lambda: box.perfq("ranks", status=None).status == 0, "a first report")
    wait_until(lambda: path_counts(box, FAULTS).get("outer;open", [0])[0] >= 2000, "the counts")
    command.process.kill()
    command.finish(-signal.SIGKILL)
    wait_until(lambda: box.report.rows("ranks")[0]["state"] != "running", "the salvage")
    counts = path_counts(box, FAULTS)
    assert counts["outer;done"] == (100, 100) and 2000 <= counts["outer;open"][1] < 2100
    assert counts["outer"] == (100 + counts["outer;open"][0], 0)
    total = wait_until(lambda: (row := totals(box)[FAULTS])["value"] >= 7100 and row, "the total")
    assert total["estimated"] and "as last read" in total["note"]


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


def test_counters_survive_the_closing_of_all_descriptors(box, program):
    box.run("perfd-wrap", "-c", f"{FAULTS},{CLOCK}", program, "descriptors",
            preexec_fn=few_descriptors)
    counts, total = path_counts(box, FAULTS), totals(box)[FAULTS]
    assert counts["after"] == (400, 400) and 300 <= counts["across"][0] < 320
    assert 5700 <= total["value"] < 6500 and not total["estimated"]


def test_descriptors_taken_by_bare_calls_leave_a_marked_gap(box, program):
    box.run("perfd-wrap", "-c", FAULTS, program, "bare-descriptors", preexec_fn=few_descriptors)
    counts, total = path_counts(box, FAULTS), totals(box)[FAULTS]
    assert counts["after"] == (400, 400) and isinstance(counts["after"][0], int)
    assert isinstance(counts["across"][0], float)
    assert total["estimated"] and "took the counters' descriptors" in total["note"]


def test_mpi_calls_get_their_counts_in_each_rank(box, mpi):
    ranks = mpi.launch(2, mpi.build("counted_ranks.c", BOUND))
    result = box.run("perfd-wrap", "-q", "-c", f"{FAULTS},PAPI_L3_TCM", *ranks,
                     env=software_papi(box))
    assert len(result.perfd_lines) == 1 and "PAPI_L3_TCM is not" in result.perfd_lines[0]
    for rank in (0, 1):
        counts, total = path_counts(box, FAULTS, rank=rank), totals(box, rank=rank)
        assert 500 <= counts["MPI_Reduce_local"][1] < 520 and counts["MPI_Comm_size"][0] < 5
        inside = sum(excl for _, excl in counts.values())
        assert total[FAULTS]["value"] - inside >= 20000 + 1000 * (rank + 1)
        assert total["PAPI_L3_TCM"]["value"] is None


def test_software_defined_event_is_read_through_papi(box):
    event, program = "sde:::mesh::cells", linked(box, "defined_events.c", "-lsde")
    box.run("perfd-wrap", "-c", f"{event},{event}z,{FAULTS}", program)
    misspelt = [row for row in box.report.rows("counters") if row["event"] == f"{event}z"]
    assert len(misspelt) == 4
    assert all(row["value"] is None and "have defined it" in row["note"] for row in misspelt)
    assert path_counts(box, event) == {"solve": (42, 30), "solve;refine": (12, 12)}
    assert totals(box)[event]["value"] == 142 and totals(box)[FAULTS]["value"] > 0


def test_program_with_papi_keeps_its_own_counts(box):
    program = build("own_papi.c", "-lpapi", BOUND)
    result = box.run("perfd-wrap", "-q", "-c", "PAPI_FP_OPS,sde:::a::b", program,
                     env=software_papi(box))
    total = totals(box)
    assert 80000 <= total["PAPI_FP_OPS"]["value"] < 100000
    assert total["sde:::a::b"]["value"] is None
    assert "has PAPI itself" in total["sde:::a::b"]["note"] and len(result.perfd_lines) == 1
