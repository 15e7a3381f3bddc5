-- The culprit is the routine in which the busiest rank is furthest above the average: one that the
-- program times if there is one, else a sampled function.
--
-- Queueing for a CPU may stretch the rank's MPI calls more than its work. The stake is the share of
-- the run that the imbalance would have if it stretched both alike.
WITH busiest AS MATERIALIZED (
    SELECT own.*, ranks, nodes, avg_busy_s, avg_work_s, idlest_rank,
           imbalance_s - :blamed_stalled - :blamed_serial_io - :blamed_slow_node AS rest_s,
           max(coalesce(work_s / (:run_s - queued_busy_s - queued_mpi_s) / (busy_s / :run_s), 1), 1)
               AS stretch
    FROM run_split JOIN rank_split AS own ON rank = busiest_rank
    WHERE :has_mpi AND imbalance_s >= max(:least_s, :least_share * :run_s)
),
excesses AS (
    SELECT name, 0 AS is_sampled,
           (total(own_s) - total(sum_s) / ranks) / (busy_s - avg_busy_s) AS part
    FROM busiest CROSS JOIN (
        SELECT name, "group", NULL AS own_s, excl_sum_s AS sum_s FROM merged_routine_sums
        UNION ALL
        SELECT name, "group", max(excl_max_s), NULL FROM merged_busiest_rollup
        WHERE excl_max_rank = (SELECT rank FROM busiest) GROUP BY name, "group")
    WHERE "group" NOT IN ('mpi', 'shmem', 'program', 'thread', 'omp', 'other')
    GROUP BY name, "group"
    UNION ALL
    SELECT function, 1,
           (max(own_s) - total(sum_s) / ranks) / coalesce(threads, 1) / (work_s - avg_work_s)
    FROM busiest CROSS JOIN (
        SELECT function, object, event, 0 AS own_s, weight_sum AS sum_s FROM merged_sampled_sums
        UNION ALL SELECT function, object, event, weight_max, NULL FROM merged_busiest_samples)
    WHERE event IS NULL GROUP BY function, object
),
culprit AS (
    SELECT * FROM excesses WHERE part >= :least_culprit_share ORDER BY is_sampled, part DESC LIMIT 1
)
SELECT iif(rest_s >= max(:least_s, :least_share * :run_s),
           min(rest_s * stretch, max(rest_s, :run_s * rest_s / busiest.busy_s)), 0) AS seconds,
       busiest.rank, iif(nodes > 1, busiest.node, NULL) AS node,
       busiest.busy_s / avg_busy_s AS ratio, busiest.busy_s AS own_s,
       avg_busy_s AS avg_s, idle.rank AS idle_rank, idle.busy_s AS idle_s,
       name AS culprit, min(part, 1.0) AS culprit_share, is_sampled,
       min(busiest.asleep_s / busiest.busy_s, 1.0) AS asleep_share,
       busiest.asleep_s > busiest.busy_s / 2 AS is_asleep,
       busiest.mpi_s < idle.mpi_s / 2 AS is_waiting, NULL AS role
FROM busiest JOIN rank_split AS idle ON idle.rank = idlest_rank LEFT JOIN culprit
