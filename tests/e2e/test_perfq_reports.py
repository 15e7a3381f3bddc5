"""Each report's figures, from stores whose values are known."""

import random

import pytest

from synthetic_store import Node, write_ring, write_serial_run, write_stencil

HEADERS = {
    "summary": "name,group,time_s,percent,calls,bytes,estimated",
    "jobs": "job,run,program,user,start,elapsed_s,ranks,nodes,state",
    "ranks": "rank,node,pid,state,elapsed_s,mpi_s,max_rss_bytes,in_call,peer,estimated",
    "timing": "name,group,ranks,calls,excl_avg_s,excl_maxdiff_s,excl_min_s,excl_max_s,"
    "incl_avg_s,incl_maxdiff_s,incl_min_s,incl_max_s,bytes,estimated",
    "timing --by rank": "rank,name,group,percent,calls,subrs,excl_s,incl_s,incl_per_call_s,bytes,"
    "estimated",
    "timing --by thread": "rank,thread,name,group,percent,calls,subrs,excl_s,incl_s,"
    "incl_per_call_s,bytes,estimated",
    "balance": "name,avg_s,min_s,min_rank,max_s,max_rank,imbalance_s,imbalance_percent,estimated",
    "balance --by thread": "name,avg_s,min_s,min_rank,min_thread,max_s,max_rank,max_thread,"
    "imbalance_s,imbalance_percent,estimated",
    "calltree": "path,name,depth,calls,recurse,excl_s,incl_s,min_s,max_s,parents,estimated",
    "callers": "path,name,depth,calls,recurse,excl_s,incl_s,min_s,max_s,parents,estimated",
    "mpi": "name,site,calls,time_s,bytes,estimated",
    "mpi --sizes": "name,min_bytes,max_bytes,messages",
    "commmatrix": "src,dst,messages,bytes,min_bytes,max_bytes,avg_bytes",
    "commmatrix --by rank": "rank,peers,messages,bytes,min_bytes,max_bytes,avg_bytes",
    "commmatrix --grid": "src,0,1,2,3,total",
}


def lines(box, command):
    return box.report.lines(*command.split())


def as_in_csv(value):
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("command", HEADERS)
def test_every_format_has_the_same_rows_under_fixed_names(box, command):
    write_ring(box.store)
    as_csv, as_json = box.report.csv(*command.split()), box.report.rows(*command.split())
    assert ",".join(as_csv[0]) == HEADERS[command]
    spelt = [{key: as_in_csv(value) for key, value in row.items()} for row in as_json]
    assert spelt == as_csv
    assert box.perfq(*command.split()).stderr == ""


def test_spread_is_the_furthest_rank_from_the_average(box):
    for name, seconds in (("n1", {0: 1.246}), ("n2", {1: 0.831, 2: 0.790, 3: 0.772})):
        with Node(box.store, name=name, world_size=4) as node:
            for rank, excl_s in seconds.items():
                node.rank(rank).call("hydflo", excl_s)
    row = box.report.timing()["hydflo"]
    assert (row["excl_avg_s"], row["excl_maxdiff_s"]) == (0.90975, 0.33625)
    assert "0.910 ± 0.336" in box.perfq("timing").stdout
    # The program's own row has its furthest rank below the average.
    assert box.report.timing()["app"]["excl_maxdiff_s"] == 0.33625


def test_timing_averages_over_the_ranks_that_made_the_call(box):
    write_ring(box.store)
    assert lines(box, "timing") == [
        "app,program,4,4,7.25,2,5.25,8.75,10,0,10,10,0",
        "MPI_Send,mpi,4,104,2.5,1.5,1,4,2.5,1.5,1,4,26384",
        "MPI_Bcast,mpi,2,2,0.5,0.25,0.25,0.75,0.5,0.25,0.25,0.75,16",
    ]


def test_timing_needs_only_the_rollup(box):
    with Node(box.store, digest=True) as node:
        node.rank(0).call("solve", 4)
    assert box.report.timing()["solve"]["excl_avg_s"] == 4
    assert box.report.warnings() == []


