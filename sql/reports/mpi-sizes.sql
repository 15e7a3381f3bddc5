SELECT name, min_bytes, max_bytes, max_bytes + 1 AS below_bytes, sum(messages) AS messages,
       100.0 * sum(messages) / sum(sum(messages)) OVER (PARTITION BY name) AS percent,
       1.0 * sum(messages) / sum(sum(messages)) OVER (PARTITION BY name) AS share
FROM merged_size_sums GROUP BY name, min_bytes ORDER BY name, min_bytes
