SELECT name, 'mpi', min_bytes, messages FROM sizes WHERE messages > 0
