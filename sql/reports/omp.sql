-- Threads are compared within their rank, and the ranks' figures are then averaged.
WITH members AS (
    SELECT region, rank, omp_thread, sum(calls) AS calls, total(time_s) AS time_s,
           total(work_s) AS work_s, total(barrier_s) AS barrier_s, total(lock_s) AS lock_s
    FROM omp_threads GROUP BY region, rank, omp_thread
),
teams AS (
    SELECT region, count(*) AS threads, sum(calls * (omp_thread = 0)) AS calls,
           total(time_s * (omp_thread = 0)) AS time_s, avg(work_s) AS work_avg_s,
           min(work_s) AS work_min_s, max(work_s) AS work_max_s, avg(barrier_s) AS barrier_s,
           avg(lock_s) AS lock_s
    FROM members GROUP BY region, rank
)
SELECT region, count(*) AS ranks, max(threads) AS threads, sum(calls) AS calls,
       avg(time_s) AS time_s, avg(work_avg_s) AS work_avg_s, avg(work_min_s) AS work_min_s,
       avg(work_max_s) AS work_max_s, avg(barrier_s) AS barrier_s, avg(lock_s) AS lock_s,
       max(avg(work_max_s - work_avg_s), 0.0) AS imbalance_s,
       100 * max(avg(work_max_s - work_avg_s), 0.0) / avg(work_max_s) AS imbalance_percent
FROM teams GROUP BY region ORDER BY time_s DESC, region
