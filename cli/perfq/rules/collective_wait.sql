-- The busiest rank waits for nobody who computes more, so its wait is apart from the imbalance. If
-- that wait is small, the rank to speak of is the one that waits longest.
--
-- Very many calls cost their latency, however much ranks were queued for a CPU.
WITH waits AS NOT MATERIALIZED (
    SELECT rank, collective_s, collectives, collective_bytes,
           max(collective_s - collective_bytes / :slow_rate_bytes, 0) AS wait_s,
           delay_busy_s + min(delay_mpi_s, :turn_s * collectives) + :blamed_stalled
               + :blamed_io_in_turn AS explained_s
    FROM run_split CROSS JOIN rank_split WHERE collectives > 0 AND ranks > 1
),
causes AS (
    SELECT total(wait_s - explained_s) AS late_s,
           total(min(wait_s, collectives * :latency_s) * (collectives >= :least_collectives))
               AS count_s,
           1 - :blamed_oversubscription / :run_s AS unqueued_share
    FROM waits WHERE rank = (SELECT busiest_rank FROM run_split)
),
own AS MATERIALIZED (
    SELECT late_s AS seconds, :run_s AS whole_s FROM causes
    UNION ALL SELECT count_s * unqueued_share, :run_s * unqueued_share FROM causes WHERE count_s > 0
    ORDER BY seconds DESC LIMIT 1
)
SELECT seconds, whole_s, wait_s - :blamed_stalled AS effect_s, rank, collective_s,
       collectives, collective_bytes, collective_s / collectives < :brief_call_s AS is_many,
       collective_s / collectives >= :brief_call_s AS is_few, 'collective' AS role
FROM own CROSS JOIN waits
WHERE rank = coalesce(
    (SELECT rank FROM waits WHERE rank = (SELECT busiest_rank FROM run_split)
         AND seconds >= max(:least_s, :least_share * whole_s)),
    (SELECT rank FROM waits
     WHERE collective_s >= (SELECT coalesce(max(wait_s), 0) FROM waits
                            WHERE rank = (SELECT idlest_rank FROM run_split)) -- spares most ranks
     ORDER BY wait_s DESC, rank LIMIT 1))
ORDER BY effect_s DESC LIMIT 1
