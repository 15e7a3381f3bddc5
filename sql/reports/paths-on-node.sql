-- As paths.sql, with no need to sort. The LIMIT keeps the inner order.
SELECT rank, thread, path.id, parent, name, "group", label, outermost,
       calls, recurse, bytes, excl_s, incl_s, min_s, max_s, estimated, forked_from
FROM (SELECT id, rank FROM process WHERE selected(rank) ORDER BY rank LIMIT -1) AS own
CROSS JOIN path ON path.process = own.id CROSS JOIN region ON region.id = path.region
LEFT JOIN team_member ON team_member.process = own.id AND team_member.path = path.id
LEFT JOIN site ON site.id = path.site
