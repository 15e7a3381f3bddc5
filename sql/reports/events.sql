-- Each event, with the different things that its ranks say of it. `kinds` is how many they are,
-- among the ranks that counted it or among those that did not.
SELECT event, value IS NULL AS is_missing, note,
       event IN (SELECT DISTINCT event FROM path_counts) AS in_paths,
       count(*) OVER (PARTITION BY event, value IS NULL) AS kinds, rank_list(rank) AS ranks,
       max(estimated) AS estimated
FROM rank_counts GROUP BY event, is_missing, note
ORDER BY min(min(position)) OVER (PARTITION BY event), event, count(*) DESC, min(rank)
