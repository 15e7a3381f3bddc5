-- The ranks that have a heap: how many, their marks, and those that have not exited.
SELECT count(*), avg(peak_bytes), max(peak_bytes), rank,
       (SELECT rank_list(rank) FROM ranks
        WHERE state != 'exited' AND rank IN (SELECT rank FROM rank_heap))
FROM rank_heap
