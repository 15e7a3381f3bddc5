-- The busiest rank waits for nobody who computes more, so its wait is apart from the imbalance. If
-- that wait is small, the rank to speak of is the one that waits longest.
--
-- Very many calls cost their latency, however much ranks were queued for a CPU.
WITH waits AS MATERIALIZED (
    SELECT rank, rank = busiest_rank AS is_busiest, collective_s, collectives, collective_bytes,
           max(collective_s - collective_bytes / :slow_rate_bytes, 0) AS wait_s,
           delay_busy_s + min(delay_mpi_s, :turn_s * collectives) + :blamed_stalled
               + :blamed_io_in_turn AS explained_s
    FROM rank_split, run_split WHERE collectives > 0 AND ranks > 1
),
causes AS (
    SELECT total(wait_s - explained_s) AS late_s,
           total(min(wait_s, collectives * :latency_s) * (collectives >= :least_collectives))
               AS count_s,
           1 - :blamed_oversubscription / :run_s AS unqueued_share
    FROM waits WHERE is_busiest
),
own AS MATERIALIZED (
    SELECT late_s AS seconds, :run_s AS whole_s FROM causes
    UNION ALL SELECT count_s * unqueued_share, :run_s * unqueued_share FROM causes WHERE count_s > 0
    ORDER BY seconds DESC LIMIT 1
)
SELECT seconds, whole_s, wait_s - :blamed_stalled AS effect_s, rank, collective_s,
       collectives, collective_bytes, collective_s / collectives < :brief_call_s AS is_many,
       collective_s / collectives >= :brief_call_s AS is_few, 'collective' AS role
FROM waits, own
ORDER BY is_busiest AND seconds >= max(:least_s, :least_share * whole_s) DESC, effect_s DESC, rank
LIMIT 1
