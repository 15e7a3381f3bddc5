-- A stack's number is higher than its parent's.
WITH programs AS MATERIALIZED (SELECT rank, min(program) AS program FROM ranks GROUP BY rank)
SELECT rank, stack, parent, function, program, in_mpi, weight, event
FROM stack_samples JOIN programs USING (rank) ORDER BY rank, stack
