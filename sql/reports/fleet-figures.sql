-- A row for each node of the run, with the whole run's figures on each. A node is slow by the
-- tests and the usual thresholds of the rule slow_node, which names only the slowest.
WITH whole AS MATERIALIZED (
    SELECT *, (SELECT total(run_s * ranks) FROM node_split) / ranks AS avg_run_s,
           (SELECT total(mpi_s * ranks) FROM node_split) / ranks AS avg_mpi_s
    FROM run_split WHERE load_balance IS NOT NULL AND run_s > 0 AND :has_mpi
),
hosts AS MATERIALIZED (
    SELECT node, ranks, first_rank AS first, work_s AS avg_s, min_work_s AS min_s,
           max_work_s AS max_s, busy_s, run_s, mpi_s
    FROM node_split WHERE EXISTS (SELECT * FROM whole)
),
usual AS MATERIALIZED (
    SELECT avg_s AS usual_s FROM hosts
    ORDER BY avg_s LIMIT 1 OFFSET (SELECT (count(*) - 1) / 2 FROM hosts)
),
rest AS MATERIALIZED (
    SELECT count(*) AS others, max(max_s) - min(min_s) AS spread_s
    FROM hosts, usual WHERE min_s < 1.1 * usual_s
)
SELECT node, hosts.run_s, hosts.mpi_s, iif(whole.nodes > 1, avg_s / usual_s, NULL),
       min_s >= 1.1 * usual_s AND avg_s <= 6 * usual_s AND usual_s > 0
           AND max(max_s - min_s, spread_s) <= 0.5 * (avg_s - usual_s)
           AND (hosts.ranks > 1 OR others > 1 AND first > 0)
           AND min(imbalance_s, busy_s - avg_busy_s) >= max(0.1, 0.1 * whole.run_s),
       avg_run_s, avg_mpi_s, max_busy_s - avg_busy_s, load_balance
FROM (SELECT DISTINCT node FROM rank_usage)
LEFT JOIN hosts USING (node) LEFT JOIN whole LEFT JOIN usual LEFT JOIN rest
ORDER BY node
