-- The average rank's time, the efficiencies, the most memory, and what was measured at all.
WITH asked AS MATERIALIZED (SELECT DISTINCT groups FROM rank_usage WHERE groups IS NOT NULL),
seen AS (
    SELECT EXISTS (SELECT * FROM asked WHERE groups LIKE '%omp%' OR groups LIKE '%all%')
               OR EXISTS (SELECT * FROM rank_usage WHERE omp_threads > 0) AS has_omp,
           EXISTS (SELECT * FROM asked WHERE groups LIKE '%io%' OR groups LIKE '%all%')
               OR EXISTS (SELECT * FROM rank_usage WHERE file_s > 0) AS has_files,
           EXISTS (SELECT * FROM rank_usage WHERE mpi_file_s > 0)
               OR EXISTS (SELECT * FROM rank_usage WHERE collective_file_s > 0) AS has_mpi_files,
           EXISTS (SELECT * FROM rank_usage WHERE queued_s >= 0) AS has_queue
    LIMIT 1
),
memory AS (SELECT max(max_rss_bytes) AS bytes, rank FROM rank_usage),
mean AS (
    SELECT total(run_s * ranks) / sum(ranks) AS run_s,
           total(startup_s * ranks) / sum(ranks) AS startup_s,
           total(compute_s * ranks) / sum(ranks) AS compute_s,
           total(mpi_s * ranks) / sum(ranks) AS mpi_s, total(omp_s * ranks) / sum(ranks) AS omp_s,
           total(io_s * ranks) / sum(ranks) AS io_s
    FROM node_split
)
SELECT mean.run_s, startup_s, compute_s, mpi_s, iif(has_omp, omp_s, NULL),
       iif(has_files OR has_mpi_files, io_s, NULL), parallel, load_balance, communication,
       memory.bytes, memory.rank, has_files, has_queue,
       EXISTS (SELECT * FROM merged_sampling_sums),
       (SELECT min(note) FROM merged_cycles HAVING NOT max(is_counted)),
       EXISTS (SELECT * FROM merged_routine_sums
               WHERE estimated AND "group" IN ('mpi', 'shmem', 'sysio', 'stdio'))
FROM seen, memory, mean, run_split
