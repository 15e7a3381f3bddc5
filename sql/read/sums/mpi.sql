SELECT region.name, label AS site, calls, time_s, bytes, estimated
FROM (
    SELECT region, path.site, sum(calls) AS calls, total(incl_s * outermost) AS time_s,
           sum(bytes) AS bytes, max(estimated) AS estimated
    FROM process CROSS JOIN path ON path.process = process.id
    WHERE selected(rank) AND region IN (SELECT id FROM region WHERE "group" = 'mpi') GROUP BY 1, 2
) AS sums
JOIN region ON region.id = sums.region LEFT JOIN site ON site.id = sums.site
