-- The heaviest functions outside MPI on the average rank, without those that may be chance.
SELECT function, file_name(object) AS object, event, sum(samples) AS samples,
       iif(event IS NULL, total(weight_sum) / (SELECT count(DISTINCT rank) FROM rank_samples), NULL)
           AS time_s,
       100 * total(weight_sum) / (SELECT total(weight) FROM rank_samples WHERE event IS own.event)
           AS percent
FROM sample_rollup AS own GROUP BY function, own.object, event
HAVING sum(samples) >= 5 AND percent >= 1 ORDER BY percent DESC, function LIMIT 5
