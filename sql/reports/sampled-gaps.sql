-- Each way in which the samples of the selected ranks fall short, as a warning.
WITH accounted (ranks) AS (
    SELECT ranks FROM merged_sampling_sums
    UNION ALL SELECT list_gaps(chosen, 1 << 31) FROM merged_hosts
),
gaps (place, ranks, text, lost) AS (
    SELECT 1, ranks, 'no samples were taken: ' || note, NULL
    FROM merged_sampling_sums WHERE note IS NOT NULL AND NOT has_samples
    UNION ALL
    SELECT 2, ranks, iif(misses_threads, 'some threads were not sampled: ', 'samples are missing: ')
                     || note, NULL
    FROM merged_sampling_sums WHERE note IS NOT NULL AND has_samples
    UNION ALL
    SELECT 3, ranks, 'samples were lost, as the collector fell behind', lost
    FROM merged_sampling_sums WHERE lost > 0
    UNION ALL
    SELECT 4, ranks, 'over a third of the time in user code has no samples, as when threads are '
                     || 'brief or very many, so shares may be wrong', NULL
    FROM merged_sampling_sums WHERE event IS NULL AND note IS NULL AND lost = 0 AND is_thin
    UNION ALL
    SELECT 5, list_gaps(ranks, 1 << 31), 'sampling was off', NULL
    FROM accounted WHERE EXISTS (SELECT * FROM merged_sampling_sums)
)
SELECT printf('%s%s (%s %s)', coalesce(sum(lost) || ' ', ''), text,
              iif(list_size(ranks) = 1, 'rank', 'ranks'), rank_list(ranks))
FROM gaps WHERE ranks IS NOT NULL GROUP BY place, text ORDER BY place, min(CAST(ranks AS INTEGER))
