-- Never stepped. It names all that a tree with counters needs, so that the nodes are read once.
SELECT paths.rank FROM paths, path_counts, rank_counts
WHERE paths.rank = path_counts.rank AND paths.rank = rank_counts.rank
