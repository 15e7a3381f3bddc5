WITH world AS MATERIALIZED (SELECT max(world_size) AS size FROM nodes)
SELECT CASE side WHEN 'send' THEN 0 WHEN 'rma' THEN 1 ELSE 2 END, src, dst, messages, bytes
FROM world CROSS JOIN peers
WHERE side != 'recv' AND messages > 0 AND min(src, dst) >= 0 AND max(src, dst) < size
