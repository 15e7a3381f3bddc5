-- Unlike in `timing`, the average is over all ranks, so that the rows add up to the run's time.
SELECT name, "group",
       CASE "group" WHEN 'program' THEN name || ' (own code)'
                    WHEN 'thread' THEN 'other threads (own code or idle)'
                    ELSE name END AS routine,
       CASE WHEN sum("group" NOT IN ('mpi', 'program', 'thread', 'other', 'sampled')) OVER () > 0
            THEN replace("group", 'user', 'region') END AS kind,
       excl_avg_s * ranks / (SELECT list_size(chosen) FROM merged_hosts) AS time_s,
       100 * excl_avg_s * ranks / sum(excl_avg_s * ranks) OVER () AS percent,
       excl_avg_s * ranks / sum(excl_avg_s * ranks) OVER () AS share, calls, bytes, estimated
FROM timing
ORDER BY time_s DESC, name
