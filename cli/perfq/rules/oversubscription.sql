-- Being queued while waiting in MPI costs at most a turn for each call. The crowd is the ranks that
-- are bound as this one is; or if they have CPUs enough, all on its node.
WITH slowest AS MATERIALIZED (
    SELECT * FROM rank_split WHERE busy_s = (SELECT max_busy_s FROM run_split) LIMIT 1
),
crowds AS (
    SELECT 1 AS place, count(*) AS ranks, sum(threads) AS threads, list_size(cpus) AS cpu_count,
           min(cpus) AS cpus
    FROM rank_split
    WHERE node = (SELECT node FROM slowest) AND cpus = (SELECT cpus FROM slowest)
    UNION ALL
    SELECT 2, count(*), sum(threads), list_size(cpus), NULL
    FROM rank_split WHERE node = (SELECT node FROM slowest)
),
crowd AS (SELECT * FROM crowds WHERE threads > cpu_count ORDER BY place LIMIT 1),
lost AS (
    SELECT queued_busy_s + min(queued_mpi_s, :turn_s * (message_calls + collectives + polls))
           AS lost_s
    FROM slowest
),
-- What earlier findings leave of the run is inflated like the whole.
rest AS (
    SELECT :run_s - :blamed_stalled - :blamed_serial_io - :blamed_slow_node - :blamed_load_imbalance
           AS whole_s
)
SELECT lost_s * whole_s / :run_s AS seconds, whole_s,
       rank, node, (queued_busy_s + queued_mpi_s) / run_s AS queued_share,
       crowd.ranks, crowd.threads, cpu_count, crowd.cpus, place IS NOT NULL AS is_crowded,
       place IS NULL AS is_foreign, crowd.threads > crowd.ranks AS has_threads,
       crowd.threads = crowd.ranks AS has_only_ranks
FROM slowest, lost, rest LEFT JOIN crowd
WHERE lost_s >= :least_queued_s AND (place IS NOT NULL OR lost_s >= :least_foreign_share * :run_s)
