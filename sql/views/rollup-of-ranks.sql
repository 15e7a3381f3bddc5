-- A node's own rollup covers all of its ranks. For some of them, it is made again from the detail.
DROP VIEW rollup;

CREATE INDEX detailed_by_rank ON merged_detailed (rank, node);
CREATE INDEX detailed_by_node ON merged_detailed (node, rank);

CREATE VIEW rollup AS
WITH times AS MATERIALIZED (
    SELECT *, (SELECT min(node) FROM merged_detailed WHERE rank = rank_timing.rank) AS node
    FROM rank_timing
),
placed AS (
    SELECT *, first_value(rank) OVER (routine ORDER BY excl_s, rank) AS least,
           first_value(rank) OVER (routine ORDER BY excl_s DESC, rank) AS most
    FROM times WINDOW routine AS (PARTITION BY node, name, "group")
)
SELECT node, name, "group", count(*) AS ranks, sum(calls) AS calls, sum(bytes) AS bytes,
       total(excl_s) AS excl_sum_s, min(excl_s) AS excl_min_s, least AS excl_min_rank,
       max(excl_s) AS excl_max_s, most AS excl_max_rank,
       total(incl_s) AS incl_sum_s, min(incl_s) AS incl_min_s, max(incl_s) AS incl_max_s,
       max(estimated) AS estimated,
       (SELECT rank FROM merged_detailed
        WHERE node = placed.node AND rank IN (SELECT rank FROM times)
            AND printf('%d%Q%Q', rank, placed.name, placed."group")
                NOT IN (SELECT printf('%d%Q%Q', rank, name, "group") FROM times)) AS idle_rank
FROM placed GROUP BY node, name, "group";
