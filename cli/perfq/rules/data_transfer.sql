-- Time queued for a CPU moves nothing, nor do polls that find nothing.
WITH spent AS (
    SELECT rank, mpi_s - queued_mpi_s - (delay_busy_s - queued_busy_s) - :blamed_stalled
               - :blamed_small_messages AS room_s,
           message_bytes + collective_bytes AS moved_bytes,
           min(message_s + max(poll_s - polls * :empty_poll_s, 0), message_bytes / :slow_rate_bytes)
           AS by_message_s,
           min(collective_s, collective_bytes / :slow_rate_bytes) AS by_collective_s
    FROM rank_split, run_split WHERE rank = busiest_rank
),
moves AS (SELECT *, min(by_message_s + by_collective_s, room_s) AS seconds FROM spent)
SELECT seconds, :run_s - :blamed_oversubscription AS whole_s, rank, moved_bytes,
       moved_bytes / seconds AS rate_bytes,
       iif(by_collective_s > by_message_s, 'collective', 'message') AS role
FROM moves
