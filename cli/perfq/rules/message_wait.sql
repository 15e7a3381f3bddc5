-- The busiest rank waits for nobody who computes more, so its wait is apart from the imbalance.
SELECT message_s - message_bytes / :slow_rate_bytes - messages * :latency_s - :blamed_stalled
           - :blamed_io_in_turn - delay_busy_s - min(delay_mpi_s, :turn_s * message_calls)
           AS seconds,
       rank, message_s, messages, message_bytes, 'message' AS role
FROM rank_split, run_split WHERE rank = busiest_rank AND ranks > 1 AND messages > 0
