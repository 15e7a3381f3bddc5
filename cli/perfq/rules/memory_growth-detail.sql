-- With -g heap: the site that held most at the peak.
SELECT site AS heap_site, max(held_bytes) AS held_bytes, count(*) = 0 AS lacks_heap
FROM (SELECT site, sum(peak_bytes) AS held_bytes FROM heap_sites WHERE rank = :rank GROUP BY site)
