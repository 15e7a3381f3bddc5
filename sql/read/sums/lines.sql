SELECT function, object, max(build_id) AS build_id, file, line, in_mpi, event,
       count(DISTINCT rank) AS ranks, sum(samples) AS samples, total(weight) AS weight
FROM line_samples WHERE selected(rank) GROUP BY function, object, file, line, in_mpi, event
