-- What `sample_rollup` has, for all functions and not only a node's heaviest.
SELECT function, object, event, count(*) AS ranks, sum(samples) AS samples,
       total(weight) AS weight_sum, min(weight) AS weight_min, max(weight) AS weight_max,
       total(incl_weight) AS incl_sum, min(incl_weight) AS incl_min, max(incl_weight) AS incl_max
FROM function_samples WHERE NOT in_mpi GROUP BY function, object, file, event
HAVING sum(samples) > 0
