-- How each rank's time divides, and from that each node's and the whole run's. The rules of
-- findings start here. usage.c works the first two out, for the selected ranks.

CREATE VIEW roles AS SELECT DISTINCT * FROM merged_roles;

CREATE VIEW rank_usage AS
SELECT rank, node, state, elapsed_s, mpi_s, max_rss_bytes, groups, watched_s, cpu_s, running_s,
       queued_s, threads, cpus, read_bytes, write_bytes, growth_bytes, least_growth_bytes,
       node_memory_bytes, sampled_s, sampled_mpi_s, init_s, finalize_s, message_s, message_bytes,
       message_calls, messages, small_messages, collective_s, collective_bytes, collectives, poll_s,
       polls, collective_file_s, mpi_file_s, file_s, omp_threads, omp_region_s, omp_barrier_s,
       omp_lock_s, lock_threads, lock_s
FROM merged_rank_usage;

CREATE VIEW rank_split AS
SELECT rank, node, state, startup_s, run_s, compute_s, communication_s AS mpi_s, omp_s, io_s,
       busy_s, work_s, queued_busy_s, queued_mpi_s, asleep_s, own_io_s,
       threads, cpus, cpu_s, sampled_s, read_bytes, write_bytes, moved_bytes,
       message_s, message_bytes, message_calls, messages, small_messages,
       collective_s, collective_bytes, collectives, poll_s, polls,
       omp_threads, omp_region_s, omp_barrier_s, lock_threads, lock_s
FROM merged_rank_usage WHERE elapsed_s IS NOT NULL;

CREATE VIEW node_split AS
SELECT node, ranks, first_rank, last_rank, startup_s, run_s, compute_s, communication_s AS mpi_s,
       omp_s, io_s, busy_s, work_s, min_work_s, max_work_s, max_own_io_s
FROM merged_node_split;

-- The efficiencies are those of the POP Centre of Excellence.
--
-- `imbalance_s` leaves out what comes only from some ranks being queued more than others.
CREATE VIEW run_split AS
WITH whole AS MATERIALIZED (
    SELECT coalesce(sum(ranks), 0) AS ranks, count(*) AS nodes, max(max_run_s) AS run_s,
           total(busy_s * ranks) / sum(ranks) AS avg_busy_s, max(max_busy_s) AS max_busy_s,
           total(work_s * ranks) / sum(ranks) AS avg_work_s,
           min(total(queued_busy_s * ranks), 2 * max(max_queued_busy_s)) AS delay_busy_s,
           2 * max(max_queued_mpi_s) AS delay_mpi_s
    FROM merged_node_split
),
-- A bare column beside a lone min() or max() comes from the extreme row.
busiest AS (
    SELECT busiest_rank, max(max_work_s) AS work_s, busiest_busy_s AS busy_s FROM merged_node_split
),
idlest AS (SELECT idlest_rank, min(min_work_s) FROM merged_node_split)
SELECT ranks, nodes, run_s, avg_busy_s, max_busy_s, avg_work_s, busiest_rank, idlest_rank,
       max(min(busy_s - avg_busy_s, coalesce((work_s - avg_work_s) * busy_s / work_s, 0.0)),
           0.0) AS imbalance_s,
       delay_busy_s, delay_mpi_s,
       min(avg_busy_s / run_s, 1.0) AS parallel, min(avg_busy_s / max_busy_s, 1.0) AS load_balance,
       min(max_busy_s / run_s, 1.0) AS communication
FROM whole, busiest, idlest;
