-- Goes on from a WITH that has `listed`, the rows of sampled-timing.sql.
SELECT name, "group", ranks, calls, round(excl_percent, 12) AS percent,
       round(excl_avg_s, 9) AS excl_avg_s, round(excl_min_s, 9) AS excl_min_s,
       round(excl_max_s, 9) AS excl_max_s, round(incl_avg_s, 9) AS incl_avg_s,
       round(incl_per_call_s, 10) AS per_call_s, bytes, estimated
FROM listed ORDER BY excl_percent DESC, name
