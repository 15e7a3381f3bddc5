SELECT function, object, max(build_id) AS build_id, file, min(line) AS line, in_mpi, event,
       count(DISTINCT rank) AS ranks, count(*) AS parts, sum(samples) AS samples,
       total(weight) AS weight_sum, min(weight) AS weight_min, max(weight) AS weight_max,
       total(incl_weight) AS incl_sum, min(incl_weight) AS incl_min, max(incl_weight) AS incl_max
FROM function_samples WHERE selected(rank) GROUP BY function, object, file, in_mpi, event
