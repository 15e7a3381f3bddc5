-- The heaviest functions outside MPI on the average rank, without those that may be chance.
WITH wholes AS MATERIALIZED (
    SELECT event, total(weight) AS weight FROM merged_sampling_sums GROUP BY event
)
SELECT function, file_name(object) AS object, event, sum(samples) AS samples,
       iif(event IS NULL, total(weight_sum) / (SELECT list_size(ranks) FROM merged_sampling_sums),
           NULL) AS time_s,
       100 * total(weight_sum) / (SELECT weight FROM wholes WHERE event IS own.event) AS percent
FROM merged_sampled_sums AS own GROUP BY function, own.object, event
HAVING sum(samples) >= 5 AND percent >= 1 ORDER BY percent DESC, function LIMIT 5
