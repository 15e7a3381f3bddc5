-- Goes on from a WITH that has the rows of diff-side.sql as `b`; those of the other run as `a`,
-- after one without a key; and `asked`, with `sampled`: 0 for no such rows, 1 for some, 2 for all.
, sides AS MATERIALIZED (
    SELECT 1 AS is_b, key, name, "group", calls, estimated, time_s, samples FROM b
    UNION ALL
    SELECT 0, * FROM a WHERE column1 IS NOT NULL
),
-- A routine that is absent took no time, unless the run did not measure its kind at all.
absent AS MATERIALIZED (
    SELECT "group", iif("group" = 'mpi' OR NOT min(is_b), 0, NULL) AS in_a,
           iif("group" = 'mpi' OR max(is_b), 0, NULL) AS in_b
    FROM sides GROUP BY "group"
),
pairs AS (
    SELECT coalesce(min(name) FILTER (WHERE is_b), min(name)) AS name, "group",
           coalesce(sum(time_s) FILTER (WHERE NOT is_b), in_a) AS a_s,
           coalesce(sum(time_s) FILTER (WHERE is_b), in_b) AS b_s,
           iif("group" = 'sampled', NULL, coalesce(sum(calls) FILTER (WHERE NOT is_b), in_a))
               AS a_calls,
           iif("group" = 'sampled', NULL, coalesce(sum(calls) FILTER (WHERE is_b), in_b))
               AS b_calls,
           max(estimated) AS estimated, max(samples) AS samples
    FROM sides JOIN absent USING ("group") GROUP BY key, "group"
)
SELECT name, "group",
       iif(max("group" NOT IN ('mpi', 'program', 'thread', 'other')) OVER (),
           replace("group", 'user', 'region'), NULL) AS kind,
       a_s, b_s, b_s - a_s AS delta_s, 100.0 * (b_s - a_s) / a_s AS delta_percent,
       a_calls, b_calls, estimated
FROM pairs, asked
WHERE "group" <> 'sampled' OR sampled = 2 OR (sampled AND samples >= 5 AND name NOT IN (
    SELECT name FROM sides WHERE "group" NOT IN ('program', 'user', 'sampled')))
ORDER BY abs(b_s - a_s) DESC NULLS LAST, coalesce(a_s, b_s) DESC, name
