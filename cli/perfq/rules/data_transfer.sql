WITH moves AS (
    SELECT *, min(message_s + poll_s, message_bytes / :slow_rate_bytes) AS by_message_s,
           min(collective_s, collective_bytes / :slow_rate_bytes) AS by_collective_s
    FROM rank_split WHERE rank = (SELECT busiest_rank FROM run_split)
)
SELECT (by_message_s + by_collective_s) * (1 - :blamed_oversubscription / :run_s) AS seconds, rank,
       message_bytes + collective_bytes AS moved_bytes, by_message_s + by_collective_s AS spent_s,
       (message_bytes + collective_bytes) / (by_message_s + by_collective_s) AS rate_bytes,
       iif(by_collective_s > by_message_s, 'collective', 'message') AS role
FROM moves
