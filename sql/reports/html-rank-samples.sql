-- On a node's file, with the columns of html-rank-times.sql. Merging function_samples would sort
-- and copy a row for each rank and function, of which few are wanted.
SELECT name, 'sampled', rank, sample.weight * 1e-9
FROM sampling CROSS JOIN process ON process.id = sampling.process
CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 0
CROSS JOIN sampled_function AS code ON code.id = sample.function
WHERE event IS NULL AND NOT in_mpi
