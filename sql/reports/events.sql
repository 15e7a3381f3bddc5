-- Each event, with the different things that its ranks say of it. `kinds` is how many they are,
-- among the ranks that counted it or among those that did not.
SELECT event, is_missing, note, event IN (SELECT event FROM merged_path_events) AS in_paths,
       count(*) OVER (PARTITION BY event, is_missing) AS kinds, rank_list(ranks),
       max(estimated) AS estimated
FROM merged_event_sums GROUP BY event, is_missing, note
ORDER BY min(min(position)) OVER (PARTITION BY event), event, sum(count) DESC,
         min(CAST(ranks AS INTEGER))
