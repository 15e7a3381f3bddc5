-- Exclusive time across ranks or threads. One that never entered a routine spent 0 s in it.
--
-- A bare column beside a lone min() or max() comes from the extreme row. One that is absent is
-- looked for by a key of one column, for which SQLite builds a single index, and only if need be.

CREATE VIEW balance AS
WITH totals AS MATERIALIZED (SELECT * FROM rollup),
hosts AS MATERIALIZED (
    SELECT node, min(CAST(chosen AS INTEGER)) AS rank FROM merged_hosts
    WHERE node IN (SELECT node FROM totals WHERE "group" = 'program') GROUP BY node ORDER BY 2
),
most AS (
    SELECT name, "group", sum(ranks) AS ranks, total(excl_sum_s) AS sum_s,
           max(excl_max_s) AS max_s, excl_max_rank AS max_rank, sum(estimated) > 0 AS estimated
    FROM totals GROUP BY name, "group"
),
-- A node's idle rank goes ahead of all that made the call.
least AS (
    SELECT name, "group", min(iif(idle_rank IS NULL, excl_min_s, -1)) AS min_s,
           coalesce(idle_rank, excl_min_rank) AS min_rank
    FROM totals GROUP BY name, "group"
),
spread AS (
    SELECT *, max(everyone - ranks, 0) AS idle, sum_s / max(everyone, ranks) AS avg_s
    FROM most JOIN least USING (name, "group")
    JOIN (SELECT sum(ranks) AS everyone FROM totals WHERE "group" = 'program')
)
SELECT name, "group", ranks, idle, avg_s, iif(idle, 0.0, min_s) AS min_s,
       CASE WHEN idle = 0 OR min_s < 0 THEN min_rank ELSE (
           SELECT rank FROM hosts
           WHERE printf('%Q%Q%Q', node, name, "group")
               NOT IN (SELECT printf('%Q%Q%Q', node, name, "group") FROM totals)
       ) END AS min_rank,
       max_s, max_rank, max(max_s - avg_s, 0.0) AS imbalance_s,
       100 * max(max_s - avg_s, 0.0) / max_s AS imbalance_percent, estimated
FROM spread;

-- A routine that only main threads ran, or only the others, is compared among those alone:
-- otherwise all serial code would crowd out the uneven parallel code. An id is a rank and a thread.
CREATE VIEW thread_balance AS
WITH hosts AS MATERIALIZED (
    SELECT node, node_mains, node_others, first_main, first_other
    FROM merged_thread_sums GROUP BY node
),
most AS (
    SELECT name, "group", max(max_s) AS max_s, max_id FROM merged_thread_sums GROUP BY name, "group"
),
least AS (
    SELECT name, "group", min(min_s) AS min_s, min_id AS least_id
    FROM merged_thread_sums GROUP BY name, "group"
),
sums AS (
    SELECT name, "group", sum(mains + others) AS threads, total(sum_s) AS sum_s,
           sum(mains) > 0 AS in_main, sum(others) > 0 AS in_other, min(idle_main) AS idle_main,
           min(idle_other) AS idle_other, sum(estimated) > 0 AS estimated
    FROM merged_thread_sums GROUP BY name, "group"
),
compared AS (
    SELECT *, in_main * mains + in_other * others - threads AS idle
    FROM sums JOIN most USING (name, "group") JOIN least USING (name, "group")
    JOIN (SELECT sum(node_mains) AS mains, sum(node_others) AS others FROM hosts)
),
-- The first idle thread is one that a node has named, or the first of a node without the routine.
spread AS MATERIALIZED (
    SELECT *, sum_s / (threads + idle) AS avg_s, CASE idle WHEN 0 THEN least_id ELSE (
        SELECT min(id) FROM (
            SELECT idle_main AS id WHERE in_main
            UNION ALL SELECT idle_other WHERE in_other
            UNION ALL SELECT iif(is_main, first_main, first_other)
            FROM hosts CROSS JOIN (SELECT 1 AS is_main UNION ALL SELECT 0)
            WHERE iif(is_main, in_main, in_other) AND printf('%Q%Q%Q', node, name, "group")
                NOT IN (SELECT printf('%Q%Q%Q', node, name, "group") FROM merged_thread_sums)
        )
    ) END AS min_id
    FROM compared
)
SELECT name, "group", threads, idle, avg_s,
       iif(idle, 0.0, min_s) AS min_s, min_id >> 32 AS min_rank, min_id & 0xffffffff AS min_thread,
       max_s, max_id >> 32 AS max_rank, max_id & 0xffffffff AS max_thread,
       max(max_s - avg_s, 0.0) AS imbalance_s,
       100 * max(max_s - avg_s, 0.0) / max_s AS imbalance_percent, estimated
FROM spread;
