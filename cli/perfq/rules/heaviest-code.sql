-- The place of the rank's routine :culprit; or without one, of its heaviest sampled function.
SELECT code FROM (
    SELECT function || coalesce(' (' || file_name(file) || ':' || line || ')', '') AS code,
           weight
    FROM function_samples
    WHERE rank = :rank AND NOT in_mpi AND iif(:culprit IS NULL, samples >= 5, function = :culprit)
        AND coalesce(file_name(object), '') NOT GLOB 'lib*omp[.5]*so*'
    UNION ALL
    SELECT site, 9e99 FROM paths WHERE rank = :rank AND name = :culprit AND site IS NOT NULL
)
ORDER BY weight DESC LIMIT 1
