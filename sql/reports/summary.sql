-- Unlike in `timing`, the average is over all ranks, so that the rows add up to the run's time.
SELECT name, "group",
       iif("group" IN ('program', 'thread'), name || ' (own code)', name) AS routine,
       excl_avg_s * ranks / (SELECT count(DISTINCT rank) FROM ranks) AS time_s,
       100 * excl_avg_s * ranks / sum(excl_avg_s * ranks) OVER () AS percent,
       excl_avg_s * ranks / sum(excl_avg_s * ranks) OVER () AS share, calls, bytes
FROM timing
ORDER BY time_s DESC, name
