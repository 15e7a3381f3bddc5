-- As for `rollup`: for some of the ranks, it is made again from the detail.
DROP VIEW sample_rollup;

CREATE VIEW sample_rollup AS
SELECT (SELECT min(node) FROM merged_detailed WHERE rank = own.rank) AS node, function, object,
       event, count(*) AS ranks, sum(samples) AS samples, total(weight) AS weight_sum,
       min(weight) AS weight_min, max(weight) AS weight_max, total(incl_weight) AS incl_sum,
       min(incl_weight) AS incl_min, max(incl_weight) AS incl_max
FROM function_samples AS own WHERE NOT in_mpi
GROUP BY node, function, object, file, event HAVING sum(samples) > 0;
