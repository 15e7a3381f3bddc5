SELECT rank, event, value, estimated, note FROM rank_counts ORDER BY rank
