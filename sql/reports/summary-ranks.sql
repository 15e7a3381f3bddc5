-- Each rank of a small run; of a large one, those that compute most and least.
SELECT rank, node, compute_s, mpi_s, compute_s / elapsed_s AS share
FROM (
    SELECT *, row_number() OVER (ORDER BY compute_s DESC, rank) AS place, count(*) OVER () AS ranks
    FROM (SELECT rank, node, elapsed_s, mpi_s, elapsed_s - mpi_s AS compute_s FROM ranks)
    WHERE compute_s IS NOT NULL
)
WHERE place <= 4 OR place > ranks - 4
ORDER BY iif(ranks <= 8, rank, place)
