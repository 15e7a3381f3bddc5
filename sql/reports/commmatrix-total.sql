SELECT sum(messages), sum(bytes), min(min_bytes), max(max_bytes), total(bytes) / sum(messages)
FROM merged_peer_sums
