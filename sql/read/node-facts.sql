-- What one node file adds to the description of its run. node_ranks is node-ranks.sql.
SELECT job, user, world_size, ranks, start, elapsed_s, first,
       (SELECT program FROM process WHERE rank = first),
       iif(all_exited, 'exited', (SELECT group_concat(DISTINCT state) FROM node_ranks))
FROM (SELECT count(*) AS ranks, min(start) AS start, max(elapsed_s) AS elapsed_s,
             min(rank) AS first, count(*) = count(*) FILTER (WHERE state = 'exited') AS all_exited
      FROM process)
CROSS JOIN nodes
