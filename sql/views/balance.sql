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
WITH times AS MATERIALIZED (
    SELECT name, "group", thread, rank << 32 | thread AS id, total(excl_s) AS excl_s,
           max(estimated) AS estimated
    FROM paths GROUP BY name, "group", rank, thread
),
everyone AS MATERIALIZED (SELECT id, thread FROM times GROUP BY id),
most AS (
    SELECT name, "group", count(*) AS threads, total(excl_s) AS sum_s, max(excl_s) AS max_s,
           id AS max_id, sum(thread = 0) > 0 AS in_main, sum(thread > 0) > 0 AS in_other,
           sum(estimated) > 0 AS estimated
    FROM times GROUP BY name, "group"
),
least AS (
    SELECT name, "group", min(excl_s) AS min_s, id AS least_id FROM times GROUP BY name, "group"
),
compared AS (
    SELECT *, in_main * mains + in_other * others - threads AS idle
    FROM most JOIN least USING (name, "group")
    JOIN (SELECT sum(thread = 0) AS mains, sum(thread > 0) AS others FROM everyone)
),
spread AS MATERIALIZED (
    SELECT *, sum_s / (threads + idle) AS avg_s, CASE idle WHEN 0 THEN least_id ELSE (
        SELECT id FROM everyone
        WHERE iif(thread = 0, in_main, in_other) AND printf('%d%Q%Q', id, name, "group")
            NOT IN (SELECT printf('%d%Q%Q', id, name, "group") FROM times)
    ) END AS min_id
    FROM compared
)
SELECT name, "group", threads, idle, avg_s,
       iif(idle, 0.0, min_s) AS min_s, min_id >> 32 AS min_rank, min_id & 0xffffffff AS min_thread,
       max_s, max_id >> 32 AS max_rank, max_id & 0xffffffff AS max_thread,
       max(max_s - avg_s, 0.0) AS imbalance_s,
       100 * max(max_s - avg_s, 0.0) / max_s AS imbalance_percent, estimated
FROM spread;
