-- The average rank's time, and the rank with the most memory.
SELECT avg(elapsed_s), avg(mpi_s),
       (SELECT total(incl_sum_s) FROM rollup
        WHERE "group" = 'mpi' AND name IN ('MPI_Init', 'MPI_Init_thread', 'MPI_Finalize'))
           / count(*),
       max(max_rss_bytes), rank, count(*)
FROM ranks
