SELECT name, min_bytes, max_bytes, sum(messages) AS messages
FROM sizes WHERE selected(rank) AND messages > 0 GROUP BY min_bytes, name
