SELECT * FROM rank_heap LEFT JOIN (
    SELECT rank, max(max_rss_bytes) AS max_rss_bytes FROM ranks GROUP BY rank
) USING (rank) ORDER BY rank
