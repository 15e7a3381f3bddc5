-- What one node file adds to the description of its run. node_ranks is node-ranks.sql.
SELECT job, user, world_size, ranks, start, elapsed_s, first,
       (SELECT program FROM process WHERE rank = first), printf('%s,%s', exited, others)
FROM (SELECT count(*) AS ranks, min(start) AS start, max(elapsed_s) AS elapsed_s,
             min(rank) AS first,
             group_concat(DISTINCT state) FILTER (WHERE state != 'exited') AS others
      FROM node_ranks)
LEFT JOIN (SELECT state AS exited FROM process WHERE state = 'exited' LIMIT 1)
CROSS JOIN nodes
