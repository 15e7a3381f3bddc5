-- The table `total` as sql/rollup.c must make it; also for stores that no collector has written.
-- A bare column beside min() or max() comes from the extreme row.
DELETE FROM total;

WITH by_rank AS MATERIALIZED (
    SELECT region, rank, sum(calls) AS calls, sum(bytes) AS bytes,
           total(excl_s) AS excl_s, total(incl_s * outermost) AS incl_s,
           max(estimated) AS estimated
    FROM path JOIN process ON process.id = path.process
    GROUP BY region, rank
),
everyone AS MATERIALIZED (SELECT rank FROM by_rank GROUP BY rank),
least AS (SELECT region, min(excl_s) AS excl_s, rank FROM by_rank GROUP BY region),
most AS (SELECT region, max(excl_s) AS excl_s, rank FROM by_rank GROUP BY region)
INSERT INTO total
SELECT region, count(*), sum(calls), sum(bytes),
       total(by_rank.excl_s), least.excl_s, least.rank, most.excl_s, most.rank,
       total(incl_s), min(incl_s), max(incl_s), max(estimated),
       CASE WHEN count(*) < (SELECT count(*) FROM everyone) THEN (
           SELECT rank FROM everyone
           WHERE (by_rank.region << 32 | rank) NOT IN (SELECT region << 32 | rank FROM by_rank)
       ) END
FROM by_rank JOIN least USING (region) JOIN most USING (region)
GROUP BY region;
