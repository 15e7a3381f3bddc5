SELECT sum(messages), sum(bytes), min(min_bytes), max(max_bytes), total(bytes) / sum(messages)
FROM peers WHERE messages > 0
