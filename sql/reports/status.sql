-- The whole run, whichever ranks are selected.
SELECT (SELECT max(world_size) FROM nodes), list_size(ranks), (SELECT count(*) FROM nodes),
       (SELECT count(mpi_library) > 0 FROM nodes),
       (SELECT command FROM merged_hosts ORDER BY first NULLS LAST LIMIT 1)
FROM merged_hosts
