SELECT *, nullif(read_bytes + write_bytes, 0) / time_s AS bytes_per_s,
       1.0 * (read_bytes + write_bytes) / (reads + writes) AS avg_bytes
FROM files ORDER BY rank, kind != 'file', kind != 'standard', time_s DESC, file
