"""Reports on jobs with more ranks, nodes and bytes than a screen, a process or 64 bits can hold."""

import shlex
import sqlite3
from contextlib import closing

import pytest
from pytest import approx

from harness import needs_user_namespaces
from load import LoadJob, play
from synthetic_store import Node, write_stencil

MOST = 2**63 - 1


def table(box, *arguments):
    """The lines after the headline, with single spaces."""
    body = box.perfq(*arguments).stdout.split("\n\n", 1)[1]
    return [" ".join(line.split()) for line in body.splitlines()]


def first_words(lines):
    return [line.split()[0] for line in lines]


def in_shell(box, script, **options):
    return box.run("bash", "-o", "pipefail", "-c", script, **options)


def change(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def node_file(box, name):
    (path,) = box.store.rglob(f"{name}-host.db")
    return path


def test_a_table_of_many_ranks_has_the_outliers_and_the_odd_states(box):
    write_stencil(box.store, nodes=2, ranks_per_node=125, neighbours=1)
    change(node_file(box, "n0"), "UPDATE process SET state = 'killed' WHERE rank % 20 = 10")
    lines = table(box, "ranks")
    assert first_words(lines[1:-2]) == "249 248 247 246 245 50 30 10 4 3 2 1 0".split()
    assert lines[-2:] == [
        "… and 237 more rows (see: --limit all)",
        "Of 250 ranks, these are the 5 with most MPI time and the 5 with least, and 3 of 6 killed."
        " The average is 0.498 s.",
    ]
    assert first_words(table(box, "ranks", "--limit", "all")[1:]) == [str(r) for r in range(250)]
    assert first_words(table(box, "ranks", "--limit", "2")[1:-1]) == ["0", "1"]
    assert first_words(table(box, "ranks", "--rank", "7-9")[1:]) == ["7", "8", "9"]
    assert [row["rank"] for row in box.report.rows("ranks")] == list(range(250))


def test_profiles_by_rank_are_of_the_least_the_median_and_the_most(box):
    write_stencil(box.store, nodes=3, ranks_per_node=11, neighbours=1)
    for by in ("rank", "thread"):
        text = box.perfq("timing", "--by", by).stdout
        assert "the least (0), the median (16) and the most (32) MPI time" in text
        rows = filter(None, table(box, "timing", "--by", by)[1:])
        assert first_words(rows) == ["0", "0", "16", "16", "32", "32"]
        assert len(box.report.rows("timing", "--by", by)) == 66


def test_matrix_by_node_tells_what_leaves_each_node(box):
    # Of the 2 x 3 messages of a node, 2 x 2 + 1 leave it.
    write_stencil(box.store, nodes=3, ranks_per_node=2, neighbours=2)
    report = box.report.json("commmatrix", "--by", "node")
    columns = "src", "dst", "messages", "bytes", "off_node"
    assert [tuple(row[column] for column in columns) for row in report["rows"]] == [
        ("n0", "n0", 1, 1, False), ("n0", "n1", 5, 8, True),
        ("n1", "n1", 1, 3, False), ("n1", "n2", 5, 18, True),
        ("n2", "n0", 5, 28, True), ("n2", "n2", 1, 5, False),
    ]
    assert report["rows"][0]["off_node_percent"] == approx(100 * 8 / 9)
    assert report["off_node"] == approx(
        {"bytes_percent": 100 * 54 / 63, "messages_percent": 100 * 15 / 18})
    lines = table(box, "commmatrix", "--by", "node")
    assert lines[1:4] == [
        "n0 0-1 1 6 9 B 8 B 88.9%", "n1 2-3 1 6 21 B 18 B 85.7%", "n2 4-5 1 6 33 B 28 B 84.8%"]
    assert lines[-1] == "Off node: 85.7% of the bytes, and 83.3% of the messages"


def test_traffic_to_a_missing_node_is_on_neither_side_of_the_share(box):
    write_stencil(box.store, nodes=3, ranks_per_node=2, neighbours=2)
    node_file(box, "n2").unlink()
    report = box.report.json("commmatrix", "--by", "node")
    assert (report["rows"][-1]["dst"], report["rows"][-1]["off_node"]) == (None, None)
    assert report["off_node"]["bytes_percent"] == approx(100 * 8 / 12)
    assert "the shares leave out the messages (5) of peers whose node is not known" in (
        report["run"]["warnings"])


def test_ranks_that_are_dealt_out_to_the_nodes_come_in_order(box):
    for n in range(2):
        with Node(box.store, name=f"n{n}", world_size=4) as node:
            for r in (n + 2, n):
                node.rank(r).messages((r + 1) % 4, {8: r + 1})
    assert box.report.lines("commmatrix", "--columns", "src,dst,messages") == [
        "0,1,1", "1,2,2", "2,3,3", "3,0,4"]
    assert box.report.lines("timing", "--by", "rank", "--columns", "rank") == list("0123")
    assert box.report.lines("commmatrix", "--by", "node", "--columns", "src,dst,messages") == [
        "n0,n1,4", "n1,n0,6"]


def test_warnings_name_ranks_and_nodes_as_ranges(box):
    for n in (0, 1, 2, 5, 7, 8):
        with Node(box.store, name=f"n{n:02}", world_size=40, digest=n > 0) as node:
            for r in range(4 * n, 4 * n + 4):
                node.rank(r, **({"state": "killed", "in_call": "MPI_Recv"} if 6 <= r <= 9 else {}))
    assert set(box.report.json("mpi")["run"]["warnings"]) == {
        "data from 24 of 40 ranks: ranks 12-19,24-27,36-39 are missing",
        "ranks 6-9 were killed in MPI_Recv",
        "there are only totals from n[01-02,05,07-08], and no detail for this report",
    }


def test_sums_are_exact_beyond_64_bits(box):
    for n in range(3):
        with Node(box.store, name=f"n{n}", world_size=6) as node:
            for r in (2 * n, 2 * n + 1):
                rank = node.rank(r)
                rank.call("MPI_Send", 1, calls=MOST // 2, bytes=MOST // 2, sizes={1: MOST // 2})
                rank.messages((r + 1) % 6, {1: MOST})
                rank.count("PAPI_TOT_INS", MOST)
    half, whole = 6 * (MOST // 2), 6 * MOST

    def row_of_send(*arguments):
        return next(row for row in box.report.rows(*arguments) if row["name"] == "MPI_Send")

    for report in ("summary", "timing", "mpi", "calltree", "callers"):
        assert row_of_send(report)["calls"] == half
    assert row_of_send("timing")["bytes"] == row_of_send("mpi", "--sizes")["messages"] == half
    assert row_of_send("timing", "--rank", "1-5")["calls"] == 5 * (MOST // 2)
    compared = row_of_send("diff", "1234", "1234")
    assert (compared["a_calls"], compared["b_calls"]) == (half, half)
    assert box.report.rows("counters")[0]["value"] == whole
    assert box.report.rows("counters", "--sort", "value")[0]["value"] == whole
    assert box.report.rows("commmatrix", "--grid")[-1]["total"] == whole
    assert box.report.rows("sql", "SELECT sum(bytes) AS b FROM commmatrix") == [{"b": whole}]
    assert f"In all: {whole:,} messages sent, with 48 EiB" in table(box, "commmatrix")
    assert "Off node: 50.0% of the bytes, and 50.0% of the messages" in table(
        box, "commmatrix", "--by", "node")


def test_times_do_not_overflow_as_nanoseconds_would(box):
    job = LoadJob(nodes=2, ranks_per_node=64, paths=8, peers=1, seconds=10**8)
    assert job.ranks * job.seconds * 10**9 > MOST
    play(box, job)
    assert box.report.timing()["load"]["incl_avg_s"] == approx(job.seconds)
    assert box.report.json()["split"]["run_s"] == approx(job.seconds)
    assert box.report.rows("calltree")[0]["incl_s"] == approx(job.ranks * job.seconds)
    assert box.report.rows("counters")[0]["value"] == job.count("load", "PAPI_TOT_CYC")


def test_counters_by_rank_sort_alike_with_and_without_a_limit(box):
    with Node(box.store, world_size=5) as node:
        for r, value in enumerate((7, None, 9, 7, 8)):
            node.rank(r).count("perf::CS", value)
    sort = "counters", "--by", "rank", "--columns", "rank,value", "--sort"
    assert box.report.lines(*sort, "value") == ["2,9", "4,8", "0,7", "3,7", "1,"]
    assert box.report.lines(*sort, "value", "--limit", "3") == ["2,9", "4,8", "0,7"]
    assert box.report.lines(*sort, "value:asc") == ["0,7", "3,7", "4,8", "2,9", "1,"]


def test_a_run_does_not_differ_from_itself(box):
    write_stencil(box.store, nodes=3, ranks_per_node=7, neighbours=1)
    assert box.report.lines("diff", "1234", "1234", "--columns", "delta_s") == ["0", "0"]
    assert "-0.0" not in box.perfq("diff", "1234", "1234").stdout


def test_seconds_are_rounded_to_nine_decimals(box):
    spelled = {
        1e-10: "0", 6e-10: "0.000000001", 0.1: "0.1", 2**-10: "0.000976562",
        3 * 2**-10: "0.002929688", 1.9999999996: "2", 86400.00000005: "86400.00000005",
        1e-300: "0", 1e15 + 0.5: "1000000000000000.5",
    }
    with Node(box.store, world_size=len(spelled)) as node:
        for r, seconds in enumerate(spelled):
            node.rank(r, seconds)
    assert box.report.lines("ranks", "--columns", "elapsed_s") == list(spelled.values())


@pytest.fixture
def many_nodes(box):
    """Enough for four readers at once: 70 nodes with 2 ranks."""
    write_stencil(box.store, nodes=70, ranks_per_node=2, neighbours=3)


def test_more_nodes_than_descriptors(box, many_nodes):
    for report in (
        "summary", "ranks", "timing", "timing --by rank", "timing --rank 1-100", "commmatrix",
        "commmatrix --by node", "commmatrix --sort bytes", "mpi", "calltree", "balance",
        "diff 1234 1234", "sql 'SELECT count(*) FROM paths'",
    ):
        limited = in_shell(box, f"ulimit -n 24; perfq {report} --format json")
        assert limited.stdout == box.perfq(*shlex.split(report), "--format", "json").stdout
        assert limited.stderr == ""


def test_nodes_that_are_read_at_once_keep_their_order_and_their_faults(box, many_nodes):
    for name in ("n17", "n40"):
        node_file(box, name).write_bytes(b"not a database" * 100)
    change(node_file(box, "n55"), "DROP TABLE total")
    ranks = [r for r in range(140) if r // 2 not in (17, 40, 55)]
    report = box.report.json(
        "sql", "SELECT rank, (SELECT sum(calls) FROM timing) AS calls FROM ranks")
    assert [row["rank"] for row in report["rows"]] == ranks
    assert report["rows"][0]["calls"] == 2 * len(ranks)
    *faults, missing = report["run"]["warnings"]
    assert [fault.split("/")[-1][:3] for fault in faults] == ["n17", "n40", "n55"]
    assert missing == "data from 134 of 140 ranks: ranks 34-35,80-81,110-111 are missing"


def test_some_ranks_of_some_nodes(box):
    write_stencil(box.store, nodes=4, ranks_per_node=4, neighbours=1)
    send = box.report.timing("--rank", "3-9")["MPI_Send"]
    assert (send["ranks"], send["excl_min_s"], send["excl_avg_s"], send["excl_max_s"]) == (
        7, 3 / 16, 6 / 16, 9 / 16)
    uneven = {row["name"]: row for row in box.report.rows("balance", "--rank", "3-9")}["MPI_Send"]
    assert (uneven["min_rank"], uneven["max_rank"]) == (3, 9)


def test_the_split_answers_sql_as_a_table_would(box):
    write_stencil(box.store, nodes=8, ranks_per_node=8, neighbours=1)

    def count(condition):
        return box.report.rows("sql", f"SELECT count(*) AS n FROM rank_usage {condition}")[0]["n"]

    assert count("JOIN rank_split USING (rank)") == 64
    assert count("JOIN rank_split USING (node)") == 8 * 64
    assert count("WHERE rank = '7'") == count("WHERE rank > 62.5") == 1
    assert count("WHERE rank < 3") == count("WHERE rank <= 2") == 3
    assert count("WHERE mpi_s >= 0.5 AND node = 'n4'") == 8
    assert count("WHERE node = 'N4' COLLATE NOCASE") == 8
    assert count("WHERE node = 'none'") == count("WHERE rank = NULL") == 0
    assert count("WHERE cpu_s IS NOT NULL") == count("WHERE cpu_s >= 0") == 0
    assert box.report.lines(
        "sql", "SELECT ranks, first_rank, last_rank, mpi_s, max_work_s FROM node_split"
        " WHERE node = 'n1'") == [f"8,8,15,{11.5 / 64},{10 - 8 / 64}"]


@pytest.fixture
def many_pairs(box):
    """262,144 of them: more than perfq keeps in its cache."""
    write_stencil(box.store, nodes=4, ranks_per_node=128, neighbours=512)


def test_rows_stream_without_a_temporary_file(box, many_pairs):
    def piped(arguments, reader):
        result = in_shell(box, f"(ulimit -f 0; exec perfq commmatrix {arguments}) | {reader}")
        assert result.stderr == ""
        return result.stdout.split()

    assert piped("--format csv --columns src,dst", "cat")[1:] == [
        f"{src},{dst}" for src in range(512) for dst in range(512)]
    assert piped("--format csv --limit 10000", "wc -l") == ["10001"]
    assert piped("--format csv --columns src", "sed -n '50000{p;q}'") == ["97"]
    assert piped("--format json --rank 100-399", "grep -c src") == [str(300 * 512)]
    assert piped("--format csv --sort bytes --limit 2 --columns src,bytes", "cat") == [
        "src,bytes", f"511,{512 * 512}", f"510,{511 * 512}"]
    assert piped("--format csv --columns src,dst", "head -2") == ["src,dst", "0,0"]


def test_a_temporary_file_that_cannot_grow_is_a_clear_error(box, many_pairs):
    for report in ("commmatrix --sort bytes", "sql 'SELECT count(*) FROM peers'"):
        result = in_shell(box, f"ulimit -f 64; perfq {report} --format csv", status=1)
        assert result.stdout == ""
        assert "in a temporary file" in result.stderr and "TMPDIR" in result.stderr


@needs_user_namespaces
def test_a_full_temporary_directory_is_a_clear_error(box, many_pairs):
    script = 'mount -t tmpfs -o size=64k none "$TMPDIR"; perfq commmatrix --sort bytes --format csv'
    result = box.run("unshare", "-Urm", "sh", "-ec", script, status=1)
    assert "temporary file: database or disk is full (TMPDIR" in result.stderr


def test_a_grid_that_is_too_large_is_refused_or_becomes_a_map(box):
    with Node(box.store, world_size=20_000) as node:
        node.rank(0).messages(19_999, {8: 2})
    refusal = box.perfq("commmatrix", "--grid", "--format", "csv", status=2)
    assert "400,000,000 cells, and the limit is 268,435,456" in refusal.stderr
    assert "a cell sums 625 × 625 ranks" in box.perfq("commmatrix", "--grid").stdout
    first, total = box.report.rows("commmatrix", "--grid", "--rank", "0")
    assert (first["19998"], first["19999"], total["total"]) == (0, 16, 16)
