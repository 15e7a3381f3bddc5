-- A row for each site and call. The ranks are a list, since the calls' ranks overlap.
SELECT site, name, sum(allocations) AS allocations, sum(bytes) AS bytes,
       sum(peak_bytes) AS peak_bytes, sum(leaked_bytes) AS leaked_bytes,
       sum(allocations - frees) AS leaked_blocks, rank_runs(DISTINCT rank) AS ranks
FROM heap_sites WHERE selected(rank) GROUP BY site, name
