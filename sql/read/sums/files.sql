SELECT file, sum(opens) AS opens, sum(reads) AS reads, sum(read_bytes) AS read_bytes,
       sum(writes) AS writes, sum(write_bytes) AS write_bytes, total(time_s) AS time_s,
       rank_runs(rank) AS ranks, min(kind) AS kind, total(read_s) AS read_s,
       total(write_s) AS write_s, sum(other_calls) AS other_calls, total(other_s) AS other_s,
       max(time_s) AS max_time_s, max(estimated) AS estimated
FROM files WHERE selected(rank) GROUP BY file
