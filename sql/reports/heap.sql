SELECT *, 100.0 * peak_bytes / sum(peak_bytes) OVER () AS percent,
       1.0 * bytes / allocations AS avg_bytes
FROM heap ORDER BY peak_bytes DESC, bytes DESC, site
