-- Goes on from a WITH that has `measured`, the rows of timing.sql, and `asked`, with `everything`.
-- Unless that is set, functions that may be chance are left out, as are those that were timed.
, sampled AS (
    SELECT function AS name, sum(ranks) AS ranks, sum(samples) AS samples,
           total(weight_sum) AS sum_s, total(weight_sum) / sum(ranks) AS excl_s,
           min(weight_min) AS excl_min_s, max(weight_max) AS excl_max_s,
           total(incl_sum) / sum(ranks) AS incl_s, min(incl_min) AS incl_min_s,
           max(incl_max) AS incl_max_s
    FROM source WHERE event IS NULL GROUP BY function, object
),
whole AS (SELECT total(excl_avg_s * ranks) AS time_s FROM measured),
shown AS MATERIALIZED (
    SELECT * FROM sampled, whole, asked
    WHERE everything OR (samples >= 5 AND sum_s >= time_s / 200 AND name NOT IN (
        SELECT name FROM measured WHERE "group" NOT IN ('program', 'user')))
)
SELECT name, "group",
       iif(EXISTS (SELECT * FROM shown), replace("group", 'user', 'region'), kind) AS kind,
       ranks, calls, excl_percent, excl_avg_s, excl_maxdiff_s, excl_min_s, excl_max_s,
       incl_avg_s, incl_maxdiff_s, incl_min_s, incl_max_s, bytes, incl_per_call_s, estimated
FROM measured
UNION ALL
SELECT name, 'sampled', 'sampled', ranks, NULL, 100 * sum_s / time_s,
       excl_s, max(excl_max_s - excl_s, excl_s - excl_min_s, 0.0), excl_min_s, excl_max_s,
       incl_s, max(incl_max_s - incl_s, incl_s - incl_min_s, 0.0), incl_min_s, incl_max_s,
       NULL, NULL, 1
FROM shown
ORDER BY excl_avg_s DESC, name
