SELECT iif(:side = 'recv', other, name) AS src, iif(:side = 'recv', name, other) AS dst, sums.*
FROM node, (
    SELECT node_of(peer) AS other, sum(messages) AS messages, sum(bytes) AS bytes,
           min(min_bytes) AS min_bytes, max(max_bytes) AS max_bytes
    FROM node_peers GROUP BY 1
) AS sums
