WITH growing AS MATERIALIZED (
    SELECT *, 0.75 * watched_s AS growth_s, growth_bytes / (0.75 * watched_s) AS rate_bytes
    FROM rank_usage
    WHERE watched_s >= :least_watched_s AND growth_bytes >= :least_bytes
        AND growth_bytes >= :least_peak_share * max_rss_bytes
        AND least_growth_bytes >= :least_quarter_share * growth_bytes
)
SELECT rank, node, rate_bytes, growth_bytes, growth_s, max_rss_bytes,
       (SELECT count(*) - 1 FROM growing) AS more_ranks,
       nullif(max(node_memory_bytes
                  - (SELECT total(max_rss_bytes) FROM rank_usage WHERE node = worst.node), 0), 0)
           / (SELECT total(rate_bytes) FROM growing WHERE node = worst.node) AS full_s
FROM (SELECT * FROM growing ORDER BY growth_bytes DESC, rank LIMIT 1) AS worst
