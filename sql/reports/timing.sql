SELECT *, 100 * excl_avg_s * ranks / sum(excl_avg_s * ranks) OVER () AS excl_percent,
       incl_avg_s * ranks / calls AS incl_per_call_s,
       CASE WHEN sum("group" NOT IN ('mpi', 'program', 'thread', 'other', 'sampled')) OVER () > 0
            THEN replace("group", 'user', 'region') END AS kind
FROM timing ORDER BY excl_avg_s DESC, name
