SELECT name, site, "group", count(DISTINCT rank) AS ranks,
       count(DISTINCT rank << 32 | thread) AS threads, sum(calls) AS calls, sum(waits) AS waits,
       100.0 * sum(waits) / sum(calls) AS waits_percent, total(wait_s) AS wait_s,
       max(max_wait_s) AS max_wait_s, max(estimated) AS estimated
FROM lock_waits GROUP BY name, site, "group" ORDER BY wait_s DESC, calls DESC, name, site
