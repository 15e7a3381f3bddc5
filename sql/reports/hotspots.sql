-- Goes on from a WITH that has `spots`, by function or by line, and `asked`, with `inside` and
-- `outside`. Shares are of all samples, whichever are shown.
SELECT function, file_name(object) AS object, file, line,
       file_name(file) || coalesce(':' || line, '') AS place, samples,
       100 * weight / whole AS percent, weight / whole AS share,
       iif(event IS NULL, weight, NULL) AS time_s, iif(event IS NULL, incl_weight, NULL) AS incl_s,
       event, in_mpi,
       CASE WHEN event NOT NULL THEN iif(weight < 9e18, CAST(weight AS INTEGER), weight) END
           AS events,
       iif(in_mpi, 'MPI', NULL) AS inside, ranks, object AS path, build_id
FROM (SELECT *, total(weight) OVER (PARTITION BY event) AS whole FROM spots), asked
WHERE samples > 0 AND iif(in_mpi, asked.inside, asked.outside)
ORDER BY event, weight DESC, function, line
