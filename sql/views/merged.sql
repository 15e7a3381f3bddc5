-- The views of a node file, across all of a run's nodes. Detail is selected as it is copied.

CREATE VIEW nodes AS SELECT * FROM merged_nodes;

CREATE VIEW launchers AS SELECT DISTINCT run_key FROM merged_launchers;

CREATE VIEW ranks AS
SELECT rank, node, pid, program, command, state, start, elapsed_s, mpi_s, max_rss_bytes,
       in_call, peer, tag, site, waiting_s, probe_s, timed_probe_s, untimed_probe_s, estimated
FROM merged_ranks WHERE selected(rank);

CREATE VIEW losses AS SELECT * FROM merged_losses WHERE selected(rank);

CREATE VIEW trace_threads AS SELECT * FROM merged_trace_threads WHERE selected(rank);

CREATE VIEW rank_counts AS SELECT * FROM merged_rank_counts WHERE selected(rank);

CREATE VIEW rollup AS SELECT * FROM merged_rollup;

CREATE VIEW paths AS SELECT * FROM merged_paths;

CREATE VIEW path_counts AS SELECT * FROM merged_path_counts;

CREATE VIEW packed_series AS SELECT * FROM merged_packed_series;

CREATE VIEW heap_sites AS SELECT * FROM merged_heap_sites;

CREATE VIEW rank_heap AS SELECT * FROM merged_rank_heap;

CREATE VIEW files AS SELECT * FROM merged_files;

CREATE VIEW lock_waits AS SELECT * FROM merged_lock_waits;

CREATE VIEW omp_threads AS SELECT * FROM merged_omp_threads;

CREATE VIEW sizes AS SELECT * FROM merged_sizes;

CREATE VIEW peers AS SELECT * FROM merged_peers;
