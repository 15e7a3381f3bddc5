-- Each routine's spread over the node's threads, for thread_balance in views/balance.sql.
WITH times AS MATERIALIZED (
    SELECT name, "group", thread, rank << 32 | thread AS id, total(excl_s) AS excl_s,
           max(estimated) AS estimated
    FROM paths WHERE selected(rank) GROUP BY name, "group", rank, thread
),
everyone AS MATERIALIZED (SELECT id, thread FROM times GROUP BY id),
size AS MATERIALIZED (
    SELECT sum(thread = 0) AS node_mains, sum(thread > 0) AS node_others,
           min(iif(thread = 0, id, NULL)) AS first_main,
           min(iif(thread > 0, id, NULL)) AS first_other
    FROM everyone
),
entered AS (SELECT printf('%d%Q%Q', id, name, "group") FROM times),
most AS (
    SELECT name, "group", sum(thread = 0) AS mains, sum(thread > 0) AS others,
           total(excl_s) AS sum_s, max(excl_s) AS max_s, id AS max_id,
           sum(estimated) > 0 AS estimated
    FROM times GROUP BY name, "group"
),
least AS (
    SELECT name, "group", min(excl_s) AS min_s, id AS min_id FROM times GROUP BY name, "group"
)
SELECT :stem AS node, *,
       CASE mains WHEN node_mains THEN NULL WHEN 0 THEN first_main ELSE (
           SELECT id FROM everyone
           WHERE thread = 0 AND printf('%d%Q%Q', id, name, "group") NOT IN entered
       ) END AS idle_main,
       CASE others WHEN node_others THEN NULL WHEN 0 THEN first_other ELSE (
           SELECT id FROM everyone
           WHERE thread > 0 AND printf('%d%Q%Q', id, name, "group") NOT IN entered
       ) END AS idle_other
FROM most JOIN least USING (name, "group") JOIN size
