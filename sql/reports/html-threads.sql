SELECT name, threads, round(avg_s, 9) AS avg_s, round(min_s, 9) AS min_s, round(max_s, 9) AS max_s,
       max_thread, round(imbalance_s, 9) AS imbalance_s, estimated
FROM thread_balance WHERE threads + idle > 1 AND imbalance_s > 0 ORDER BY imbalance_s DESC, name
