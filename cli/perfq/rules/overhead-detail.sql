SELECT name AS call, site AS call_site, sum(calls) AS call_count,
       "group" IN ('user', 'function', 'loop') AS is_own_code,
       "group" NOT IN ('user', 'function', 'loop', 'mpi') AS is_library
FROM paths WHERE rank = :rank
    AND (:messages = 0 OR name NOT IN (SELECT name FROM roles WHERE role = 'poll'))
GROUP BY name, "group", site ORDER BY call_count DESC LIMIT 1
