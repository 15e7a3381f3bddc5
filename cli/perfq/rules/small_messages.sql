-- No fix can gain more than the time that the busiest rank spends in MPI.
WITH chattiest AS (
    SELECT *, min(message_s, small_messages * :latency_s) AS cost_s FROM rank_split
    WHERE small_messages >= :least_messages AND message_s >= :least_share * :run_s
    ORDER BY cost_s DESC LIMIT 1
)
SELECT min(cost_s, (SELECT mpi_s FROM rank_split, run_split WHERE rank = busiest_rank)
                   - :blamed_busy_polling)
           * (1 - :blamed_oversubscription / :run_s) AS seconds,
       :run_s - :blamed_oversubscription AS whole_s,
       rank, small_messages, 1.0 * small_messages / messages AS small_share, message_s
FROM chattiest
