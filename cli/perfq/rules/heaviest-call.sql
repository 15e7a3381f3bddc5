-- The call site at which a rank spent most time, among the calls of :role or else all of MPI's.
SELECT name AS call, site AS call_site, total(excl_s) AS call_s, sum(calls) AS call_count
FROM paths
WHERE rank = :rank AND (name, "group") IN (
    SELECT name, "group" FROM roles
    WHERE role = :role OR :role IS NULL AND role IN ('message', 'collective', 'poll', 'finalize'))
GROUP BY name, site ORDER BY call_s DESC LIMIT 1
