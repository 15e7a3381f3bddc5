-- Each way in which the samples of the selected ranks fall short, as a warning.
WITH gaps (place, rank, text, lost) AS (
    SELECT 1, rank, 'no samples were taken: ' || note, NULL
    FROM rank_samples WHERE note IS NOT NULL AND samples = 0
    UNION ALL
    SELECT 2, rank, iif(missed_threads, 'some threads were not sampled: ', 'samples are missing: ')
                    || note, NULL
    FROM rank_samples WHERE note IS NOT NULL AND samples > 0
    UNION ALL
    SELECT 3, rank, 'samples were lost, as the collector fell behind', lost
    FROM rank_samples WHERE lost > 0
    UNION ALL
    SELECT 4, rank, 'over a third of the time in user code has no samples, as when threads are '
                    || 'brief or very many, so shares may be wrong', NULL
    FROM rank_samples
    WHERE event IS NULL AND note IS NULL AND lost = 0 AND user_s - weight > max(0.5, user_s / 3)
    UNION ALL
    SELECT 5, rank, 'sampling was off', NULL
    FROM ranks
    WHERE rank NOT IN (SELECT rank FROM rank_samples) AND EXISTS (SELECT * FROM rank_samples)
)
SELECT printf('%s%s (%s %s)', coalesce(sum(lost) || ' ', ''), text,
              iif(count(DISTINCT rank) = 1, 'rank', 'ranks'), rank_list(rank))
FROM gaps GROUP BY place, text ORDER BY place, min(rank)
