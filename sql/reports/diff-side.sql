-- One run's part in a comparison: exclusive time on the average rank, so that the rows of runs with
-- different numbers of ranks can be compared. The program's own row goes by its group alone.
SELECT iif("group" = 'program', '', name) AS key, name, "group", calls, estimated,
       sum_s / (SELECT list_size(chosen) FROM merged_hosts) AS time_s, samples
FROM (
    SELECT name, "group", calls, estimated, excl_avg_s * ranks AS sum_s, NULL AS samples FROM timing
    UNION ALL
    SELECT function, 'sampled', NULL, 1, total(weight_sum), sum(samples)
    FROM merged_sampled_sums WHERE event IS NULL GROUP BY function
)
