-- Ranks go together if their samples fall short in the same ways.
SELECT event, note, samples > 0 AS has_samples, missed_threads > 0 AS misses_threads,
       user_s - weight > max(0.5, user_s / 3) AS is_thin, rank_runs(rank) AS ranks,
       count(*) AS parts, sum(samples) AS samples, total(weight) AS weight,
       total(mpi_weight) AS mpi_weight, sum(lost) AS lost, count(user_s) AS timed_parts,
       total(user_s) AS user_s, total(kernel_s) AS kernel_s
FROM rank_samples WHERE selected(rank) GROUP BY 1, 2, 3, 4, 5, lost > 0
