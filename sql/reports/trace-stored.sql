-- How many events of each rank have been written to the trace.
SELECT rank, sum(stored) FROM trace_threads GROUP BY rank
