SELECT event, value IS NULL AS is_missing, note, min(position) AS position, count(*) AS count,
       rank_runs(rank) AS ranks, max(estimated) AS estimated
FROM rank_counts WHERE selected(rank) GROUP BY event, is_missing, note
