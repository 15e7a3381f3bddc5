SELECT sum(messages) AS messages, sum(bytes) AS bytes, min(min_bytes) AS min_bytes,
       max(max_bytes) AS max_bytes
FROM node_peers
