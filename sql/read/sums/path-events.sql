SELECT name AS event FROM event
WHERE EXISTS (SELECT * FROM process CROSS JOIN path_count ON path_count.process = process.id
              WHERE selected(rank) AND path_count.event = event.id)
