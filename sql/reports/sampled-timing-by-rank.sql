-- As sampled-timing.sql, from the rows of timing-by-rank.sql.
, whole AS MATERIALIZED (SELECT rank, max(elapsed_s) AS time_s FROM ranks GROUP BY rank)
SELECT rank, name, "group", percent, calls, subrs, excl_s, incl_s, incl_per_call_s, bytes, estimated
FROM measured
UNION ALL
SELECT rank, function, 'sampled', 100 * incl_weight / time_s, NULL, NULL, weight, incl_weight,
       NULL, NULL, 1
FROM function_samples JOIN whole USING (rank), asked
WHERE event IS NULL AND NOT in_mpi AND samples > 0
    AND (everything OR (samples >= 5 AND weight >= time_s / 200 AND (rank, function) NOT IN (
        SELECT rank, name FROM measured WHERE "group" NOT IN ('program', 'user'))))
ORDER BY rank, incl_s DESC, name
