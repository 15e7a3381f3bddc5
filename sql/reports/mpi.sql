SELECT *, 100 * time_s / sum(time_s) OVER () AS percent, time_s / calls AS per_call_s
FROM mpi ORDER BY time_s DESC, name, site
