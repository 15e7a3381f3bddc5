-- As path-counts.sql, in the way of paths-on-node.sql.
SELECT rank, path, name, incl, excl, estimated
FROM (SELECT id, rank FROM process WHERE selected(rank) ORDER BY rank LIMIT -1) AS own
CROSS JOIN path_count ON process = own.id CROSS JOIN event ON event.id = path_count.event