def test_rank_option_restricts_what_is_aggregated(box):
    write_ring(box.store)
    assert lines(box, "timing --rank 1,2-3")[1] == "MPI_Send,mpi,3,93,3,1,2,4,3,1,2,4,21288"
    assert lines(box, "balance --rank 1-2")[0] == "MPI_Send,2.5,2,1,3,2,0.5,16.666666667"
    assert lines(box, "mpi --rank 1") == ["MPI_Send,main (ring.c:12),21,2,6096"]
    assert lines(box, "summary --rank 1")[0] == "app,program,8,80,1,0"
    assert lines(box, "ranks --rank 3") == ["3,n2,1003,exited,10,4.75,4194304,,"]
    for report in ("timing", "balance"):
        assert lines(box, f"{report} --rank 0-3") == lines(box, report)


def test_recursion_and_threads(box):
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.call("walk", 3, calls=3, parent=rank.call("walk", 4), outermost=0)
        rank.call("MPI_Irecv", 0, calls=0, bytes=64, parent=rank.thread(1, 2))
    assert lines(box, "timing --by thread") == [
        "0,0,app,program,100,1,1,6,10,10,0",
        "0,0,walk,user,40,4,3,4,4,1,0",
        "0,1,(thread),thread,100,1,0,2,2,2,0",
        "0,1,MPI_Irecv,mpi,0,0,0,0,0,,64",
    ]
    assert lines(box, "timing --by rank")[1:3] == [
        "0,walk,user,40,4,3,4,4,1,0",
        "0,(thread),thread,20,1,0,2,2,2,0",
    ]


def test_balance_names_the_extreme_ranks_across_nodes(box):
    write_ring(box.store)
    assert lines(box, "balance") == [
        "MPI_Send,2.5,1,0,4,3,1.5,37.5",
        "app,7.25,5.25,3,8.75,0,1.5,17.142857143",
        "MPI_Bcast,0.25,0,1,0.75,3,0.5,66.666666667",
    ]


@pytest.mark.parametrize("idle", [{2}, {4, 5, 6, 7}, {1, 2, 3, 4, 5, 6, 7}])
@pytest.mark.parametrize("selection", ["", "--rank 0-7"])
def test_rank_that_never_entered_a_routine_counts_as_idle(box, idle, selection):
    for name, numbers in (("n1", range(4)), ("n2", range(4, 8))):
        with Node(box.store, name=name, world_size=8, digest=not selection) as node:
            for r in numbers:
                rank = node.rank(r)
                if r not in idle:
                    rank.call("solve", 8)
    columns = "name,idle,avg_s,min_s,min_rank,imbalance_s"
    rows = lines(box, f"balance {selection} --columns {columns}")
    assert f"solve,{len(idle)},{8 - len(idle)},0,{min(idle)},{len(idle)}" in rows


def write_threads(store, ranks):
    """Thread t works for t + 1 seconds. Thread 2 of the last rank neither works nor helps."""
    with Node(store, world_size=ranks) as node:
        for r in range(ranks):
            rank = node.rank(r)
            rank.call("set_up", 1)
            rank.call("work", 1)
            for t in (1, 2):
                thread = rank.thread(t, 8)
                if (r, t) != (ranks - 1, 2):
                    rank.call("work", t + 1, parent=thread)
                    rank.call("help", 2, parent=thread)


def test_balance_of_threads(box):
    write_threads(box.store, ranks=2)
    rows = {row.split(",")[0]: row for row in lines(box, "balance --by thread")}
    assert rows["work"] == "work,1.5,0,1,2,3,0,2,1.5,50"
    assert rows["help"] == "help,1.5,0,1,2,2,0,1,0.5,25"
    assert rows["set_up"] == "set_up,1,1,0,0,1,0,0,0,0"
    assert "work,4.5,3,1,6,0,1.5,25" in lines(box, "balance")
    assert "--by thread" in box.perfq("balance").stdout


