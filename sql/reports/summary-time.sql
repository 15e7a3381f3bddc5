-- The average rank's time, and the rank with the most memory.
SELECT avg(elapsed_s), avg(mpi_s),
       (SELECT total(incl_sum_s) FROM rollup
        WHERE "group" IN ('mpi', 'shmem')
            AND name IN ('MPI_Init', 'MPI_Init_thread', 'MPI_Finalize',
                         'shmem_init', 'shmem_init_thread', 'start_pes', 'shmem_finalize'))
           / count(*),
       max(max_rss_bytes), rank, count(*)
FROM ranks
