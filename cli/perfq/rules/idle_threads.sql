-- Samples in the runtime show that the threads are OpenMP's. A rank spins while it is in MPI. A
-- thread that is queued for a CPU loses that time, and makes the others lose it too.
WITH runtime AS (
    SELECT total(weight_sum) / (SELECT ranks FROM run_split) AS spinning_s
    FROM merged_sampled_sums WHERE event IS NULL AND file_name(object) GLOB 'lib*omp[.5]*so*'
),
team AS (
    SELECT *, max(cpu_s - mpi_s - spinning_s, 0) / threads AS working_s FROM rank_split, runtime
    WHERE rank = (SELECT busiest_rank FROM run_split) AND threads > 1 AND omp_threads IS NULL
        AND spinning_s > 0
)
SELECT compute_s - 2 * queued_busy_s - working_s - :blamed_lock_contention - :blamed_serial_io
           AS seconds,
       rank, threads, working_s / (compute_s - queued_busy_s) AS working_share, NULL AS culprit
FROM team
