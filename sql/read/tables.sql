-- The private tables of a merged run. Each is filled, when a query first needs it, with the
-- columns of the same names from every node.

CREATE TABLE merged_nodes (
    job TEXT, run_key TEXT, node TEXT, user TEXT, mpi_library TEXT, world_size INTEGER,
    updated REAL, due REAL, monitors TEXT, monitors_note TEXT
);

-- These three tell how complete the run is, with lists where a row for each rank would be slow.
CREATE TABLE merged_hosts (
    node TEXT, stem TEXT, first INTEGER, command TEXT, ranks TEXT, chosen TEXT, updated REAL,
    ended INTEGER
);

CREATE TABLE merged_troubles (
    state TEXT, in_call TEXT, first INTEGER, peer INTEGER, site TEXT, updated REAL, ranks TEXT
);

CREATE TABLE merged_loss_sums (
    kind TEXT, description TEXT, count INTEGER, first INTEGER, ranks TEXT
);

CREATE TABLE merged_launchers (run_key TEXT);

CREATE TABLE merged_ranks (
    rank INTEGER, node TEXT, pid INTEGER, program TEXT, command TEXT, state TEXT, start REAL,
    elapsed_s REAL, mpi_s REAL, max_rss_bytes INTEGER, in_call TEXT, peer INTEGER, tag INTEGER,
    site TEXT, waiting_s REAL, probe_s REAL, timed_probe_s REAL, untimed_probe_s REAL,
    estimated INTEGER, updated REAL
);

CREATE TABLE merged_losses (rank INTEGER, kind TEXT, count INTEGER, description TEXT);

CREATE TABLE merged_trace_threads (
    rank INTEGER, thread INTEGER, stored INTEGER, dropped INTEGER, bytes INTEGER
);

CREATE TABLE merged_rank_counts (
    rank INTEGER, event TEXT, position INTEGER, value INTEGER, estimated INTEGER, note TEXT
);

CREATE TABLE merged_rollup (
    node TEXT, name TEXT, "group" TEXT, ranks INTEGER, calls INTEGER, bytes INTEGER,
    excl_sum_s REAL, excl_min_s REAL, excl_min_rank INTEGER, excl_max_s REAL,
    excl_max_rank INTEGER, incl_sum_s REAL, incl_min_s REAL, incl_max_s REAL, estimated INTEGER,
    idle_rank INTEGER
);

CREATE TABLE merged_rank_samples (
    rank INTEGER, event TEXT, by_signals INTEGER, samples INTEGER, weight REAL, mpi_weight REAL,
    user_s REAL, kernel_s REAL, lost INTEGER, missed_threads INTEGER, note TEXT
);

CREATE TABLE merged_sample_rollup (
    node TEXT, function TEXT, object TEXT, event TEXT, ranks INTEGER, samples INTEGER,
    weight_sum REAL, weight_min REAL, weight_max REAL, incl_sum REAL, incl_min REAL, incl_max REAL
);

CREATE TABLE merged_roles (name TEXT, "group" TEXT, role TEXT);

-- Ranks that were last seen inside a call, and have not exited.
CREATE TABLE merged_stalls (rank INTEGER, in_call TEXT, peer INTEGER, site TEXT, waiting_s REAL);

-- These are of the node that has the busiest rank.

CREATE TABLE merged_busiest_probes (
    rank INTEGER, probe_s REAL, timed_probe_s REAL, untimed_probe_s REAL
);

CREATE TABLE merged_busiest_rollup (
    name TEXT, "group" TEXT, excl_max_s REAL, excl_max_rank INTEGER
);

CREATE TABLE merged_busiest_samples (function TEXT, object TEXT, event TEXT, weight_max REAL);

-- The ranks that the tables below cover.
CREATE TABLE merged_detailed (rank INTEGER, node TEXT);

CREATE TABLE merged_paths (
    rank INTEGER, thread INTEGER, path INTEGER, parent INTEGER, name TEXT, "group" TEXT, site TEXT,
    function TEXT, file TEXT, line INTEGER, object TEXT, outermost INTEGER, calls INTEGER,
    subrs INTEGER, incl_s REAL, excl_s REAL, min_s REAL, max_s REAL, bytes INTEGER,
    recurse INTEGER, untimed INTEGER, estimated_s REAL, estimated INTEGER, forked_from INTEGER
);

CREATE TABLE merged_path_counts (
    rank INTEGER, thread INTEGER, path INTEGER, event TEXT, incl INTEGER, excl INTEGER,
    estimated INTEGER
);

CREATE TABLE merged_packed_series (
    rank INTEGER, metric TEXT, kind TEXT, unit TEXT, is_level INTEGER, start INTEGER, points BLOB,
    estimated INTEGER
);

CREATE TABLE merged_function_samples (
    rank INTEGER, event TEXT, function TEXT, object TEXT, build_id TEXT, file TEXT, line INTEGER,
    in_mpi INTEGER, samples INTEGER, weight REAL, incl_weight REAL
);

CREATE TABLE merged_line_samples (
    rank INTEGER, event TEXT, function TEXT, object TEXT, build_id TEXT, file TEXT, line INTEGER,
    in_mpi INTEGER, samples INTEGER, weight REAL
);

CREATE TABLE merged_stack_samples (
    rank INTEGER, event TEXT, stack INTEGER, parent INTEGER, function TEXT, object TEXT,
    in_mpi INTEGER, samples INTEGER, weight REAL
);

