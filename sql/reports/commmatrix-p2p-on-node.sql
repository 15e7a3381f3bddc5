-- As commmatrix.sql. A rank's sends are pairs already, and in their order, which the LIMIT keeps.
SELECT rank AS src, peer AS dst, messages, bytes, min_bytes, max_bytes,
       1.0 * bytes / messages AS avg_bytes
FROM (SELECT id, rank FROM process WHERE selected(rank) ORDER BY rank LIMIT -1)
CROSS JOIN peer ON process = id AND way = 0 WHERE messages > 0
