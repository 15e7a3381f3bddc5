-- The usual node is the median one. A node with a single rank cannot be told from a rank with more
-- work, so it needs two others that agree, and must not hold rank 0, which often has extra duties.
WITH hosts AS MATERIALIZED (
    SELECT node, ranks, first_rank AS first, last_rank AS last, work_s AS avg_s,
           min_work_s AS min_s, max_work_s AS max_s, busy_s
    FROM node_split ORDER BY node
),
usual AS MATERIALIZED (
    SELECT avg_s AS usual_s FROM hosts
    ORDER BY avg_s LIMIT 1 OFFSET (SELECT (count(*) - 1) / 2 FROM hosts)
),
slow AS MATERIALIZED (SELECT hosts.* FROM hosts, usual WHERE min_s >= :least_ratio * usual_s),
rest AS (
    SELECT count(*) AS others, max(max_s) - min(min_s) AS spread_s FROM hosts
    WHERE node NOT IN (SELECT node FROM slow)
),
slowest AS (
    SELECT slow.*, min(imbalance_s - :blamed_stalled - :blamed_serial_io, busy_s - avg_busy_s)
           AS effect_s
    FROM slow, run_split ORDER BY avg_s DESC LIMIT 1
)
SELECT iif(avg_s <= :most_ratio * usual_s, effect_s, 0) AS seconds, effect_s,
       node, avg_s / usual_s AS ratio, slowest.ranks AS node_ranks, avg_s AS node_s, usual_s,
       (SELECT count(*) - 1 FROM slow) AS more_nodes, first AS rank, NULL AS culprit,
       iif(last - first = slowest.ranks - 1, printf('%d-%d', first, last),
           (SELECT group_concat(rank) FROM (
                SELECT rank FROM rank_split WHERE node = slowest.node ORDER BY rank LIMIT 8)))
           AS rank_list
FROM slowest, usual, rest
WHERE :has_mpi AND :blamed_slow_node = 0
    AND max(max_s - min_s, spread_s) <= :most_spread_share * (avg_s - usual_s)
    AND (slowest.ranks > 1 OR others > 1 AND first > 0)
