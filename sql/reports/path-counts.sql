SELECT rank, path, event, incl, excl, estimated FROM path_counts ORDER BY rank, path
