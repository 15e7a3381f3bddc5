-- What the samples of the selected ranks come to, beside their CPU time by the kernel's account.
SELECT total(samples), max(event), total(weight) FILTER (WHERE event IS NULL),
       100 * total(mpi_weight) / total(weight),
       iif(total(timed_parts) = total(parts), total(user_s), NULL), total(kernel_s), total(parts)
FROM merged_sampling_sums
