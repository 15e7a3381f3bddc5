-- The reader adds these up, which spares sorting them.
SELECT name, "group", rank, excl_s FROM paths
UNION ALL
SELECT function, 'sampled', rank, weight FROM function_samples WHERE event IS NULL AND NOT in_mpi
UNION ALL
SELECT '', 'sampled', rank, 0 FROM rank_samples WHERE event IS NULL AND note IS NULL
