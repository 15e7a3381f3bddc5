-- Routines by their time on the rank that has most. Sampled ones that were also timed are left out.
SELECT name, "group", max(estimated), max(excl_max_s) AS most_s
FROM merged_routine_sums GROUP BY name, "group"
UNION ALL
SELECT function, 'sampled', 1, max(weight_max) FROM merged_sampled_sums
WHERE event IS NULL
    AND function NOT IN (SELECT name FROM timing WHERE "group" NOT IN ('program', 'user'))
GROUP BY function HAVING sum(samples) >= 5
ORDER BY most_s DESC, name
