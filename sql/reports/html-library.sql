SELECT max(mpi_library) FROM nodes
