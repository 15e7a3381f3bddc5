-- The place of the rank's routine :culprit; or without one, of its heaviest sampled function. For a
-- function of the C library, that is the place of its caller.
WITH functions AS MATERIALIZED (
    SELECT function, samples, weight, file_name(object) AS object,
           function || coalesce(' (' || file_name(file) || ':' || line || ')', '') AS code
    FROM function_samples WHERE rank = :rank AND NOT in_mpi
),
heaviest AS MATERIALIZED (
    SELECT * FROM functions
    WHERE iif(:culprit IS NULL, samples >= 5, function = :culprit)
        AND coalesce(object, '') NOT GLOB 'lib*omp[.5]*so*'
    ORDER BY weight DESC LIMIT 1
),
stacks AS MATERIALIZED (
    SELECT stack, parent, function, weight,
           object = '[vdso]' OR file_name(object) GLOB 'lib[cm][.-]*' AS is_system
    FROM stack_samples WHERE rank = :rank AND NOT in_mpi
),
callers AS (
    SELECT *, 0 AS height FROM (
        SELECT parent, function, is_system FROM stacks
        WHERE function = (SELECT function FROM heaviest) AND is_system ORDER BY weight DESC LIMIT 1)
    UNION ALL
    SELECT stacks.parent, stacks.function, stacks.is_system, height + 1
    FROM callers JOIN stacks ON stack = callers.parent WHERE callers.is_system AND height < 16
)
SELECT coalesce(
    (SELECT site FROM paths WHERE rank = :rank AND name = :culprit AND site IS NOT NULL),
    (SELECT code FROM callers JOIN functions USING (function) WHERE NOT is_system),
    (SELECT code FROM heaviest)) AS code
