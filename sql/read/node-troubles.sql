-- One node file's ranks that have not come to a good end. node_ranks is node-ranks.sql.
SELECT state, iif(state = 'killed', in_call, NULL) AS in_call, min(rank) AS first, peer, site,
       updated, rank_runs(rank) AS ranks
FROM node_ranks
WHERE state IN ('running', 'lost', 'killed')
GROUP BY 1, 2
