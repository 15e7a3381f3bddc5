-- A holder that is queued for a CPU keeps others waiting through no fault of the lock.
SELECT min(lock_s, busy_s) - queued_busy_s AS seconds, rank, lock_threads, lock_s
FROM rank_split WHERE lock_s > 0 ORDER BY seconds DESC LIMIT 1
