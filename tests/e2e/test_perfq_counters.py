"""counters, timing --metric and calltree's counters, from stores whose values are known."""

import pytest

from synthetic_store import Node

INS, CYC, OPS = "PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_FP_OPS"
NO_PMU = "there is no PMU"


def write_solver(store):
    """Two ranks on two nodes. `solve` has an IPC of 2 on rank 0 and of 0.25 on rank 1.

    It calls MPI_Send, and on rank 1 also runs on a second thread. PAPI_FP_OPS is missing.
    """
    for r, (ins, cyc) in enumerate([(2000, 1000), (1000, 4000)]):
        with Node(store, name=f"n{r}", world_size=2) as node:
            rank = node.rank(r)
            solve = rank.call("solve", 4, calls=4)
            send = rank.call("MPI_Send", 1, parent=solve)
            thread = rank.thread(1, 2) if r else None
            worker = rank.call("solve", 2, parent=thread) if r else None
            for event, count in ((INS, ins), (CYC, cyc)):
                own = count // 2 if r else count
                rank.count(event, 10000 + count - own)
                rank.path_count(None, event, 10000, 10000 - own)
                rank.path_count(solve, event, own, own - 100)
                rank.path_count(send, event, 100)
                if r:
                    rank.path_count(thread, event, count // 2, 0)
                    rank.path_count(worker, event, count // 2)
            rank.count(OPS, None, note=NO_PMU)


def write_totals(store, *ranks):
    """Each rank is {event: its count, or the reason why it has none}."""
    with Node(store, world_size=len(ranks)) as node:
        for r, counts in enumerate(ranks):
            rank = node.rank(r)
            for event, count in counts.items():
                is_reason = isinstance(count, str)
                rank.count(event, None if is_reason else count, note=count if is_reason else None)


def counters(box, *arguments, keys=("name", "event")):
    rows = box.report.rows("counters", *arguments)
    found = {tuple(row[key] for key in keys): row for row in rows}
    assert len(found) == len(rows)
    return found


def totals(box, **options):
    return {row["event"]: row for row in box.report_with(**options).rows("counters")}


def fields(row, names):
    return [row[name] for name in names.split()]


def test_counts_are_inclusive_sums_and_a_ratio_is_that_of_the_sums(box):
    write_solver(box.store)
    rows = counters(box)
    assert list(rows)[:5] == [("(total)", event) for event in (INS, CYC, OPS, "IPC", "FPC")]
    assert fields(rows["(total)", INS], "value per_second ranks note") == [20500, 1025, 2, None]
    assert fields(rows["solve", INS], "value excl per_second kind") == [3000, 2800, 300, "event"]
    assert fields(rows["solve", "IPC"], "value excl kind") == [0.6, 2800 / 4800, "metric"]
    assert rows["solve", "MIPS"]["value"] == pytest.approx(300e-6, rel=1e-12)
    assert box.perfq("counters", "--format", "csv").stdout.startswith("name,event,value,note,")


def test_what_was_not_counted_is_missing_with_its_reason(box):
    write_solver(box.store)
    rows = counters(box)
    for name in ("(total)", "solve"):
        assert fields(rows[name, OPS], "value note") == [None, NO_PMU]
        assert fields(rows[name, "FPC"], "value note") == [None, f"{OPS} was not counted: {NO_PMU}"]
    assert box.report.lines("counters")[2].startswith(f"(total),{OPS},,{NO_PMU},")


def test_each_rank_and_thread_has_its_own(box):
    write_solver(box.store)
    ranks = counters(box, "--by", "rank", keys=("rank", "name", "event"))
    assert [ranks[r, "solve", "IPC"]["value"] for r in (0, 1)] == [2, 0.25]
    assert [ranks[r, "(total)", CYC]["value"] for r in (0, 1)] == [10000, 12000]
    threads = counters(box, "--by", "thread", "--rank", "1", keys=("thread", "name", "event"))
    assert {key[:2]: row["value"] for key, row in threads.items() if key[2] == CYC} == {
        (0, "(total)"): 10000,
        (0, "solve"): 2000,
        (0, "MPI_Send"): 100,
        (1, "(total)"): 2000,
        (1, "solve"): 2000,
    }
    assert counters(box, "--rank", "0")["solve", "IPC"]["value"] == 2


def test_a_ratio_leaves_out_ranks_that_lack_one_of_its_events(box):
    write_totals(box.store, {INS: 300, CYC: 100}, {INS: 7000, CYC: NO_PMU}, {})
    rows = totals(box)
    assert fields(rows[INS], "value ranks per_second") == [7300, 2, 365]
    assert fields(rows["IPC"], "value ranks note") == [3, 1, f"from only 1 of 3 ranks: {NO_PMU}"]
    warnings = box.report.json("counters")["run"]["warnings"]
    assert f"{CYC}: from only 1 of 3 ranks: {NO_PMU}" in warnings
    assert "*3 " in box.perfq("counters").stdout
    ranks = counters(box, "--by", "rank", keys=("rank", "event"))
    assert [ranks[r, CYC]["note"] for r in range(3)] == [None, NO_PMU, "not counted here"]


def test_events_from_different_ranks_make_no_ratio(box):
    write_totals(box.store, {INS: 300, OPS: "one"}, {CYC: 100, OPS: "another"})
    rows = totals(box)
    assert fields(rows["IPC"], "value note") == [None, "no rank counted all of its events"]
    assert rows[OPS]["note"] == "one (rank 0); another (rank 1)"


def test_division_by_zero_is_missing(box):
    write_totals(box.store, {INS: 5, CYC: 0, OPS: 0})
    rows = totals(box)
    assert fields(rows["IPC"], "value note") == [None, "division by zero"]
    assert [rows[name]["value"] for name in (CYC, "FPI")] == [0, 0]
    assert "is a division by zero" in box.perfq("counters").stdout


def test_sums_beyond_64_bits_are_exact(box):
    most = 2**63 - 1
    write_totals(box.store, *[{INS: most, CYC: most // 7}] * 5)
    assert totals(box)[INS]["value"] == 5 * most
    assert totals(box)["IPC"]["value"] == pytest.approx(7)
    assert box.report.csv("counters", "--sort", "value")[0]["value"] == str(5 * most)
    assert f"{5 * most:,}" in box.perfq("counters").stdout


GPTL_EVENTS = {
    OPS: 2, INS: 3, CYC: 5, "PAPI_LST_INS": 7, "PAPI_L1_DCA": 11, "PAPI_L1_DCM": 13,
    "PAPI_L2_TCA": 17, "PAPI_L2_TCM": 19, "PAPI_L3_TCR": 23, "PAPI_L3_TCM": 29, "PAPI_L3_TCA": 31,
}


@pytest.mark.parametrize("loads", [7, 11], ids=["with LST_INS", "without"])
def test_gptls_metrics_have_gptls_definitions(box, loads):
    write_totals(box.store, GPTL_EVENTS if loads == 7 else {**GPTL_EVENTS, "PAPI_LST_INS": NO_PMU})
    expected = {
        "IPC": 3 / 5, "CI": 2 / loads, "FPC": 2 / 5, "FPI": 2 / 3, "LSTPI": loads / 3,
        "DCMRT": 13 / 11, "LSTPDCM": loads / 13, "L2MRT": 19 / 17, "LSTPL2M": loads / 19,
        "L3MRT": 29 / 23,
    }
    rows = totals(box)
    assert {name: rows[name]["value"] for name in expected} == expected


def test_a_metric_knows_a_generic_event_by_any_of_its_names(box):
    write_totals(box.store, {"perf::INSTRUCTIONS": 6, CYC: NO_PMU, "cpu-cycles": 4})
    assert totals(box)["IPC"]["value"] == 1.5


def test_a_metric_can_be_defined_after_the_run(box):
    write_totals(box.store, {"uops.all:u=1": 50, CYC: 20})
    (box.directory / "counters.ini").write_text(
        "[metric UPC]\nformula = {UOPS.ALL:u=1} / PAPI_TOT_CYC\n"
        "[metric RATE]\nformula = PAPI_TOT_CYC\n"
    )
    own = box.directory / "own.ini"
    own.write_text("[metric RATE]\nformula = PAPI_TOT_CYC / seconds\n")
    rows = totals(box, env={"PERFD_METRICS": own})
    assert [rows[name]["value"] for name in ("UPC", "RATE")] == [2.5, 2]

    own.write_text("[metric RATE]\nformula = PAPI_TOT_CYC /\n")
    assert totals(box, env={"PERFD_METRICS": own})["RATE"]["value"] == 20
    said = box.perfq("counters", env={"PERFD_METRICS": own}).stderr
    assert f"{own}:2: the formula of RATE" in said


def test_estimates_are_marked_in_all_that_follows_from_them(box):
    with Node(box.store) as node:
        rank = node.rank(0)
        solve = rank.call("solve", 1)
        for event, estimated in ((INS, 1), (CYC, 0)):
            rank.count(event, 4000, estimated, "multiplexed" if estimated else None)
            rank.path_count(solve, event, 2000, estimated=estimated)
    rows = counters(box)
    for name in ("(total)", "solve"):
        assert [rows[name, event]["estimated"] for event in (INS, CYC, "IPC")] == [1, 0, 1]
        assert rows[name, "IPC"]["note"] == "estimated: multiplexed"
    assert box.perfq("counters").stdout.split("solve")[1].split()[:3] == ["~2,000", "2,000", "~1"]
    assert box.report.timing("--metric", "IPC")["solve"]["estimated"]
    assert not box.report.timing("--metric", CYC)["solve"]["estimated"]
    assert "~ has estimated counts" in box.perfq("timing", "--metric", INS).stdout
    assert [row["estimated"] for row in box.report.rows("calltree")] == [False, True]


def test_recursion_is_counted_once(box):
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.count(INS, 100)
        outer = rank.call("f", 5)
        between = rank.call("g", 4, parent=outer)
        inner = rank.call("f", 2, parent=between, outermost=0)
        for path, incl, excl in ((outer, 100, 10), (between, 90, 30), (inner, 60, 60)):
            rank.path_count(path, INS, incl, excl)
    assert fields(counters(box)["f", INS], "value excl per_second") == [100, 70, 20]
    once = box.report.rows("calltree", "--tree", "first_parent", "--columns", f"{INS},{INS}_excl")
    assert [list(row.values()) for row in once] == [[None, None], [100, 70], [90, 30]]


def test_the_table_fits_and_says_what_each_row_means(box):
    write_solver(box.store)
    text = box.perfq("counters", env={"COLUMNS": 40}).stdout
    assert max(map(len, text.splitlines())) <= 40
    values = [line.split()[1:] for line in text.splitlines() if line.startswith("solve")]
    assert values == [["3,000", "5,000", "0.6"], ["0.0003"]]
    text = box.perfq("counters", "--limit", "2").stdout
    assert f"IPC: Instructions per cycle ({INS} / {CYC})\n" in text
    assert f"Not counted: {OPS}: {NO_PMU}\nSo there is no FPC, FPI, MFLOPS\n" in text
    assert "… and 2 more rows" in text


def test_rows_can_be_sorted_and_cut(box):
    write_solver(box.store)
    arguments = "--sort", "value", "--limit", "2", "--columns", "name,event,value"
    lines = box.report.lines("counters", *arguments)
    assert lines == [f"(total),{CYC},22000", f"(total),{INS},20500"]
    assert "did you mean 'value'" in box.perfq("counters", "--sort", "valeu", status=2).stderr
    box.perfq("counters", "--by", "node", status=2)


def test_a_run_with_few_counts_or_none_says_how_to_get_more(box):
    write_totals(box.store, {})
    assert box.report.rows("counters") == []
    assert "nothing was counted" in box.perfq("counters").stderr
    write_totals(box.store, {INS: 5})
    assert fields(box.report.rows("counters", "--by", "thread")[0], "thread value") == [None, 5]
    assert f"perfd-wrap -c {INS}" in box.perfq("timing", "--metric", INS, status=1).stderr
    assert INS not in box.report.rows("calltree")[0]


def test_timing_puts_a_counter_in_place_of_time(box):
    write_solver(box.store)
    rows = box.report.rows("timing", "--by", "rank", "--metric", "papi_tot_cyc", "--rank", "1")
    names = "name percent calls subrs excl_s incl_s incl_per_call_s"
    assert [fields(row, names) for row in rows[:2]] == [
        ["app", pytest.approx(100 * 10 / 12), 1, 4, 8000, 10000, 10000],
        ["solve", pytest.approx(100 * 4 / 12), 5, 1, 3900, 4000, 800],
    ]
    assert set(box.report.rows("timing", "--by", "rank")[0]) <= set(rows[0])
    rows = box.report.rows("timing", "--by", "thread", "--metric", "TOT_CYC")
    assert [fields(row, "rank thread percent") for row in rows if row["name"] == "solve"] == [
        [0, 0, 10], [1, 0, 20], [1, 1, 100]
    ]
    solve = box.report.timing("--metric", CYC)["solve"]
    assert set(box.report.timing()["solve"]) <= set(solve)
    assert fields(solve, "ranks calls excl_avg_s excl_maxdiff_s incl_min_s incl_max_s") == [
        2, 9, 2400, 1500, 1000, 4000
    ]
    solve = box.report.timing("--metric", "gptl_ipc")["solve"]
    assert fields(solve, "incl_avg_s incl_min_s incl_max_s incl_maxdiff_s") == [0.6, 0.25, 2, 1.4]
    assert box.report.timing("--metric", "GET_TIME_OF_DAY") == box.report.timing()


def test_timing_says_why_it_has_no_such_counter(box):
    write_solver(box.store)
    report = box.report.json("timing", "--metric", OPS)
    assert {row["incl_avg_s"] for row in report["rows"]} == {None}
    assert report["run"]["warnings"] == [f"{OPS} was not counted: {NO_PMU}"]
    assert f"did you mean '{CYC}'" in box.perfq("timing", "--metric", CYC + "C", status=2).stderr
    assert "perfd-wrap -c L2MRT" in box.perfq("timing", "--metric", "L2MRT", status=1).stderr


def test_calltree_has_counts_rates_and_metrics(box):
    write_solver(box.store)
    rows = {row["path"]: row for row in box.report.rows("calltree")}
    names = f"{INS} {INS}_per_s IPC {OPS}"
    assert fields(rows["app;solve"], names) == [2500, 312.5, 2500 / 3000, None]
    assert fields(rows["app;(thread);solve"], names) == [500, 250, 0.25, None]
    by_ipc = box.report.rows("calltree", "--sort", "IPC:asc", "--depth", "1")
    assert [row["name"] for row in by_ipc] == ["app", "(thread)", "solve"]
    heading = box.perfq("calltree", env={"COLUMNS": 80}).stdout.splitlines()[3].split()
    assert heading[-4:] == ["TOT_INS", "TOT_CYC", "IPC", "MIPS"]


def test_a_routine_that_only_some_ranks_counted_says_so(box):
    with Node(box.store, world_size=2) as node:
        counting, other = node.rank(0), node.rank(1)
        counting.count(INS, 50, 1, "as last read")
        counting.path_count(counting.call("solve", 2), INS, 40)
        other.call("solve", 8)
    row = counters(box)["solve", INS]
    assert fields(row, "value per_second note") == [40, 20, "from only 1 of 2 ranks"]
    assert fields(box.report.timing("--metric", INS)["solve"], "ranks incl_avg_s") == [1, 40]
    tree = box.report.json("calltree")
    assert fields(tree["rows"][1], f"{INS} {INS}_per_s") == [40, 20]
    assert "some ranks or calls were not counted" in tree["run"]["warnings"][0]


def test_names_stay_text(box):
    name, event = 'a,"b"\x1b[31m', "x'); DROP TABLE paths; --\x1b"
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.count(event, 9, 1, "%s\x1b")
        rank.path_count(rank.call(name, 1), event, 7)
    assert box.report.rows("counters")[1]["name"] == name
    assert box.report.csv("counters")[1]["name"] == 'a,"b"?[31m'
    assert box.report.timing("--metric", event)[name]["incl_avg_s"] == 7
    for arguments in (["counters"], ["calltree"], ["timing", "--metric", event]):
        assert "\x1b" not in box.perfq(*arguments).stdout
