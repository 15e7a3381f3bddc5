-- The whole run, whichever ranks are selected.
SELECT (SELECT max(world_size) FROM nodes), count(DISTINCT rank), (SELECT count(*) FROM nodes),
       (SELECT count(mpi_library) > 0 FROM nodes),
       (SELECT command FROM merged_ranks ORDER BY rank LIMIT 1)
FROM merged_ranks
