SELECT *, 100 * mpi_s / elapsed_s AS mpi_percent FROM ranks ORDER BY rank, node, pid
