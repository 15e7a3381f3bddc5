-- What `sample_rollup` has, for all functions and not only a node's heaviest.
SELECT function, object, event, sum(parts) AS ranks, sum(samples) AS samples,
       total(weight_sum) AS weight_sum, min(weight_min) AS weight_min,
       max(weight_max) AS weight_max, total(incl_sum) AS incl_sum, min(incl_min) AS incl_min,
       max(incl_max) AS incl_max
FROM merged_function_sums WHERE NOT in_mpi GROUP BY function, object, file, event
HAVING sum(samples) > 0
