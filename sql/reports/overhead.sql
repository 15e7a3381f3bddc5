-- What perfd's probes cost the average rank, that rank's time, and the cost of one call of each kind.
SELECT avg(probe_s), avg(elapsed_s), avg(timed_probe_s), avg(untimed_probe_s)
FROM ranks WHERE probe_s IS NOT NULL
