SELECT function, object, max(build_id) AS build_id, file, min(line) AS line, in_mpi, event,
       sum(ranks) AS ranks, sum(samples) AS samples, total(weight_sum) AS weight,
       total(incl_sum) AS incl_weight
FROM merged_function_sums GROUP BY function, object, file, in_mpi, event
