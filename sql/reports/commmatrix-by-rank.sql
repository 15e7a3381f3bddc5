SELECT iif(side = 'recv', dst, src) AS rank, count(DISTINCT iif(side = 'recv', src, dst)) AS peers,
       sum(messages) AS messages, sum(bytes) AS bytes, min(min_bytes) AS min_bytes,
       max(max_bytes) AS max_bytes, total(bytes) / sum(messages) AS avg_bytes
FROM peers WHERE messages > 0 GROUP BY 1 ORDER BY 1
