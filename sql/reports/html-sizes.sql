SELECT name, 'mpi', min_bytes, messages FROM merged_size_sums
