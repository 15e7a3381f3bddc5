SELECT *, 100 * excl_avg_s * ranks / sum(excl_avg_s * ranks) OVER () AS excl_percent,
       incl_avg_s * ranks / calls AS incl_per_call_s
FROM timing ORDER BY excl_avg_s DESC, name
