-- The average rank's time, the efficiencies, the most memory, and what was measured at all.
WITH seen AS (
    SELECT max(omp_threads IS NOT NULL OR groups LIKE '%omp%' OR groups LIKE '%all%') AS has_omp,
           max(file_s > 0 OR groups LIKE '%io%' OR groups LIKE '%all%') AS has_files,
           max(mpi_file_s + collective_file_s > 0) AS has_mpi_files,
           count(queued_s) > 0 AS has_queue
    FROM rank_usage
),
memory AS (SELECT max(max_rss_bytes) AS bytes, rank FROM rank_usage),
mean AS (
    SELECT avg(run_s) AS run_s, avg(startup_s) AS startup_s, avg(compute_s) AS compute_s,
           avg(mpi_s) AS mpi_s, avg(omp_s) AS omp_s, avg(io_s) AS io_s
    FROM rank_split
)
SELECT mean.run_s, startup_s, compute_s, mpi_s, iif(has_omp, omp_s, NULL),
       iif(has_files OR has_mpi_files, io_s, NULL), parallel, load_balance, communication,
       memory.bytes, memory.rank, has_files, has_queue,
       EXISTS (SELECT * FROM rank_samples),
       (SELECT min(note) FROM rank_counts WHERE event = 'PAPI_TOT_CYC' HAVING count(value) = 0)
FROM seen, memory, mean, run_split
