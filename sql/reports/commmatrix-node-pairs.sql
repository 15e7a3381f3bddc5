-- A rank without data is on no known node, so its traffic is on neither side of the share.
WITH places AS MATERIALIZED (SELECT node, min(first) AS first FROM merged_hosts GROUP BY node),
pairs AS (
    SELECT src, dst, sum(messages) AS messages, sum(bytes) AS bytes, min(min_bytes) AS min_bytes,
           max(max_bytes) AS max_bytes, total(bytes) / sum(messages) AS avg_bytes,
           src != dst AS off_node
    FROM merged_node_pairs GROUP BY src, dst
)
SELECT pairs.*, 100 * total(bytes * off_node) OVER sender
                / total(bytes * (off_node NOT NULL)) OVER sender AS off_node_percent
FROM pairs
LEFT JOIN places AS senders ON senders.node = src LEFT JOIN places AS targets ON targets.node = dst
WINDOW sender AS (PARTITION BY src)
ORDER BY senders.first NULLS LAST, src, targets.first NULLS LAST, dst
