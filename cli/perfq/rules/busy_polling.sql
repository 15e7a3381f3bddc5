-- What the busiest rank spends is lost. What others spend counts if no imbalance explains it.
WITH pollers AS MATERIALIZED (
    SELECT *, max(poll_s - message_bytes / :slow_rate_bytes, min(poll_s, polls * :empty_poll_s))
           AS idle_s
    FROM rank_split
    WHERE polls >= :least_polls AND polls >= :least_polls_each * messages
),
keenest AS (SELECT * FROM pollers ORDER BY idle_s DESC LIMIT 1)
SELECT max((SELECT total(idle_s) FROM pollers WHERE rank = busiest_rank),
           (SELECT total(idle_s) FROM pollers) / ranks - :blamed_stalled - :blamed_serial_io
               - :blamed_slow_node - :blamed_load_imbalance)
           * (1 - :blamed_oversubscription / :run_s) AS seconds,
       :run_s - :blamed_oversubscription AS whole_s,
       idle_s AS effect_s, rank, polls, messages, poll_s, 'poll' AS role
FROM keenest, run_split
