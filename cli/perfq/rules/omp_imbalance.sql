-- Threads that leave a lock one by one also reach the next barrier one by one.
SELECT omp_barrier_s - queued_busy_s - :blamed_lock_contention AS seconds,
       rank, omp_threads, omp_barrier_s
FROM rank_split WHERE rank = (SELECT busiest_rank FROM run_split) AND omp_threads > 1