def test_balance_of_threads_spans_nodes(box):
    """Routines run on main threads, the others or both, and from hardly anywhere to everywhere."""
    chance = random.Random(1)
    seconds = iter(chance.sample(range(1, 10000), 2000))
    kinds = {"main": (0,), "other": (1, 2), "both": (0, 1, 2)}
    routines = {f"{k}{p}": (kinds[k], p / 100) for k in kinds for p in (10, 25, 50, 90, 100)}
    spent, everyone = {}, []
    for number in range(4):
        with Node(box.store, name=f"n{number}", world_size=8) as node:
            for r in (number, number + 4):
                rank = node.rank(r, elapsed_s=1e6)
                for t in range(1 if number == 0 else 3):
                    everyone.append((r, t))
                    parent = rank.thread(t, 1e6) if t else None
                    for name, (threads, share) in routines.items():
                        if t in threads and chance.random() < share:
                            spent.setdefault(name, {})[r, t] = next(seconds)
                            rank.call(name, spent[name][r, t], parent=parent)

    rows = {row["name"]: row for row in box.report.json("balance", "--by", "thread")["rows"]}
    assert len(spent) > 12
    for name, times in spent.items():
        sides = {t > 0 for _, t in times}
        compared = sorted((times.get(one, 0), *one) for one in everyone if (one[1] > 0) in sides)
        row = rows[name]
        assert (row["min_s"], row["min_rank"], row["min_thread"]) == compared[0], name
        assert (row["max_s"], row["max_rank"], row["max_thread"]) == compared[-1], name
        assert row["avg_s"] == pytest.approx(sum(times.values()) / len(compared)), name


def test_balance_of_a_single_rank_is_that_of_its_threads(box):
    write_threads(box.store, ranks=1)
    assert "work,1,0,0,2,2,0,1,1,50" in lines(box, "balance")


def test_mpi_sums_sites_and_sizes(box):
    write_ring(box.store)
    assert lines(box, "mpi") == [
        "MPI_Send,main (ring.c:12),104,10,26384",
        "MPI_Bcast,main (ring.c:20),2,1,16",
    ]
    assert lines(box, "mpi --sizes") == [
        "MPI_Bcast,8,15,2",
        "MPI_Send,64,127,100",
        "MPI_Send,4096,8191,4",
    ]


def test_matrix_lists_the_pairs_that_talked(box):
    write_ring(box.store)
    assert box.report.matrix() == {
        (0, 1): (11, 5096), (1, 2): (21, 6096), (2, 3): (31, 7096), (3, 0): (41, 8096),
    }
    assert lines(box, "commmatrix --rank 0") == ["0,1,11,5096,100,4096,463.272727273"]
    assert lines(box, "commmatrix --rank 0 --side recv") == ["3,0,41,8096,100,4096,197.463414634"]


def test_matrix_by_rank_sums_over_peers(box):
    with Node(box.store, world_size=2) as node:
        sender = node.rank(0)
        sender.messages(0, {10: 3})
        sender.messages(1, {50: 1})
        node.rank(1)
    assert lines(box, "commmatrix --by rank") == ["0,2,4,80,10,50,20"]
    assert lines(box, "commmatrix --side recv") == []
    table = words(box.perfq("commmatrix", "--pairs").stdout)
    assert "0 1 1 50 B 50 B 50 B 50 B" in table and "0 2 4 80 B 10 B 50 B 20 B" in table


@pytest.mark.parametrize("side", ["send", "recv"])
def test_grid_has_totals(box, side):
    write_ring(box.store)
    assert lines(box, f"commmatrix --grid --metric messages --side {side}") == [
        "0,0,11,0,0,11", "1,0,0,21,0,21", "2,0,0,0,31,31", "3,41,0,0,0,41", "total,41,11,21,31,104",
    ]
    assert lines(box, f"commmatrix --grid --side {side}")[-1] == "total,8096,5096,6096,7096,26384"
    table = words(box.perfq("commmatrix", "--side", side).stdout)
    assert table[-1] == "Lengths: shortest 100 B, longest 4 KiB, average 254 B"
    assert "total 41 11 21 31 104" in table
    assert "total 7.91 KiB 4.98 KiB 5.95 KiB 6.93 KiB 25.8 KiB" in table


