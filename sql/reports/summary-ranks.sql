-- Each rank of a small run; of a larger one, those that are busy longest and shortest.
SELECT rank, node, compute_s, mpi_s, compute_s / run_s AS share
FROM (
    SELECT *, row_number() OVER (ORDER BY compute_s DESC, rank) AS place, count(*) OVER () AS ranks
    FROM (SELECT rank, node, run_s, mpi_s, run_s - mpi_s AS compute_s FROM rank_split)
)
WHERE place <= 2 OR place > ranks - 2
ORDER BY iif(ranks <= 4, rank, place)
