-- A bare column beside a lone max() comes from the extreme row.
SELECT max(waiting_s) AS seconds, rank, in_call AS call, site AS call_site,
       iif(peer >= 0, peer, NULL) AS peer_rank, rank_list(rank) AS stalled_ranks,
       count(*) = 1 AS is_alone
FROM merged_stalls
WHERE in_call NOT GLOB '*_[Ii]nit*' AND waiting_s >= max(:least_s, :least_share * :run_s)
