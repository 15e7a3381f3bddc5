-- Rebuilds the node's heaviest functions outside MPI.
DELETE FROM sample_total;

INSERT INTO sample_total
SELECT name, object, event, count(*), sum(samples), total(weight), min(weight), max(weight),
       total(inclusive), min(inclusive), max(inclusive)
FROM (
    SELECT function, event, sum(sample.samples) AS samples,
           total(sample.weight) * iif(event IS NULL, 1e-9, 1) AS weight,
           total(inclusive) * iif(event IS NULL, 1e-9, 1) AS inclusive
    FROM sampling CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 0
    WHERE NOT in_mpi GROUP BY function, event, process
) JOIN sampled_function ON sampled_function.id = function
GROUP BY function, event HAVING sum(samples) > 0 ORDER BY total(weight) DESC LIMIT 40;
