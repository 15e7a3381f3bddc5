-- Each way in which the run's data falls short, as a warning. It covers the whole run, whichever
-- ranks are selected. The place 8 is for estimates, which leave nothing out.
WITH RECURSIVE
world AS (SELECT max(world_size) AS expected FROM nodes),
tally AS (SELECT expected, (SELECT count(DISTINCT rank) FROM merged_ranks) AS reported FROM world),
everyone (rank) AS (
    SELECT 0 FROM tally WHERE reported < expected
    UNION ALL SELECT rank + 1 FROM everyone, world WHERE rank + 1 < expected
),
-- One row for each rank that a warning is about. `one` and `many` follow "rank 0" and "ranks 0-3".
trouble (place, rank, lead, one, many, updated) AS (
    SELECT 1, rank, printf('data from %d of %d ranks: ', reported, expected),
           'is missing', 'are missing', NULL
    FROM everyone, tally WHERE rank NOT IN (SELECT rank FROM merged_ranks)
    UNION ALL
    SELECT 2, rank, '', 'was reported twice or more, and each report of it is counted',
           'were reported twice or more, and each report of them is counted', NULL
    FROM merged_ranks GROUP BY rank HAVING count(*) > 1
    UNION ALL
    SELECT 3, rank, '', 'is still running; these figures are from',
           'are still running; these figures are from', updated
    FROM merged_ranks WHERE state = 'running'
    UNION ALL
    SELECT 4, rank, '', 'is lost; this is the last published state, from',
           'are lost; this is the last published state, from', updated
    FROM merged_ranks WHERE state = 'lost'
    UNION ALL
    SELECT 5, rank, '',
           'was killed' || coalesce(' in ' || in_call, '') ||
               coalesce(' with peer ' || peer, '') || coalesce(' at ' || site, ''),
           'were killed' || coalesce(' in ' || in_call, ''), NULL
    FROM merged_ranks WHERE state = 'killed'
),
grouped AS (
    SELECT place, min(rank) AS first, lead ||
               iif(count(DISTINCT rank) = 1, printf('rank %d %s', min(rank), min(one)),
                   printf('ranks %s %s', rank_list(rank), many)) AS text,
           max((julianday('now') - 2440587.5) * 86400 - min(updated), 0) AS age_s
    FROM trouble GROUP BY place, many
)
SELECT text || CASE
           WHEN age_s IS NULL THEN ''
           WHEN age_s < 1 THEN ' just now'
           WHEN age_s < 600 THEN printf(' %d s ago', age_s)
           WHEN age_s < 3 * 3600 THEN printf(' %d minutes ago', age_s / 60)
           WHEN age_s < 3 * 86400 THEN printf(' %d hours ago', age_s / 3600)
           ELSE printf(' %d days ago', age_s / 86400)
       END AS text, place, first
FROM grouped
UNION ALL
SELECT printf('%d %s (%s %s)', sum(count), description,
              iif(count(DISTINCT rank) = 1, 'rank', 'ranks'), rank_list(rank)),
       iif(kind = 'untimed_calls', 8, 6), min(rank)
FROM merged_losses GROUP BY kind, description
UNION ALL
SELECT printf('the site''s monitors were not paused on %s%s, and may have disturbed the run: %s',
              min(node), iif(count(*) > 1, printf(' and %d more of the nodes', count(*) - 1), ''),
              monitors_note), 7, 0
FROM nodes WHERE monitors = 'not paused' GROUP BY monitors_note
ORDER BY place, first
