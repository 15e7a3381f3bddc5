"""perfq sql, and the views that it offers."""

import re
import sqlite3
from contextlib import closing

import pytest

from synthetic_store import Node, write_ring, write_stencil
from toolchain import TOP

NODE_VIEWS = {
    "nodes": "job run_key node user mpi_library world_size updated due monitors monitors_note",
    "launchers": "run_key",
    "ranks": "rank node pid program command state start elapsed_s mpi_s max_rss_bytes in_call peer "
    "tag site waiting_s probe_s timed_probe_s untimed_probe_s estimated",
    "losses": "rank kind count description",
    "rank_counts": "rank event position value estimated note",
    "rollup": "node name group ranks calls bytes excl_sum_s excl_min_s excl_min_rank excl_max_s "
    "excl_max_rank incl_sum_s incl_min_s incl_max_s estimated idle_rank",
    "paths": "rank thread path parent name group site function file line object outermost calls "
    "subrs incl_s excl_s min_s max_s bytes recurse untimed estimated_s estimated forked_from",
    "path_counts": "rank thread path event incl excl estimated",
    "packed_series": "rank metric kind unit is_level start points estimated",
    "rank_samples": "rank event by_signals samples weight mpi_weight user_s kernel_s lost "
    "missed_threads note",
    "sample_rollup": "node function object event ranks samples weight_sum weight_min weight_max "
    "incl_sum incl_min incl_max",
    "roles": "name group role",
    "rank_usage": "rank node state elapsed_s mpi_s max_rss_bytes groups watched_s cpu_s running_s "
    "queued_s threads cpus read_bytes write_bytes growth_bytes least_growth_bytes "
    "node_memory_bytes sampled_s sampled_mpi_s init_s finalize_s message_s message_bytes "
    "message_calls messages small_messages collective_s collective_bytes collectives poll_s polls "
    "collective_file_s mpi_file_s file_s omp_threads omp_region_s omp_barrier_s omp_lock_s "
    "lock_threads lock_s",
    "function_samples": "rank event function object build_id file line in_mpi samples weight "
    "incl_weight",
    "line_samples": "rank event function object build_id file line in_mpi samples weight",
    "stack_samples": "rank event stack parent function object in_mpi samples weight",
    "heap_sites": "rank path name site allocations bytes frees peak_bytes leaked_bytes",
    "rank_heap": "rank allocations bytes peak_bytes leaked_bytes leaked_blocks",
    "files": "rank file kind opens reads read_bytes read_s writes write_bytes write_s other_calls "
    "other_s time_s estimated",
    "trace_threads": "rank thread stored dropped bytes",
    "lock_waits": "rank thread path name group site calls waits wait_s max_wait_s estimated",
    "omp_threads": "rank thread omp_thread path region file line calls time_s work_s barrier_s "
    "lock_s",
    "sizes": "rank name site min_bytes max_bytes messages",
    "peers": "side src dst messages bytes min_bytes max_bytes operation",
}

RUN_VIEWS = {
    "rank_split": "rank node state startup_s run_s compute_s mpi_s omp_s io_s busy_s work_s "
    "queued_busy_s queued_mpi_s asleep_s own_io_s threads cpus cpu_s sampled_s read_bytes "
    "write_bytes moved_bytes message_s message_bytes message_calls messages small_messages "
    "collective_s collective_bytes collectives poll_s polls omp_threads omp_region_s omp_barrier_s "
    "lock_threads lock_s",
    "node_split": "node ranks first_rank last_rank startup_s run_s compute_s mpi_s omp_s io_s "
    "busy_s work_s min_work_s max_work_s max_own_io_s",
    "run_split": "ranks nodes run_s avg_busy_s max_busy_s avg_work_s busiest_rank idlest_rank "
    "imbalance_s delay_busy_s delay_mpi_s parallel load_balance communication",
    "timing": "name group ranks calls excl_avg_s excl_maxdiff_s excl_min_s excl_max_s incl_avg_s "
    "incl_maxdiff_s incl_min_s incl_max_s bytes estimated",
    "rank_timing": "rank name group percent calls subrs excl_s incl_s incl_per_call_s bytes "
    "estimated",
    "thread_timing": "rank thread name group percent calls subrs excl_s incl_s incl_per_call_s "
    "bytes estimated",
    "balance": "name group ranks idle avg_s min_s min_rank max_s max_rank imbalance_s "
    "imbalance_percent estimated",
    "thread_balance": "name group threads idle avg_s min_s min_rank min_thread max_s max_rank "
    "max_thread imbalance_s imbalance_percent estimated",
    "series": "time_s rank metric value duration_s peak kind unit is_level estimated",
    "heap": "site allocations bytes peak_bytes leaked_bytes leaked_blocks ranks calls",
    "io": "file opens reads read_bytes writes write_bytes time_s bytes_per_s avg_bytes ranks kind "
    "read_s write_s other_calls other_s max_time_s estimated",
    "mpi": "name site calls time_s bytes estimated",
    "commmatrix": "src dst messages bytes min_bytes max_bytes avg_bytes",
}

