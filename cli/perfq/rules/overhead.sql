-- Threads pay for their probes side by side, and a rank that polls for messages would only have
-- waited.
SELECT min((probe_s - iif(messages > 0, polls, 0) * timed_probe_s) / coalesce(threads, 1),
           run_s - :blamed_small_messages - :blamed_busy_polling) AS seconds,
       :run_s - :blamed_oversubscription AS whole_s, rank, timed_probe_s, untimed_probe_s,
       messages
FROM run_split JOIN merged_busiest_probes ON rank = busiest_rank
JOIN (SELECT rank, polls, messages, threads FROM rank_split) USING (rank)
WHERE probe_s > 0
