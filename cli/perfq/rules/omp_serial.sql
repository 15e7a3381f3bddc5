SELECT (serial_s - queued_busy_s) * (omp_threads - 1) / omp_threads
           - :blamed_serial_io - :blamed_load_imbalance AS seconds,
       rank, omp_threads, serial_s, omp_region_s
FROM (SELECT *, compute_s + omp_s - omp_region_s AS serial_s FROM rank_split)
WHERE rank = (SELECT busiest_rank FROM run_split) AND omp_threads > 1
