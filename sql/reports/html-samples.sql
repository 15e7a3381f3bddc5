SELECT coalesce(sum(samples), 0) AS samples, max(event) AS event, coalesce(sum(parts), 0) AS ranks
FROM merged_sampling_sums
