-- The middle of the query of `perfq fleet`: the members of struct fleet_sums, for a group of runs.
-- Of the arrays with an element for each node, node_is_slow is the cheapest to read. Collecting the
-- jobs and counting them at the end is faster than uniqExact, which keeps a set for each group.
toInt64(arrayUniq(groupArray(cityHash64(user, job)))), count(), count(elapsed_s),
ifNull(sum(elapsed_s), 0.0),
ifNull(sum(length(node_is_slow) * elapsed_s), 0.0),
ifNull(sum(length(node_is_slow) * run_s), 0.0),
ifNull(sum(length(node_is_slow) * mpi_s), 0.0),
ifNull(sum(length(node_is_slow) * imbalance_s), 0.0),
ifNull(sum(length(node_is_slow) * run_s * load_balance), 0.0)
FROM runs FINAL
