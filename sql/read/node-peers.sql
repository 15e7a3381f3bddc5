-- As the view `peers`, for :side and the selected ranks, without a look at the other rows. They come
-- by the rank that counted them, and then by way and peer. The LIMIT keeps the inner order.
SELECT rank, way, iif(way = 1, peer, rank) AS src, iif(way = 1, rank, peer) AS dst, peer,
       messages, bytes, min_bytes, max_bytes
FROM (SELECT id, rank FROM process WHERE selected(rank) ORDER BY rank LIMIT -1)
CROSS JOIN peer ON process = id AND way
    BETWEEN CASE :side WHEN 'recv' THEN 1 WHEN 'rma' THEN 2 WHEN 'shmem' THEN 5 ELSE 0 END
    AND CASE :side WHEN 'send' THEN 0 WHEN 'recv' THEN 1 WHEN 'rma' THEN 4 ELSE 7 END
WHERE messages > 0
