-- Traced calls tell the time. Without them there are only the kernel's counts of bytes, and the
-- detail works the time out.
WITH traced AS (
    SELECT rank, max(own_io_s) AS own, total(own_io_s) AS whole FROM rank_split
    WHERE own_io_s >= :least_share * :run_s / 100
),
counted AS (
    SELECT rank, max(moved_bytes) AS own, total(moved_bytes) AS whole FROM rank_split
    WHERE EXISTS (SELECT * FROM rank_split WHERE moved_bytes >= :least_bytes)
),
suspect AS (
    SELECT *, 1 AS is_traced FROM traced WHERE own >= max(:least_s, :least_share * :run_s)
    UNION ALL SELECT *, 0 FROM counted WHERE own >= :least_bytes
    ORDER BY is_traced DESC LIMIT 1
)
SELECT iif(is_traced, min(own - whole / ranks, room_s), NULL) AS seconds, rank,
       own / whole AS io_share, iif(is_traced, own, NULL) AS traced_s,
       iif(is_traced, (whole - own) / (ranks - 1), NULL) AS others_s,
       iif(is_traced, NULL, own) AS moved_bytes, room_s, busy_s, work_s, sampled_s, ranks,
       idlest_rank AS idle_rank, NULL AS role
FROM (SELECT *, min(imbalance_s - :blamed_stalled, busy_s - avg_busy_s) AS room_s
      FROM suspect JOIN rank_split USING (rank), run_split)
WHERE :has_mpi AND ranks > 1 AND own * (ranks - 1) >= :least_times_others * (whole - own)
    AND room_s >= max(:least_s, :least_share * :run_s)
