SELECT name AS call, site AS call_site, total(wait_s) AS call_s
FROM lock_waits WHERE rank = :rank AND name IN (SELECT name FROM roles WHERE role = 'lock')
GROUP BY name, site ORDER BY call_s DESC LIMIT 1
