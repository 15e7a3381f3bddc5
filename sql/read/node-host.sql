-- Which ranks one node file has. The bare column comes from the lowest.
SELECT (SELECT name FROM node) AS node, :stem AS stem, min(rank) AS first, command,
       rank_runs(rank) AS ranks, rank_runs(rank) FILTER (WHERE selected(rank)) AS chosen,
       (SELECT updated FROM node) AS updated, sum(state NOT IN ('running', 'lost')) AS ended
FROM process
