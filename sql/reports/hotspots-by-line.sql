SELECT function, object, max(build_id) AS build_id, file, line, in_mpi, event,
       sum(ranks) AS ranks, sum(samples) AS samples, total(weight) AS weight,
       NULL AS incl_weight
FROM merged_line_sums GROUP BY function, object, file, line, in_mpi, event