def test_grid_has_no_zeros_for_ranks_that_did_not_report(box):
    write_ring(box.store)[1].unlink()
    assert lines(box, "commmatrix --grid --metric messages")[1:] == [
        "1,0,0,21,0,21", "2,,,,,", "3,,,,,", "total,0,11,21,0,32",
    ]
    assert lines(box, "commmatrix --grid --metric messages --side recv")[3] == "3,41,0,,,41"


def test_wide_matrix_is_a_map_with_its_heaviest_pairs(box):
    write_stencil(box.store, nodes=4, ranks_per_node=16, neighbours=1)
    text = box.perfq("commmatrix", env={"COLUMNS": 80}).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert " 0 ░░░░" + " ·" * 30 in text.splitlines()
    assert "62 ██" + " ·" * 30 + "██" in text.splitlines()
    table = words(text)
    assert table[table.index("Heaviest pairs") + 2] == "63 0 1 64 B 64 B 64 B 64 B"
    assert "total" + " 1" * 64 + " 64" in words(box.perfq("commmatrix", "--grid").stdout)


def test_memory_does_not_grow_with_the_matrix(box):
    write_stencil(box.store, nodes=8, ranks_per_node=128, neighbours=400)
    limited = f"ulimit -d {16 * 1024}; perfq commmatrix --format csv | wc -l"
    assert box.run("bash", "-o", "pipefail", "-c", limited).stdout == f"{1024 * 400 + 1}\n"


@pytest.mark.parametrize("report", ["summary", "mpi", "commmatrix"])
def test_run_without_mpi_says_so(box, report):
    write_serial_run(box.store)
    assert "No MPI calls were seen" in box.perfq(report).stdout
    assert len(box.report.rows(report)) == (report == "summary")


def test_summary_is_the_default(box):
    write_ring(box.store)
    table = words(box.perfq().stdout)
    assert table[:2] == ["Job 1234: app", "4 ranks on 2 nodes, exited after 10.000 s"]
    assert table[3:6] == [
        "Data: complete, from 4 of 4 ranks; peak memory 4 MiB, on rank 3",
        "Time: 10.000 s: compute 73%, MPI 27%; and 0.000 s of start-up",
        "Efficiency: parallel 72% = load balance 83% × communication 88%",
    ]
    assert "2 n2 7.000 3.000 " + "█" * 14 + "·" * 6 in table
    summary = box.report.json()
    assert [row["time_s"] for row in summary["rows"]] == [7.25, 2.5, 0.25]
    assert summary["findings"][0]["kind"] == "load_imbalance"


def test_summary_of_own_code_says_what_each_row_is(box):
    with Node(box.store, mpi_library=None) as node:
        rank = node.rank(0)
        rank.call("solve", 9)
        rank.call("solve", 4, parent=rank.thread(1, 10))
    table = [line.split(" █")[0] for line in words(box.perfq().stdout)]
    assert "solve region 13.000 65.0%" in table
    assert "other threads (own code or idle) thread 6.000 30.0%" in table
    assert table[-1] == "More: perfq timing | hotspots | calltree | callers | balance"


@pytest.mark.parametrize(
    "theirs, ours",
    [
        ("profile", "timing"), ("mpi", "mpi"), ("load_balance", "balance"), ("lb", "balance"),
        ("callers", "callers"), ("ca", "callers"), ("calltree", "calltree"),
        ("ct+src", "calltree --sites"), ("profile_pe.th", "timing --by thread"),
    ],
)
def test_craypat_words_name_reports(box, theirs, ours):
    write_ring(box.store)
    assert lines(box, f"-O {theirs}") == lines(box, ours)


def test_heap_is_said_to_be_unrecorded(box):
    write_ring(box.store)
    result = box.perfq("-O", "heap", status=1)
    assert result.stdout == "" and "perfd-wrap -g heap" in result.stderr


@pytest.mark.parametrize("form", ["", "--pairs", "--by rank", "--by node", "--by node --pairs"])
def test_matrix_without_messages_is_one_sentence(box, form):
    with Node(box.store) as node:
        node.rank(0).call("MPI_Barrier", 1)
    body = box.perfq("commmatrix", *form.split()).stdout.split("\n\n", 1)[1]
    assert body.startswith("No point-to-point messages were seen.") and body.count("\n") == 1
