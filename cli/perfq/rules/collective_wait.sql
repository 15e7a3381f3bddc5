-- The busiest rank waits for nobody who computes more, so its wait is apart from the imbalance. If
-- that wait is small, the rank to speak of is the one that waits longest.
WITH waits AS MATERIALIZED (
    SELECT rank, rank = busiest_rank AS is_busiest, collective_s, collectives, collective_bytes,
           min(collective_bytes / :slow_rate_bytes, collective_s) AS transfer_s,
           delay_busy_s + min(delay_mpi_s, :turn_s * collectives) + :blamed_stalled AS explained_s
    FROM rank_split, run_split WHERE collectives > 0 AND ranks > 1
),
own AS MATERIALIZED (
    SELECT total(collective_s - transfer_s - explained_s) AS seconds FROM waits WHERE is_busiest
)
SELECT seconds, collective_s - transfer_s - :blamed_stalled AS effect_s, rank, collective_s,
       collectives, collective_bytes, collective_s / collectives < :brief_call_s AS is_many,
       collective_s / collectives >= :brief_call_s AS is_few, 'collective' AS role
FROM waits, own
ORDER BY is_busiest AND seconds >= max(:least_s, :least_share * :run_s) DESC, effect_s DESC, rank
LIMIT 1
