-- Each rank of a small run; of a larger one, those that are busy longest and shortest. They are on
-- the two nodes with the furthest extremes.
WITH times AS NOT MATERIALIZED (
    SELECT rank, node, run_s, communication_s AS mpi_s, not_mpi_s AS compute_s
    FROM merged_rank_usage WHERE not_mpi_s IS NOT NULL
),
longest AS (
    SELECT * FROM times
    WHERE node IN (
        SELECT node FROM merged_node_split ORDER BY max_not_mpi_s DESC, first_rank LIMIT 2)
    ORDER BY compute_s DESC, rank LIMIT 2
),
shortest AS (
    SELECT * FROM times
    WHERE node IN (
        SELECT node FROM merged_node_split ORDER BY min_not_mpi_s, last_rank DESC LIMIT 2)
    ORDER BY compute_s, rank DESC LIMIT 2
)
SELECT rank, node, compute_s, mpi_s, compute_s / run_s AS share
FROM (SELECT * FROM longest UNION SELECT * FROM shortest)
ORDER BY iif((SELECT ranks FROM run_split) <= 4, 0, compute_s) DESC, rank
