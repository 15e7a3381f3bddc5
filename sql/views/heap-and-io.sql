-- The heap and the files of a whole run, with the columns of the reports that they are named for.

CREATE VIEW heap AS
SELECT site, sum(allocations) AS allocations, sum(bytes) AS bytes, sum(peak_bytes) AS peak_bytes,
       sum(leaked_bytes) AS leaked_bytes, sum(leaked_blocks) AS leaked_blocks,
       list_size(ranks) AS ranks, replace(group_concat(DISTINCT name), ',', ', ') AS calls
FROM merged_heap_sums GROUP BY site;

CREATE VIEW io AS
SELECT file, sum(opens) AS opens, sum(reads) AS reads, sum(read_bytes) AS read_bytes,
       sum(writes) AS writes, sum(write_bytes) AS write_bytes, total(time_s) AS time_s,
       nullif(total(read_bytes + write_bytes), 0) / max(max_time_s) AS bytes_per_s,
       total(read_bytes + write_bytes) / sum(reads + writes) AS avg_bytes,
       list_size(ranks) AS ranks, min(kind) AS kind, total(read_s) AS read_s,
       total(write_s) AS write_s, sum(other_calls) AS other_calls, total(other_s) AS other_s,
       max(max_time_s) AS max_time_s, max(estimated) AS estimated
FROM merged_file_sums GROUP BY file;