CREATE TABLE merged_heap_sites (
    rank INTEGER, path INTEGER, name TEXT, site TEXT, allocations INTEGER, bytes INTEGER,
    frees INTEGER, peak_bytes INTEGER, leaked_bytes INTEGER
);

CREATE TABLE merged_rank_heap (
    rank INTEGER, allocations INTEGER, bytes INTEGER, peak_bytes INTEGER, leaked_bytes INTEGER,
    leaked_blocks INTEGER
);

CREATE TABLE merged_files (
    rank INTEGER, file TEXT, kind TEXT, opens INTEGER, reads INTEGER, read_bytes INTEGER,
    read_s REAL, writes INTEGER, write_bytes INTEGER, write_s REAL, other_calls INTEGER,
    other_s REAL, time_s REAL, estimated INTEGER
);

CREATE TABLE merged_lock_waits (
    rank INTEGER, thread INTEGER, path INTEGER, name TEXT, "group" TEXT, site TEXT, calls INTEGER,
    waits INTEGER, wait_s REAL, max_wait_s REAL, estimated INTEGER
);

CREATE TABLE merged_omp_threads (
    rank INTEGER, thread INTEGER, omp_thread INTEGER, path INTEGER, region TEXT, file TEXT,
    line INTEGER, calls INTEGER, time_s REAL, work_s REAL, barrier_s REAL, lock_s REAL
);

CREATE TABLE merged_sizes (
    rank INTEGER, name TEXT, site TEXT, min_bytes INTEGER, max_bytes INTEGER, messages INTEGER
);

CREATE TABLE merged_peers (
    side TEXT, src INTEGER, dst INTEGER, messages INTEGER, bytes INTEGER, min_bytes INTEGER,
    max_bytes INTEGER, operation TEXT
);

-- These have each node's sums over its selected ranks, from the queries in sums/.

CREATE TABLE merged_routine_sums (
    name TEXT, "group" TEXT, ranks INTEGER, calls INTEGER, bytes INTEGER, excl_sum_s REAL,
    excl_min_s REAL, excl_max_s REAL, incl_sum_s REAL, incl_min_s REAL, incl_max_s REAL,
    estimated INTEGER
);

CREATE TABLE merged_sampled_sums (
    function TEXT, object TEXT, event TEXT, ranks INTEGER, samples INTEGER, weight_sum REAL,
    weight_min REAL, weight_max REAL, incl_sum REAL, incl_min REAL, incl_max REAL
);

CREATE TABLE merged_sampling_sums (
    event TEXT, note TEXT, has_samples INTEGER, misses_threads INTEGER, is_thin INTEGER,
    ranks TEXT, parts INTEGER, samples INTEGER, weight REAL, mpi_weight REAL, lost INTEGER,
    timed_parts INTEGER, user_s REAL, kernel_s REAL
);

CREATE TABLE merged_cycles (is_counted INTEGER, note TEXT);

CREATE TABLE merged_mpi_sums (
    name TEXT, site TEXT, calls INTEGER, time_s REAL, bytes INTEGER, estimated INTEGER
);

CREATE TABLE merged_size_sums (name TEXT, min_bytes INTEGER, max_bytes INTEGER, messages INTEGER);

-- An id is a rank and a thread. The last four columns are of all of the node's threads.
CREATE TABLE merged_thread_sums (
    node TEXT, name TEXT, "group" TEXT, mains INTEGER, others INTEGER, sum_s REAL, min_s REAL,
    min_id INTEGER, max_s REAL, max_id INTEGER, idle_main INTEGER, idle_other INTEGER,
    estimated INTEGER, node_mains INTEGER, node_others INTEGER, first_main INTEGER,
    first_other INTEGER
);

CREATE TABLE merged_peer_sums (
    messages INTEGER, bytes INTEGER, min_bytes INTEGER, max_bytes INTEGER
);

CREATE TABLE merged_node_pairs (
    src TEXT, dst TEXT, messages INTEGER, bytes INTEGER, min_bytes INTEGER, max_bytes INTEGER
);

CREATE TABLE merged_function_sums (
    function TEXT, object TEXT, build_id TEXT, file TEXT, line INTEGER, in_mpi INTEGER, event TEXT,
    ranks INTEGER, parts INTEGER, samples INTEGER, weight_sum REAL, weight_min REAL,
    weight_max REAL, incl_sum REAL, incl_min REAL, incl_max REAL
);

CREATE TABLE merged_line_sums (
    function TEXT, object TEXT, build_id TEXT, file TEXT, line INTEGER, in_mpi INTEGER, event TEXT,
    ranks INTEGER, samples INTEGER, weight REAL
);

CREATE TABLE merged_heap_sums (
    site TEXT, name TEXT, allocations INTEGER, bytes INTEGER, peak_bytes INTEGER,
    leaked_bytes INTEGER, leaked_blocks INTEGER, ranks TEXT
);

CREATE TABLE merged_file_sums (
    file TEXT, opens INTEGER, reads INTEGER, read_bytes INTEGER, writes INTEGER,
    write_bytes INTEGER, time_s REAL, ranks TEXT, kind TEXT, read_s REAL, write_s REAL,
    other_calls INTEGER, other_s REAL, max_time_s REAL, estimated INTEGER
);

CREATE TABLE merged_event_sums (
    event TEXT, is_missing INTEGER, note TEXT, position INTEGER, count INTEGER, ranks TEXT,
    estimated INTEGER
);

CREATE TABLE merged_path_events (event TEXT);
