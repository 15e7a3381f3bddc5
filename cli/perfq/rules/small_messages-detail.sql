-- The call site with most of the rank's small messages. A send goes ahead of its receive.
SELECT name AS call, site AS call_site, sum(messages) AS call_messages
FROM sizes
WHERE rank = :rank AND max_bytes < 1024 AND name IN (SELECT name FROM roles WHERE role = 'message')
GROUP BY name, site ORDER BY call_messages DESC, name LIKE '%send%' DESC LIMIT 1
