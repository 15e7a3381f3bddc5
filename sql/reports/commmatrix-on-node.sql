-- As commmatrix.sql. One-sided calls have several ways to each peer.
SELECT src, dst, sum(messages) AS messages, sum(bytes) AS bytes, min(min_bytes) AS min_bytes,
       max(max_bytes) AS max_bytes, total(bytes) / sum(messages) AS avg_bytes
FROM node_peers GROUP BY src, dst ORDER BY src, dst
