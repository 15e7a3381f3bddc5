-- The reader adds these up, which spares sorting them.
SELECT name, "group", rank, excl_s FROM paths
UNION ALL
SELECT '', 'sampled', rank, 0 FROM rank_samples WHERE event IS NULL AND (note IS NULL OR samples > 0)
