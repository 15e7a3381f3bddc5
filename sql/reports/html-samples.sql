SELECT coalesce(sum(samples), 0) AS samples, max(event) AS event, count(*) AS ranks
FROM rank_samples
