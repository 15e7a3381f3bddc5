-- Threads that leave a lock one by one also reach the next barrier one by one. A thread that
-- is queued for a CPU loses that time, and makes the others lose it too.
SELECT omp_barrier_s - 2 * queued_busy_s - :blamed_lock_contention AS seconds,
       rank, omp_threads, omp_barrier_s
FROM rank_split WHERE rank = (SELECT busiest_rank FROM run_split) AND omp_threads > 1
