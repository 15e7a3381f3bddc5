SELECT function, object, max(build_id) AS build_id, file, line, in_mpi, event,
       count(DISTINCT rank) AS ranks, sum(samples) AS samples, total(weight) AS weight,
       NULL AS incl_weight
FROM line_samples GROUP BY function, object, file, line, in_mpi, event
