-- As counted-paths.sql, in the way of paths-on-node.sql.
SELECT rank, path.id, thread, parent IS NULL, name, "group", outermost, calls, subrs, bytes,
       incl_s, excl_s
FROM (SELECT id, rank FROM process WHERE selected(rank) ORDER BY rank LIMIT -1) AS own
CROSS JOIN path ON path.process = own.id CROSS JOIN region ON region.id = path.region
