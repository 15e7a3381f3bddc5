-- `peers` holds only the side that was asked for.
SELECT src, dst, sum(messages) AS messages, sum(bytes) AS bytes, min(min_bytes) AS min_bytes,
       max(max_bytes) AS max_bytes, total(bytes) / sum(messages) AS avg_bytes
FROM peers WHERE messages > 0 GROUP BY src, dst ORDER BY src, dst