VIEW_COLUMNS = """
    SELECT view.name AS view, group_concat(c.name, ' ') AS columns
    FROM sqlite_schema AS view, pragma_table_info(view.name) AS c
    WHERE view.type = 'view' GROUP BY 1"""


def values(box, query, *options):
    return [tuple(row.values()) for row in box.report.rows("sql", query, *options)]


def test_views_and_their_columns_are_fixed(box):
    first, _ = write_ring(box.store)
    with closing(sqlite3.connect(first)) as db:
        assert dict(db.execute(VIEW_COLUMNS)) == NODE_VIEWS
    assert dict(values(box, VIEW_COLUMNS)) == NODE_VIEWS | RUN_VIEWS
    assert dict(values(box, VIEW_COLUMNS, "--rank", "0")) == NODE_VIEWS | RUN_VIEWS


def test_help_and_manual_have_every_view(box):
    views = NODE_VIEWS | RUN_VIEWS
    del views["packed_series"]  # which is only for perfq's own use
    assert set(views) - set(box.perfq("sql", "--help").stdout.split()) == set()
    pages = (TOP / f"docs/{page}.md" for page in ("views", "sampling", "findings"))
    words = set(re.findall(r"\w+", "".join(page.read_text() for page in pages)))
    assert {*views, *" ".join(views.values()).split()} - words == set()


def test_query_spans_more_nodes_than_sqlite_can_attach(box):
    write_stencil(box.store, nodes=12, ranks_per_node=2, neighbours=2)
    assert values(box, "SELECT count(*) FROM nodes; -- all") == [(12,)]
    assert values(box, "SELECT sum(messages), sum(bytes) FROM commmatrix") == [(72, 900)]
    assert values(box, "SELECT count(*) FROM ranks JOIN paths USING (rank)") == [(48,)]
    assert values(box, "SELECT rank_list(src) FROM peers", "--rank", "2-5,9") == [("2-5,9",)]


def test_only_the_views_in_the_query_are_read(box):
    with Node(box.store) as node:
        node.rank(0)
        node.execute("DROP VIEW peers")
    assert values(box, "SELECT name FROM paths") == [("app",)]
    assert "peers" in box.perfq("sql", "SELECT * FROM peers", status=1).stderr


def test_values_keep_their_types(box):
    write_ring(box.store)
    query = "SELECT 1 AS a, 1e-12 AS a, 0.1 + 0.2 AS b, '' AS c, NULL AS d, 1e999 AS e"
    assert box.report.rows("sql", query) == [
        {"a": 1, "a:2": 1e-12, "b": 0.1 + 0.2, "c": "", "d": None, "e": None}
    ]
    assert box.perfq("sql", query, "--format", "csv").stdout.endswith(',"",,\r\n')


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM merged_ranks",
        "DROP VIEW ranks",
        "CREATE TEMP TABLE t (x)",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "PRAGMA user_version = 7",
        "PRAGMA writable_schema = ON",
        "UPDATE sqlite_master SET sql = ''",
        "BEGIN",
        "SELECT 1; SELECT 2",
        "SELECT 1; DROP VIEW ranks",
        'SELECT "no_such_column" FROM ranks',
        "SELEKT 1",
        " ",
    ],
)
def test_all_but_one_reading_statement_is_refused(box, query):
    write_ring(box.store)
    assert box.perfq("sql", query, status=2).stdout == ""
    assert not (box.directory / "made.db").exists()
