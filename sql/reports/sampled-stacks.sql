-- A stack's number is higher than its parent's. With a plain JOIN, SQLite would scan all stacks for
-- each rank.
WITH programs AS MATERIALIZED (SELECT rank, min(program) AS program FROM ranks GROUP BY rank)
SELECT own.rank, stack, parent, function, program, in_mpi, weight, event
FROM stack_samples AS own CROSS JOIN programs USING (rank) ORDER BY own.rank, stack
