-- Without traced calls, a rank's I/O is taken to be its time that has no samples of user code, and
-- the detail adds that in I/O libraries. The rank to judge is the one that waits least.
WITH traced AS (SELECT max(max_own_io_s) >= :least_share * :run_s / sum(ranks) AS is_traced
                FROM node_split),
doers AS MATERIALIZED (
    SELECT rank, is_traced, moved_bytes, busy_s / work_s AS stretch,
           iif(is_traced, own_io_s, max(1 - sampled_s / work_s, 0) * busy_s) AS io_s,
           mpi_s - (message_bytes + collective_bytes) / :slow_rate_bytes - :blamed_stalled AS wait_s
    FROM (SELECT * FROM traced CROSS JOIN rank_split WHERE is_traced AND own_io_s > 0
          UNION ALL
          SELECT * FROM traced CROSS JOIN rank_split
          WHERE NOT is_traced AND moved_bytes >= :least_bytes)
),
whole AS (SELECT count(*) AS io_ranks, total(io_s) AS all_s, total(moved_bytes) AS all_bytes
          FROM doers)
SELECT NULL AS seconds, rank, io_ranks, wait_s, all_s - io_s AS others_s,
       iif(is_traced, 0, stretch * (all_bytes - moved_bytes) / moved_bytes) AS library_times,
       is_traced, NOT is_traced AS is_guessed, NULL AS role
FROM (SELECT * FROM doers ORDER BY wait_s LIMIT 1), whole
WHERE :has_mpi AND io_ranks > 1 AND :blamed_serial_io = 0
    AND wait_s >= max(:least_s, :least_share * :run_s, :least_wait_ratio * (all_s - io_s))
