-- A node's own rollup covers all of its ranks. For some of them, it is made again from the detail.
DROP VIEW rollup;

CREATE VIEW rollup AS
WITH placed AS (
    SELECT *, first_value(rank) OVER (routine ORDER BY excl_s, rank) AS least,
           first_value(rank) OVER (routine ORDER BY excl_s DESC, rank) AS most
    FROM rank_timing
    JOIN (SELECT rank, min(node) AS node FROM merged_detailed GROUP BY rank) USING (rank)
    WINDOW routine AS (PARTITION BY node, name, "group")
)
SELECT node, name, "group", count(*) AS ranks, sum(calls) AS calls, sum(bytes) AS bytes,
       total(excl_s) AS excl_sum_s, min(excl_s) AS excl_min_s, least AS excl_min_rank,
       max(excl_s) AS excl_max_s, most AS excl_max_rank,
       total(incl_s) AS incl_sum_s, min(incl_s) AS incl_min_s, max(incl_s) AS incl_max_s,
       max(estimated) AS estimated
FROM placed GROUP BY node, name, "group";
