-- As fleet.sql, for the runs of a node.
toInt64(arrayUniq(groupArray(cityHash64(user, job)))), count(), count(elapsed_s),
ifNull(sum(elapsed_s), 0.0), 1.0 * ifNull(sum(elapsed_s), 0.0),
sumIf(own_run_s, isFinite(own_run_s)), sumIf(own_mpi_s, isFinite(own_run_s)),
ifNull(sumIf(imbalance_s, isFinite(own_run_s)), 0.0),
ifNull(sumIf(own_run_s * load_balance, isFinite(own_run_s)), 0.0),
sum(isFinite(ratio)), sum(is_slow), sumIf(ratio, isFinite(ratio)), max(is_slow * start)
FROM runs FINAL
ARRAY JOIN node_names AS node, node_run_s AS own_run_s, node_mpi_s AS own_mpi_s,
           node_ratios AS ratio, node_is_slow AS is_slow
