-- What one node file adds to the description of its run. node_ranks is node-ranks.sql.
SELECT job, user, world_size, count(*), min(start), max(elapsed_s), min(rank),
       (SELECT program FROM ranks ORDER BY rank LIMIT 1), group_concat(DISTINCT state)
FROM node_ranks, nodes
