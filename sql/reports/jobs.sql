SELECT *, nullif(max(ranks - ranks_reported, 0), 0) AS ranks_missing
FROM runs ORDER BY start DESC, job, run DESC
