-- One row for each rank, even one that was reported twice.
SELECT rank, node, state, round(max(elapsed_s), 6) AS elapsed_s, round(mpi_s, 6) AS mpi_s,
       max_rss_bytes, in_call, peer, estimated
FROM ranks GROUP BY rank ORDER BY rank
