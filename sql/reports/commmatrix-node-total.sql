-- The columns of commmatrix-total.sql, and then what goes from one node to another.
SELECT sum(messages), sum(bytes), min(min_bytes), max(max_bytes), total(bytes) / sum(messages),
       100 * total(bytes * (src != dst)) / total(bytes * ((src != dst) NOT NULL)),
       100 * total(messages * (src != dst)) / total(messages * ((src != dst) NOT NULL)),
       sum(messages) FILTER (WHERE src IS NULL OR dst IS NULL)
FROM merged_node_pairs
