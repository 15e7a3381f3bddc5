-- Each way in which the run's data falls short, as a warning. It covers the whole run, whichever
-- ranks are selected. The place 8 is for estimates, which leave nothing out.
WITH world AS (SELECT max(world_size) AS expected FROM nodes),
tally AS MATERIALIZED (
    SELECT expected, list_size(ranks) AS reported, list_gaps(ranks, expected) AS missing,
           list_repeats(ranks) AS repeated
    FROM world CROSS JOIN merged_hosts
),
-- `one` and `many` follow "rank 0" and "ranks 0-3".
trouble (place, ranks, lead, one, many, updated) AS (
    SELECT 1, missing, printf('data from %d of %d ranks: ', reported, expected),
           'is missing', 'are missing', NULL
    FROM tally WHERE missing NOT NULL AND reported < expected
    UNION ALL
    SELECT 2, repeated, '', 'was reported twice or more, and each report of it is counted',
           'were reported twice or more, and each report of them is counted', NULL
    FROM tally WHERE repeated NOT NULL
    UNION ALL
    SELECT 3, ranks, '', 'is still running; these figures are from',
           'are still running; these figures are from', updated
    FROM merged_troubles WHERE state = 'running'
    UNION ALL
    SELECT 4, ranks, '', 'is lost; this is the last published state, from',
           'are lost; this is the last published state, from', updated
    FROM merged_troubles WHERE state = 'lost'
    UNION ALL
    SELECT 5, ranks, '',
           'was killed' || coalesce(' in ' || in_call, '') ||
               coalesce(' with peer ' || peer, '') || coalesce(' at ' || site, ''),
           'were killed' || coalesce(' in ' || in_call, ''), NULL
    FROM merged_troubles WHERE state = 'killed'
),
grouped AS (
    SELECT place, min(CAST(ranks AS INTEGER)) AS first, lead ||
               iif(list_size(ranks) = 1, printf('rank %s %s', rank_list(ranks), min(one)),
                   printf('ranks %s %s', rank_list(ranks), many)) AS text,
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
SELECT printf('%d %s (%s %s)', sum(count),
              iif(sum(count) = 1, singular(description), description),
              iif(list_size(ranks) = 1, 'rank', 'ranks'), rank_list(ranks)),
       iif(kind = 'untimed_calls', 8, 6), min(first)
FROM merged_loss_sums GROUP BY kind, description
UNION ALL
SELECT printf('the site''s monitors were not paused on %s, and may have disturbed the run: %s',
              node_list(node), monitors_note), 7, 0
FROM nodes WHERE monitors = 'not paused' GROUP BY monitors_note
ORDER BY place, first
