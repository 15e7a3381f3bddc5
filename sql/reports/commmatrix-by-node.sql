-- What each node sends.
WITH places AS MATERIALIZED (
    SELECT node, min(first) AS first, rank_list(ranks) AS ranks FROM merged_hosts GROUP BY node
)
SELECT src, ranks, count(DISTINCT nullif(dst, src)) AS peers, sum(messages) AS messages,
       sum(bytes) AS bytes, sum(iif(dst != src, bytes, iif(dst = src, 0, NULL))) AS off_node_bytes,
       100 * total(bytes * (dst != src)) / total(bytes * ((dst != src) NOT NULL)) AS off_node_percent
FROM merged_node_pairs LEFT JOIN places ON node = src GROUP BY src ORDER BY first NULLS LAST, src
