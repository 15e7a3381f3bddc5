SELECT function, object, max(build_id) AS build_id, file, min(line) AS line, in_mpi, event,
       count(DISTINCT rank) AS ranks, sum(samples) AS samples, total(weight) AS weight,
       total(incl_weight) AS incl_weight
FROM function_samples GROUP BY function, object, file, in_mpi, event
