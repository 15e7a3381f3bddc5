SELECT rank, count(DISTINCT peer) AS peers, sum(messages) AS messages, sum(bytes) AS bytes,
       min(min_bytes) AS min_bytes, max(max_bytes) AS max_bytes,
       total(bytes) / sum(messages) AS avg_bytes
FROM node_peers GROUP BY rank ORDER BY rank
