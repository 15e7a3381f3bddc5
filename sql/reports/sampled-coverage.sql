-- What the samples of the selected ranks come to, beside their CPU time by the kernel's account.
SELECT total(samples), max(event), total(weight) FILTER (WHERE event IS NULL),
       100 * total(mpi_weight) / total(weight),
       iif(count(user_s) = count(*), total(user_s), NULL), total(kernel_s), count(*)
FROM rank_samples
