-- A node's own rollup covers all of its ranks. For some of them, it is made again from the detail.
DROP VIEW rollup;

CREATE VIEW rollup AS
WITH members AS MATERIALIZED (
    SELECT rank, node, row_number() OVER (PARTITION BY node ORDER BY rank) AS place
    FROM (SELECT rank, min(node) AS node FROM merged_detailed GROUP BY rank)
),
placed AS (
    SELECT *, first_value(rank) OVER (routine ORDER BY excl_s, rank) AS least,
           first_value(rank) OVER (routine ORDER BY excl_s DESC, rank) AS most,
           row_number() OVER (routine ORDER BY rank) AS nth
    FROM rank_timing JOIN members USING (rank)
    WINDOW routine AS (PARTITION BY node, name, "group")
)
-- The idle rank is found as in balance.sql.
SELECT node, name, "group", ranks, calls, bytes, excl_sum_s, excl_min_s, excl_min_rank, excl_max_s,
       excl_max_rank, incl_sum_s, incl_min_s, incl_max_s, estimated, rank AS idle_rank
FROM (
    SELECT node, name, "group", count(*) AS ranks, sum(calls) AS calls, sum(bytes) AS bytes,
           total(excl_s) AS excl_sum_s, min(excl_s) AS excl_min_s, least AS excl_min_rank,
           max(excl_s) AS excl_max_s, most AS excl_max_rank,
           total(incl_s) AS incl_sum_s, min(incl_s) AS incl_min_s, max(incl_s) AS incl_max_s,
           max(estimated) AS estimated, sum(place = nth) + 1 AS place
    FROM placed GROUP BY node, name, "group"
) LEFT JOIN members USING (node, place);
