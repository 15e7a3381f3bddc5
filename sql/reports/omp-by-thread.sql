SELECT region, rank, omp_thread, thread, sum(calls) AS calls, total(time_s) AS time_s,
       total(work_s) AS work_s, total(barrier_s) AS barrier_s, total(lock_s) AS lock_s,
       total(work_s) / total(time_s) AS share
FROM omp_threads GROUP BY region, rank, omp_thread, thread
ORDER BY max(total(time_s)) OVER (PARTITION BY region) DESC, region, rank, omp_thread, thread
