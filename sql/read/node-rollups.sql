-- Goes on from a WITH, and takes the place of two views, which cover all of a node's ranks. For
-- only some of them, these are made again from the detail.
, times AS MATERIALIZED (
    SELECT region, rank, sum(calls) AS calls, sum(bytes) AS bytes, total(excl_s) AS excl_s,
           total(incl_s * outermost) AS incl_s, max(estimated) AS estimated
    FROM process CROSS JOIN path ON path.process = process.id
    WHERE selected(rank) AND EXISTS (SELECT * FROM process WHERE NOT selected(rank))
    GROUP BY region, rank
),
timed AS MATERIALIZED (SELECT rank FROM times GROUP BY rank),
rollup AS (
    SELECT * FROM main.rollup WHERE NOT EXISTS (SELECT * FROM process WHERE NOT selected(rank))
    UNION ALL
    SELECT (SELECT name FROM node), name, "group", count(*), sum(calls), sum(bytes),
           total(excl_s), min_s, min_rank, max_s, max_rank,
           total(incl_s), min(incl_s), max(incl_s), max(estimated),
           CASE WHEN count(*) < (SELECT count(*) FROM timed) THEN (
               SELECT rank FROM timed
               WHERE (region.id << 32 | rank) NOT IN (SELECT region << 32 | rank FROM times)
           ) END
    FROM times JOIN region ON region.id = times.region
    JOIN (SELECT region, min(excl_s) AS min_s, rank AS min_rank FROM times GROUP BY 1)
        USING (region)
    JOIN (SELECT region, max(excl_s) AS max_s, rank AS max_rank FROM times GROUP BY 1)
        USING (region)
    GROUP BY region.id
),
sample_rollup AS (
    SELECT (SELECT name FROM node) AS node, function, object, event, count(*) AS ranks,
           sum(samples) AS samples, total(weight) AS weight_sum, min(weight) AS weight_min,
           max(weight) AS weight_max, total(incl_weight) AS incl_sum, min(incl_weight) AS incl_min,
           max(incl_weight) AS incl_max
    FROM function_samples WHERE selected(rank) AND NOT in_mpi
    GROUP BY function, object, file, event HAVING sum(samples) > 0
)
